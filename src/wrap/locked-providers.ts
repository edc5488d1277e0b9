import { createHash } from "node:crypto";
import { readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { TERRAFORM_LOCK_FILE as LOCK_FILE, type ProviderLock as Lock, readProviderLocks } from "../hcl/lock-file.ts";
import { writeAtomically } from "../providers/files.ts";
import { parseConstraint } from "../providers/install/constraint.ts";
import { findExecutable } from "../providers/install/folders.ts";
import { hashOfFiles, isHash } from "../providers/install/hashes.ts";
import { currentPlatform } from "../providers/install/platform.ts";
import { survey } from "../providers/install/survey.ts";
import type { Environment } from "../providers/provider.ts";
import { normalizeSource } from "../providers/source-names.ts";
import { cacheDirectory } from "../providers/user-folders.ts";
import { StillpointError } from "../values/problem.ts";
import type { Invocation } from "./invocation.ts";
import { type Requirement, readRequirements } from "./requirements.ts";

export interface LockedProvider extends Lock {
  readonly executable: string;
}

const COMMENT = /^[ \t]*(?:#|\/\/).*|^[ \t]*\/\*[\s\S]*?\*\//gm;
const DEV_OVERRIDES = /\bdev_overrides"?\s*[=:]?\s*\{([^}]*)\}/;

/**
 * The installed providers of the lock file. The CLI checks nothing about a provider that is served to it, so its
 * checks are made here. One that is missing or overridden is left out, and the CLI deals with it as it always does.
 */
export async function lockedProviders(
  invocation: Invocation,
  env: Environment,
  warn: (message: string) => void,
): Promise<LockedProvider[]> {
  const locks = readProviderLocks(invocation.directory);
  if (locks.length === 0) return [];
  const [requirements, overridden] = await Promise.all([
    readRequirements(invocation, warn),
    developmentOverrides(invocation, env),
  ]);
  const found = locks.map(async (lock) => {
    const { address, source, version } = lock;
    const folder = join(invocation.dataDirectory, "providers", address, version, currentPlatform());
    const executable = await findExecutable(folder, source.replace(/.*\//, ""));
    if (!executable || overridden.includes(source)) return [];
    checkConstraints(lock, requirements);
    await checkHashes(lock, folder, env);
    return [{ ...lock, executable }];
  });
  return (await Promise.all(found)).flat();
}

/** The sources under `dev_overrides` in the CLI's settings, which are in the first HCL and not in today's syntax. */
async function developmentOverrides({ isOpenTofu }: Invocation, env: Environment): Promise<string[]> {
  const { TF_CLI_CONFIG_FILE, HOME = "", XDG_CONFIG_HOME } = env;
  const usual = isOpenTofu
    ? [join(HOME, ".tofurc"), join(HOME, ".terraformrc"), join(XDG_CONFIG_HOME ?? HOME, "opentofu", "tofurc")]
    : [join(HOME, ".terraformrc")];
  const files = TF_CLI_CONFIG_FILE ? [TF_CLI_CONFIG_FILE] : usual;
  const settings = (await Promise.all(files.map((file) => readFile(file, "utf8").catch(() => "")))).find(Boolean);
  const [, overrides = ""] = DEV_OVERRIDES.exec(settings?.replace(COMMENT, "") ?? "") ?? [];
  return [...overrides.matchAll(/"([^"]+)"\s*[=:]/g)].map(([, source = ""]) => normalizeSource(source));
}

function checkConstraints({ address, source, version }: Lock, requirements: readonly Requirement[]): void {
  const constraints = requirements.flatMap((wanted) => (wanted.source === source ? [wanted.constraint] : []));
  // They are checked as one, because a pre-release needs only one of them to name it.
  const all = [...new Set(constraints)].filter((constraint) => constraint.trim() !== "").join(", ");
  if (all === "" || parseConstraint(all).allows(version)) return;
  throw new StillpointError({
    message: `${LOCK_FILE} selects version ${version} of ${address}, but the configuration requires "${all}".`,
    detail: "Run `init -upgrade` to select another version.",
  });
}

async function checkHashes({ address, version, hashes }: Lock, folder: string, env: Environment): Promise<void> {
  if (hashes.length === 0 || hashes.includes(await hashOfPackage(await realpath(folder), env))) return;
  throw new StillpointError({
    message: `The installed package of ${address} ${version} does not match any checksum in ${LOCK_FILE}.`,
    detail: `Remove ${folder}, and run \`init\` again.`,
  });
}

/** Hashing a large provider takes seconds, so the result is kept for as long as no file is touched. */
async function hashOfPackage(folder: string, env: Environment): Promise<string> {
  const { paths, stamp } = await survey(folder, { followLinks: true });
  const key = createHash("sha256").update(`${folder}\n${stamp}`);
  const memo = join(cacheDirectory(env), "package-hashes", key.digest("hex").slice(0, 32));
  const known = await readFile(memo, "utf8").catch(() => "");
  if (isHash(known)) return known;
  const hash = await hashOfFiles(folder, paths);
  // A cache that cannot be written only costs time.
  await writeAtomically(memo, hash).catch(() => {});
  return hash;
}
