import {
  GLOBAL_NAMES,
  isNamedWithoutId,
  PARENT,
  PART_OWNERS,
  SALTED,
  SERIALS,
  tellingId,
} from "../../knowledge/conventions/identity.ts";
import { cloudName } from "../../knowledge/conventions/names.ts";
import { inUsualForm } from "../../knowledge/conventions/other-names.ts";
import type { ResourceRecord } from "../../state/model.ts";
import { equal } from "../../values/equality.ts";
import { indexBy } from "../../values/graph.ts";
import { looseEqual } from "../../values/loose-equality.ts";
import type { ObjectValue, Value } from "../../values/value.ts";
import { isEmpty, isList, own } from "../../values/value.ts";
import { compareServers } from "./settings.ts";

/** A record, or an object that was found for one. */
export type Identified = Pick<ResourceRecord, "type" | "provider" | "attributes" | "identity">;

/**
 * `unsure`: the ids agree, but nothing else says that one object is meant, and some values differ.
 * `elsewhere`: they would be one, but are reached through two provider configurations that may lead to two accounts.
 * Each caller takes those the way that cannot lose an object.
 */
export type Sameness = "same" | "different" | "unsure" | "elsewhere";

/**
 * Whether two records stand for one object, perhaps through two types or two spellings of its name.
 * An id alone does not tell: some are constant, and some are shared.
 */
export function compareObjects(one: Identified, other: Identified): Sameness {
  if (objectGroup(one) !== objectGroup(other)) return "different";
  const [a, b] = [asUsual(one), asUsual(other)];
  const names = Object.keys(a.attributes).filter(
    (name) => !SALTED.includes(name) && [a, b].every((each) => !isEmpty(valueIn(each, name))),
  );
  const agree = (name: string) => looseEqual("dynamic", valueIn(a, name), valueIn(b, name));
  const allAgree = (test: (name: string) => boolean) => names.filter(test).every(agree);

  if (!allAgree((name) => [...PART_OWNERS, ...SERIALS, ...GLOBAL_NAMES].includes(name))) return "different";
  const id = tellingId(a.provider.source, a.attributes);
  if (id !== undefined && names.some((name) => GLOBAL_NAMES.includes(name))) return "same";
  if (
    !allAgree((name) => PARENT.test(name)) ||
    (one.type === other.type && a.identity && b.identity && !equal("dynamic", a.identity.value, b.identity.value))
  )
    return "different";

  const sameness = compareWithin(
    a,
    b,
    id,
    names.filter((name) => !agree(name)),
  );
  return sameness === "different" || isReachedBy(a, b.provider) ? sameness : "elsewhere";
}

/** Whether they may be one object that one provider configuration reaches. */
export function mayBeSame(a: Identified, b: Identified): boolean {
  return ["same", "unsure"].includes(compareObjects(a, b));
}

/** Whether they have one name in one place. Their ids may still differ, where a provider builds those from other arguments. */
export function areNamesakes(one: Identified, other: Identified): boolean {
  const [a, b] = [asUsual(one), asUsual(other)];
  const name = cloudName(a.attributes);
  const parents = Object.keys(a.attributes).filter((each) => PARENT.test(each) || GLOBAL_NAMES.includes(each));
  return (
    name !== undefined &&
    name === cloudName(b.attributes) &&
    a.type === b.type &&
    isReachedBy(a, b.provider) &&
    parents.every((each) => looseEqual("dynamic", valueIn(a, each), valueIn(b, each)))
  );
}

/** Text that is equal for the arguments of two objects that cannot exist side by side. Undefined if they do not tell. */
export function nameClaimed(type: string, config: ObjectValue): string | undefined {
  const usual = inUsualForm(type, config);
  const name = cloudName(usual.attributes);
  return name && `${usual.type} ${name}`;
}

/** As `nameClaimed`, for an object that exists. */
export function nameHeldBy({ type, config, attributes }: ResourceRecord): string | undefined {
  return nameClaimed(type, config ?? attributes);
}

/** Whether their ids differ only in case or punctuation. Such ids come from the arguments, and are not the server's choice. */
export function haveSimilarIds(a: Identified, b: Identified): boolean {
  const [one, other] = [a, b].map(({ provider, attributes }) =>
    tellingId(provider.source, attributes)
      ?.toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, ""),
  );
  return Boolean(one) && one === other;
}

/** Whether another configuration of its provider, in the same stack, surely leads to where the object is. */
export function isReachedBy({ provider, attributes }: Identified, other: Identified["provider"]): boolean {
  return provider.alias === other.alias || compareServers(attributes, provider.settings, other.settings) === "same";
}

/** For two objects of one group, in one parent. */
function compareWithin(a: Identified, b: Identified, id: string | undefined, differing: readonly string[]): Sameness {
  const isAlike = differing.length === 0;
  if (id === undefined) {
    if (isNamedWithoutId(a.attributes)) return "same";
    return isAlike ? "unsure" : "different";
  }
  const name = cloudName(a.attributes);
  if (name !== undefined) return name === cloudName(b.attributes) ? "same" : "unsure";
  const isNamedByArgument = Object.entries(a.attributes).some(([key, value]) => key !== "id" && value === id);
  // Resources that each add members to one parent all take its id.
  const listsOtherMembers = differing.some((name) => isList(valueIn(a, name)));
  return isAlike || (isNamedByArgument && !listsOtherMembers) ? "same" : "unsure";
}

/** Whether an id or a name says which object it is. All others of a type share one group. */
export function isIdentified({ provider, attributes }: Identified): boolean {
  return (tellingId(provider.source, attributes) ?? cloudName(attributes)) !== undefined;
}

/** Only records with the same group can be one object, so it serves as an index. */
export function objectGroup(object: Identified): string {
  return groupAsDeclared(asUsual(object));
}

/** The group within its own type and spelling. State holds digests of this, so it must not change as more is known. */
export function groupAsDeclared({ provider, type, attributes }: Identified): string {
  return `${provider.source} ${type} ${tellingId(provider.source, attributes) ?? cloudName(attributes) ?? ""}`;
}

/** Finds, among many items, those whose object is a given one. */
export class ObjectIndex<Item> {
  readonly #byGroup: ReadonlyMap<string, readonly { readonly item: Item; readonly object: Identified }[]>;

  constructor(items: readonly Item[], objectOf: (item: Item) => Identified | null | undefined) {
    const entries = items.flatMap((item) => {
      const object = objectOf(item);
      return object ? [{ item, object }] : [];
    });
    this.#byGroup = indexBy(entries, ({ object }) => [objectGroup(object)]);
  }

  /** The items that compare with the object in one of these ways, in the order that they were given. */
  matching(object: Identified, ...ways: readonly Sameness[]): Item[] {
    const group = this.#byGroup.get(objectGroup(object)) ?? [];
    return group.filter((each) => ways.includes(compareObjects(object, each.object))).map(({ item }) => item);
  }
}

function asUsual({ type, provider, attributes, identity }: Identified): Identified {
  const usual = inUsualForm(type, attributes);
  return { type: usual.type, provider, attributes: usual.attributes, identity };
}

function valueIn({ attributes }: Identified, name: string): Value {
  return own(attributes, name) ?? null;
}
