import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { normalizeSource } from "../providers/source-names.ts";
import { messageOf, StillpointError } from "../values/problem.ts";
import { decodeText } from "../values/text.ts";
import { asList, asText, parseFile, partialContentOf } from "./syntax/index.ts";

export const TERRAFORM_LOCK_FILE = ".terraform.lock.hcl";

/** A provider that `init` has chosen. */
export interface ProviderLock {
  /** `HOST/NAMESPACE/TYPE`, as Terraform knows it. */
  readonly address: string;
  /** In the form that `normalizeSource` gives. */
  readonly source: string;
  readonly version: string;
  readonly hashes: readonly string[];
}

/** Reads Terraform's own lock file, which Stillpoint never writes. */
export function readProviderLocks(directory: string): ProviderLock[] {
  const file = join(directory, TERRAFORM_LOCK_FILE);
  if (!existsSync(file)) return [];
  const { blocks } = partialContentOf(parseFile(readText(file), file), { blocks: { provider: ["source"] } });
  return blocks.flatMap(({ labels: [address = ""], body }) => {
    const { attributes } = partialContentOf(body, { attributes: ["version", "hashes"] });
    const [version] = textsOf("version");
    return version === undefined
      ? []
      : [{ address, source: normalizeSource(address), version, hashes: textsOf("hashes") }];

    function textsOf(name: string): string[] {
      const expression = attributes.get(name)?.expression;
      return expression ? (asList(expression) ?? [expression]).flatMap((item) => asText(item) ?? []) : [];
    }
  });
}

function readText(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch (error) {
    throw new StillpointError(`Cannot read ${file}: ${messageOf(error)}`);
  }
}
