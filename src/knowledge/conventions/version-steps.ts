import type { ObjectValue, Value } from "../../values/value.ts";

/** Their services upgrade one minor version at a time. Their providers plan a longer step, which fails during apply. */
const VERSIONS = new Map([["aws_eks_cluster", "version"]]);

/** Why the service will refuse this update, if it skips a version. */
export function skippedVersionOf(type: string, before: ObjectValue, after: ObjectValue): string | undefined {
  const name = VERSIONS.get(type);
  if (!name) return undefined;
  const [from, to] = [minorOf(before[name]), minorOf(after[name])];
  if (!(to > from + 1)) return undefined;
  return `${name} cannot go from 1.${from} to 1.${to}: it is upgraded one minor version at a time. Apply 1.${from + 1} first.`;
}

function minorOf(version: Value | undefined): number {
  return typeof version === "string" ? Number(/^1\.(\d+)$/.exec(version)?.[1]) : Number.NaN;
}
