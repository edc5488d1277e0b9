// Which resources may manage the same thing. Two of one provider are tied when one offers a key that the other seeks,
// so that the ties among many can be found through an index. A tie alone is no evidence: see `fights.ts`.

import { isExclusive, isLink, sideEffectsOn } from "../../knowledge/conventions/managed-elsewhere.ts";
import { cloudName, NAMING_PATHS } from "../../knowledge/conventions/names.ts";
import type { ResourceRecord } from "../../state/model.ts";
import { parseAddress } from "../../values/address.ts";
import { dependenciesCovering } from "../../values/dependencies.ts";
import { valueAt } from "../../values/path.ts";
import { isList, isObject, type ObjectValue, textsIn } from "../../values/value.ts";
import { isIdentified, objectGroup } from "./same-object.ts";

/** Longer texts are documents, not names. */
const MAX_NAME_LENGTH = 512;

/** The start of the keys that only say that two resources of one type share an argument. */
export const ALIKE = "alike";

/** The keys under which a write of this resource may change another. */
export function tiesOffered(record: ResourceRecord): string[] {
  const { address, type, dependencies, config = {} } = record;
  const named = textsIn(config).flatMap((text) => (text.length > MAX_NAME_LENGTH ? [] : dependenciesCovering(text)));
  return distinct([
    ...sharedTies(record),
    `type ${type}`,
    `parent ${address}`,
    ...named.map((name) => `names ${name.toLowerCase()}`),
    ...dependencies.flatMap((each) => [
      `needs ${each}`,
      `shares ${each}`,
      ...(isExclusive(type) ? [`owns ${each}`] : []),
    ]),
  ]);
}

/** The keys under which a write of another resource may change this one. */
export function tiesSought(record: ResourceRecord): string[] {
  const { address, type, dependencies } = record;
  const isPartOf = (dependency: string) => type.startsWith(`${parseAddress(dependency)?.type}_`);
  return distinct([
    ...sharedTies(record),
    `needs ${address}`,
    ...namesOf(record).map((name) => `names ${name.toLowerCase()}`),
    ...dependencies.filter(isPartOf).map((each) => `parent ${each}`),
    ...dependencies.map((each) => `${isExclusive(type) ? "shares" : "owns"} ${each}`),
    ...sideEffectsOn(type).map((cause) => `type ${cause}`),
  ]);
}

export function isTied(rival: ResourceRecord, victim: ResourceRecord): boolean {
  if (rival.provider.source !== victim.provider.source) return false;
  const sought = new Set(tiesSought(victim));
  return tiesOffered(rival).some((tie) => sought.has(tie));
}

/** The texts by which other resources refer to an object. */
export function namesOf({ attributes }: ResourceRecord): string[] {
  return NAMING_PATHS.flatMap((path) => textsIn(valueAt(attributes, path))).filter((name) => name !== "");
}

function sharedTies(record: ResourceRecord): string[] {
  const { type, attributes, config = {} } = record;
  const isNamed = cloudName(attributes) !== undefined;
  // Many services take a name in any case.
  const object = isIdentified(record) ? [`object ${objectGroup(record).toLowerCase()}`] : [];
  if (isNamed && !isLink(type)) return object;
  const kind = isLink(type) ? "link" : ALIKE;
  const shared = Object.entries(config).filter(
    ([, value]) => typeof value === "string" && value.length <= MAX_NAME_LENGTH,
  );
  const blocks = namedBlocksIn(config).map((block) => `${ALIKE} ${type} ${block}`);
  return [...object, ...shared.map(([name, value]) => `${kind} ${type} ${name} ${String(value)}`), ...blocks];
}

/** A resource with no name of its own may be a batch of things that have one. */
function namedBlocksIn(config: ObjectValue): string[] {
  return Object.entries(config).flatMap(([field, value]) =>
    (isList(value) ? value : []).flatMap((block) => {
      const name = isObject(block) ? cloudName(block) : undefined;
      return name === undefined ? [] : `${field} ${name}`;
    }),
  );
}

function distinct(ties: readonly string[]): string[] {
  return [...new Set(ties)];
}
