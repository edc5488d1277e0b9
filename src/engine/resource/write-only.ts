import type { Difference, Digest } from "../../converge/index.ts";
import type { ObjectDeclaration } from "../../program/declarations.ts";
import { sourceAt } from "../../program/expression.ts";
import type { ResourceRecord } from "../../state/model.ts";
import { fingerprint } from "../../values/equality.ts";
import { ANY, formatPath, type Path, valueAt } from "../../values/path.ts";
import { writeOnlyPatterns } from "../../values/secrets.ts";
import { childrenOf, isKnown, MASKED, type Value } from "../../values/value.ts";
import type { LiveResource } from "./live-resource.ts";

/** The rule of a difference that no provider plans. */
export const UNSENT = "unsent";

export interface WriteOnlyStatus {
  /** To store. A value that the provider will not take up keeps the digest of the one that it has. */
  readonly digests: ResourceRecord["writeOnly"];
  readonly unsent: readonly Difference[];
}

/** Providers send a write-only value again only when its version argument changes, so an edit alone goes nowhere. */
export function writeOnlyStatus(
  declaration: ObjectDeclaration,
  { block, config }: LiveResource,
  before: ResourceRecord | undefined,
  updates: boolean,
  digest: Digest,
): WriteOnlyStatus {
  const digests: Record<string, string> = {};
  const unsent: Difference[] = [];
  for (const path of writeOnlyPatterns(block).flatMap((pattern) => pathsMatching(config, pattern))) {
    const value = valueAt(config, path);
    if (value === null || !isKnown(value) || isEphemeral(declaration, path)) continue;
    const name = formatPath(path);
    const now = digest(`${name}=${fingerprint("dynamic", value)}`);
    const sent = before?.writeOnly?.[name] ?? now;
    const version = versionPath(config, path);
    const versionOf = (from: Value) => version && fingerprint("dynamic", valueAt(from, version));
    const isSent = updates && (!version || versionOf(config) !== versionOf(before?.config ?? null));
    digests[name] = isSent ? now : sent;
    if (digests[name] === now) continue;
    const advice = version ? `Change ${formatPath(version)} to send it.` : "Replace the resource to send it.";
    unsent.push({
      path: name,
      verdict: "unconfirmed",
      wanted: MASKED,
      observed: null,
      rule: UNSENT,
      reason: "This write-only value was edited, but its version was not, so it has not been sent.",
      advice,
    });
  }
  return { digests: Object.keys(digests).length > 0 ? digests : undefined, unsent };
}

function pathsMatching(value: Value, [step, ...rest]: Path): Path[] {
  if (step === undefined) return [[]];
  const children = childrenOf(value).filter(([key]) => step === ANY || key === step);
  return children.flatMap(([key, child]) => pathsMatching(child, rest).map((path) => [key, ...path]));
}

function versionPath(config: Value, path: Path): Path | undefined {
  const parent = path.slice(0, -1);
  const names = ["version", "revision"].map((suffix) => `${path.at(-1)}_${suffix}`);
  const sibling = childrenOf(valueAt(config, parent)).find(([name]) => names.includes(String(name)));
  return sibling && [...parent, sibling[0]];
}

/** An ephemeral value may differ at every run, with no edit. */
function isEphemeral({ args }: ObjectDeclaration, path: Path): boolean {
  return sourceAt(args, path)?.isEphemeral === true;
}
