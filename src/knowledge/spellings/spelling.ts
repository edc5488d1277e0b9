import { equal } from "../../values/equality.ts";
import { indexBy } from "../../values/graph.ts";
import { isAbsent, looseKey } from "../../values/loose-equality.ts";
import { scalarText } from "../../values/number.ts";
import type { Path, Step } from "../../values/path.ts";
import { actualType, childType, isSetType, type Type } from "../../values/schema.ts";
import { isList, isObject, type ObjectValue, unwrap, type Value } from "../../values/value.ts";
import { numberKey, quantityKey, secondsKey } from "./amounts.ts";
import { jsonKey, yamlKey } from "./documents.ts";
import { canDiffer, isCarried } from "./doubts.ts";
import { addressKey, sameBytes, urlKey } from "./encodings.ts";
import { sameInstant } from "./instants.ts";
import { isRevisionOf, sameName } from "./names.ts";
import { isOrderFree } from "./order.ts";
import { argumentOf } from "./words.ts";

const REVISION = "revision";
const ORDER = "order";
const CASE = "case";

/** Members that are left after equal ones are paired are tried against each other only up to this many. */
const MAX_UNPAIRED = 200;
/** Arguments in which `1.10` does not even look like `1.1`, nor `007` like `7`. */
const NOT_A_NUMBER = /(?:^|_)(?:version|id|ids|name|tag)$/;
/** Lists whose order is plainly their meaning. */
const ORDERED = /^(?:args?|command|entry_?point|search_path|layers|init_?containers?|ordered_.*|.*_order)$/;

/** One way in which two texts can be alike. Where that is no proof, doubts.ts says so. */
export interface Spelling {
  readonly name: string;
  readonly reason: string;
  readonly same: (wanted: string, observed: string, argument: string) => boolean;
}

export function byKey(key: (text: string) => string | undefined): (wanted: string, observed: string) => boolean {
  return (wanted, observed) => {
    const want = key(wanted);
    return want !== undefined && want === key(observed);
  };
}

const trimmed = (text: string) => text.trim().replaceAll("\r\n", "\n");
const undotted = (text: string) => trimmed(text).replace(/(?<=[a-z\d])\.$/i, "");

export const SPELLINGS: readonly Spelling[] = [
  { name: "space", reason: "They differ only in surrounding space or line endings.", same: byKey(trimmed) },
  { name: "trailing-dot", reason: "They differ only in a trailing dot.", same: byKey(undotted) },
  {
    name: CASE,
    reason: "They differ only in case.",
    // `1m` is a thousandth, and `1M` a million.
    same: (a, b) => byKey((text) => undotted(text).toLowerCase())(a, b) && !(quantityKey(a) && quantityKey(b)),
  },
  {
    name: "number",
    reason: "They are the same number.",
    same: (a, b, argument) => !NOT_A_NUMBER.test(argument) && byKey(numberKey)(a, b),
  },
  {
    name: "quantity",
    reason: "They are the same quantity in different units.",
    same: (a, b) => !(numberKey(a) && numberKey(b)) && byKey(quantityKey)(a, b),
  },
  {
    name: "duration",
    reason: "They are the same length of time.",
    same: (a, b, argument) => !(numberKey(a) && numberKey(b)) && byKey((text) => secondsKey(text, argument))(a, b),
  },
  { name: "instant", reason: "They are the same instant.", same: sameInstant },
  { name: "json", reason: "They are the same JSON document.", same: byKey(jsonKey) },
  { name: "yaml", reason: "They are the same YAML document.", same: byKey(yamlKey) },
  { name: "ip-address", reason: "They are the same IP address or range.", same: byKey(addressKey) },
  { name: "url", reason: "They are the same URL.", same: byKey(urlKey) },
  { name: "encoding", reason: "They encode the same bytes.", same: sameBytes },
  { name: "name", reason: "One is the ARN or link of what the other names.", same: sameName },
  { name: REVISION, reason: "The cloud answers a bare name with its current revision.", same: isRevisionOf },
];

export function describeSpelling(name: string | undefined): string {
  if (name === ORDER) return "They hold the same members in another order.";
  return SPELLINGS.find((spelling) => spelling.name === name)?.reason ?? "A rule showed that both mean the same.";
}

export interface SpellingQuestion {
  readonly path: Path;
  readonly wanted: Value;
  readonly observed: Value;
  /** Without it, every array is taken for a list. */
  readonly type?: Type;
}

/** The name of the general rule by which the two mean the same. It proves that only of a read-back. */
export function findSpelling(question: SpellingQuestion): string | undefined {
  return ruleFor(question, true);
}

/** The name of the general rule by which the two look alike, whether or not their meaning can differ. */
export function findLookalike(question: SpellingQuestion): string | undefined {
  return ruleFor(question, false);
}

function ruleFor({ path, wanted, observed, type = "dynamic" }: SpellingQuestion, needsProof: boolean) {
  const rules = rulesFor({ path, type, needsProof }, wanted, observed);
  return rules?.includes(REVISION) ? REVISION : rules?.[0];
}

/** The rules that it takes to make the two the same. Undefined when none do. */
type Rules = string[] | undefined;

interface Place {
  readonly path: Path;
  readonly type: Type;
  readonly needsProof: boolean;
}

function below({ path, type, needsProof }: Place, step: Step): Place {
  return { path: [...path, step], type: childType(type, step), needsProof };
}

function rulesFor(place: Place, wanted: Value, observed: Value): Rules {
  const { path, type, needsProof } = place;
  if (equal(type, wanted, observed) || (isAbsent(wanted) && isAbsent(observed))) return [];
  const want = unwrap(wanted);
  const have = unwrap(observed);
  const here = { ...place, type: actualType(type, observed) };
  if (isList(want) && isList(have)) return listRules(here, want, have);
  if (isObject(want) && isObject(have)) return objectRules(here, want, have);
  const [a, b] = [scalarText(want), scalarText(have)];
  if (a === undefined || b === undefined) return undefined;
  if (a === b) return ["json"];
  const argument = argumentOf(path);
  const spelling = SPELLINGS.find(
    ({ name, same }) => same(a, b, argument) && !(needsProof && canDiffer(name, a, b, path)),
  );
  return spelling && [spelling.name];
}

function all(parts: readonly Rules[]): Rules {
  return parts.includes(undefined) ? undefined : parts.flatMap((rules) => rules ?? []);
}

function mayBeReordered({ path, type, needsProof }: Place, members: readonly Value[]): boolean {
  const argument = argumentOf(path);
  return isSetType(type) || (needsProof ? isOrderFree(argument, members) : !ORDERED.test(argument));
}

function listRules(place: Place, wanted: readonly Value[], observed: readonly Value[]): Rules {
  if (wanted.length !== observed.length) return undefined;
  const inOrder = all(wanted.map((item, at) => rulesFor(below(place, at), item, observed[at] ?? null)));
  if (inOrder || !mayBeReordered(place, wanted)) return inOrder;
  const element = below(place, 0);
  const keyOf = (item: Value) => looseKey(element.type, item).toLowerCase();
  const waiting = indexBy(observed, (item) => [keyOf(item)]);
  const matches = wanted.map((item): Value | undefined => waiting.get(keyOf(item))?.pop());
  const rest = [...waiting.values()].flat();
  if (rest.length > MAX_UNPAIRED) return undefined;
  const rules = wanted.map((item, index) => {
    const match = matches[index];
    if (match !== undefined) return rulesFor(element, item, match);
    const at = rest.findIndex((other) => rulesFor(element, item, other));
    return at < 0 ? undefined : rulesFor(element, item, rest.splice(at, 1)[0] ?? null);
  });
  return all(isSetType(place.type) ? rules : [[ORDER], ...rules]);
}

function objectRules(place: Place, wanted: ObjectValue, observed: ObjectValue): Rules {
  const keepsCase = place.type[0] === "object" || (place.needsProof && isCarried(place.path));
  const entries = [wanted, observed].map((object) =>
    indexBy(Object.entries(object), ([key]) => [keepsCase ? key : key.toLowerCase()]),
  );
  const keys = new Set(entries.flatMap((byName) => [...byName.keys()]));
  return all(
    [...keys].map((key) => {
      const [want = [], have = []] = entries.map((byName) => byName.get(key));
      if (want.length > 1 || have.length > 1) return undefined;
      const [[wantKey = key, a = null] = []] = want;
      const [[haveKey = wantKey, b = null] = []] = have;
      return all([wantKey === haveKey ? [] : [CASE], rulesFor(below(place, wantKey), a, b)]);
    }),
  );
}
