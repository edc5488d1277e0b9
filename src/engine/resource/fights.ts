// Whether one resource's write accounts for what another's object holds. It is asked of the records alone, at
// every plan, so that a fight ends when the rival is edited or dropped.

import type { Receipt } from "../../converge/index.ts";
import { COPIES } from "../../knowledge/conventions/copies.ts";
import { isExclusive, isLink, managersOf, sideEffectsOn } from "../../knowledge/conventions/managed-elsewhere.ts";
import { cloudName } from "../../knowledge/conventions/names.ts";
import type { ResourceRecord, State } from "../../state/model.ts";
import { isAbsent, looseEqual } from "../../values/loose-equality.ts";
import { type Path, valueAt } from "../../values/path.ts";
import type { Value } from "../../values/value.ts";
import { childrenOf, isEmpty, isList, own, textsIn, unwrap } from "../../values/value.ts";
import { areNamesakes, mayBeSame } from "./same-object.ts";
import { isTied, namesOf } from "./ties.ts";

/** A difference at one place. An empty path stands for an object that reads as gone. */
export type Moved = Pick<Receipt, "path" | "wanted" | "observed" | "member">;

type Records = State["resources"];

/** The record's receipts, less those of fights that have no rival any more. */
export function withoutEndedFights({ resources }: State, victim: ResourceRecord): readonly Receipt[] {
  if (victim.receipts.every(({ changedBy }) => changedBy === undefined)) return victim.receipts;
  return victim.receipts.flatMap((receipt) => {
    const { changedBy } = receipt;
    if (changedBy === undefined) return [receipt];
    const stillFights = (rival?: ResourceRecord) =>
      rival !== undefined &&
      rival !== victim &&
      isTied(rival, victim) &&
      accountsFor(resources, rival, victim, receipt);
    if (stillFights(resources.get(changedBy))) return [receipt];
    const renamed = [...resources.values()].find(
      (each) => each.formerAddresses?.includes(changedBy) && stillFights(each),
    );
    return renamed ? [{ ...receipt, changedBy: renamed.address }] : [];
  });
}

/** The tied resource that best accounts for a difference. `victim` is as it was read before. */
export function rivalFor(
  resources: Records,
  tied: readonly ResourceRecord[],
  victim: ResourceRecord,
  moved: Moved,
): ResourceRecord | undefined {
  const accounting = tied.filter((rival) => accountsFor(resources, rival, victim, moved));
  const rivals = strongest(resources, accounting, victim, moved);
  if (moved.member || !isList(unwrap(moved.observed)) || rivals.some((rival) => managesSamePlace(rival, victim, moved)))
    return rivals[0];
  // A list is one difference, and what someone else has added to it must not pass with the rivals' members.
  const explained = new Set([
    ...tokensIn(victim.attributes),
    ...rivals.flatMap((rival) => [...tokensOf(resources, rival)]),
  ]);
  return freshTokens(victim, moved).every((token) => explained.has(token)) ? rivals[0] : undefined;
}

/** The tied resources that best account for a value there that the victim's program never declared. */
export function whoHasPut(
  resources: Records,
  tied: readonly ResourceRecord[],
  victim: ResourceRecord,
  moved: Moved,
): ResourceRecord[] {
  const rivals = tied.filter(
    (rival) => heldBy(resources, rival, victim, moved).length > 0 && accountsFor(resources, rival, victim, moved),
  );
  return strongest(resources, rivals, victim, moved);
}

/** Leaves out a rival that only shares some words with the value, where another holds those and more. */
function strongest(
  resources: Records,
  rivals: ResourceRecord[],
  victim: ResourceRecord,
  moved: Moved,
): ResourceRecord[] {
  if (rivals.length < 2) return rivals;
  const claims = rivals.map((rival) => ({
    rival,
    held: heldBy(resources, rival, victim, moved),
    owns: managesSamePlace(rival, victim, moved) || ownsPlace(rival, victim, moved),
  }));
  const isOutdone = ({ held }: (typeof claims)[number]) =>
    claims.some(
      (other) => (other.owns || other.held.length > held.length) && held.every((token) => other.held.includes(token)),
    );
  return claims.filter((claim) => claim.owns || !isOutdone(claim)).map(({ rival }) => rival);
}

function heldBy(resources: Records, rival: ResourceRecord, victim: ResourceRecord, moved: Moved): string[] {
  const tokens = tokensOf(resources, rival);
  return freshTokens(victim, moved).filter((token) => tokens.has(token));
}

/** Whether the rival's type or identity makes the place its own, so that it cannot have just copied the value. */
export function ownsPlace(rival: ResourceRecord, victim: ResourceRecord, moved: Moved): boolean {
  return (
    mayBeSame(rival, victim) ||
    isManager(rival, victim, moved) ||
    namesPlace(rival, victim, moved) ||
    (rival.type.startsWith(`${victim.type}_`) && refersTo(rival, victim))
  );
}

/** In a tree of keys, the rival gives the whole path of an entry that the victim holds under its own. */
function namesPlace({ config = {} }: ResourceRecord, victim: ResourceRecord, { path }: Moved): boolean {
  if (path.length < 2) return false;
  const wholePaths = namesOf(victim).map((name) => `${name.replace(/\/$/, "")}/${path.at(-1)}`);
  return textsIn(config).some((text) => wholePaths.includes(text));
}

function accountsFor(resources: Records, rival: ResourceRecord, victim: ResourceRecord, moved: Moved): boolean {
  if (moved.path.length === 0) return displaces(rival, victim);
  if (managesSamePlace(rival, victim, moved)) return true;
  if (isPeer(rival, victim)) return false;
  const fresh = freshTokens(victim, moved);
  const isKey = moved.path.length > 1 && isAbsent(moved.wanted);
  const isSwitch = !moved.member && !isKey && childrenOf(moved.observed).length === 0;
  const manages = isManager(rival, victim, moved);
  if (manages && (isSwitch || fresh.length === 0)) return true;
  if (fresh.length === 0) return !isSwitch && displaces(rival, victim);
  if (attaches(rival, victim, fresh)) return true;
  if (isSwitch && fresh.length === 1 && holdsForItself(rival, victim, moved)) return false;
  const tokens = tokensOf(resources, rival);
  const held = fresh.filter((token) => tokens.has(token)).length;
  // A cloud fills in some values of a new member by itself. One shared word may well be chance.
  return (
    2 * held >= fresh.length &&
    (held > 1 || manages || tokens.has(String(moved.path.at(-1)).toLowerCase()) || speaksOf(rival, moved.path))
  );
}

/** Another object of the same type holds such values for itself, so it is no news that it has the same ones. */
function isPeer(rival: ResourceRecord, victim: ResourceRecord): boolean {
  const isNamed = cloudName(victim.attributes) !== undefined && !isLink(victim.type);
  return rival.type === victim.type && isNamed && !mayBeSame(rival, victim) && !areNamesakes(rival, victim);
}

/** An object with a name of its own has the same argument for itself, so one value that it shares there is chance. */
function holdsForItself(rival: ResourceRecord, victim: ResourceRecord, moved: Moved): boolean {
  const { config = {} } = rival;
  const isNamed = cloudName(config) !== undefined && !isLink(rival.type);
  return isNamed && !isAbsent(valueAt(config, moved.path)) && !ownsPlace(rival, victim, moved);
}

/** The rival has no name of its own, and its arguments say whom to give what: a grant, a rule or an attachment. */
function attaches({ config = {} }: ResourceRecord, victim: ResourceRecord, fresh: readonly string[]): boolean {
  const names = namesOf(victim);
  const given = tokensIn(config);
  return (
    cloudName(config) === undefined &&
    textsIn(config).some((text) => names.includes(text)) &&
    fresh.every((token) => given.includes(token))
  );
}

/** Both declare the same field of the same object, in different ways, or the one's type is known to change it. */
function managesSamePlace(rival: ResourceRecord, victim: ResourceRecord, { path }: Moved): boolean {
  const field = argumentAt(victim, path);
  if (sideEffectsOn(victim.type, field).includes(rival.type)) return true;
  const [theirs = null, ours = null] = [rival.config?.[field], victim.config?.[field]];
  return (mayBeSame(rival, victim) || areNamesakes(rival, victim)) && !looseEqual("dynamic", theirs, ours);
}

/** The one's type exists to manage a field of the other's object, which the other declares too. */
function isManager(rival: ResourceRecord, victim: ResourceRecord, { path }: Moved): boolean {
  const isPart = Object.entries(rival.config ?? {}).some(
    ([field, value]) => !isAbsent(value) && managersOf(rival.type, field).includes(victim.type),
  );
  if (isPart && refersTo(victim, rival)) return true;
  return managersOf(victim.type, argumentAt(victim, path)).includes(rival.type) && refersTo(rival, victim);
}

function refersTo({ dependencies, config = {} }: ResourceRecord, target: ResourceRecord): boolean {
  const names = namesOf(target);
  return dependencies.includes(target.address) || textsIn(config).some((text) => names.includes(text));
}

/** The argument that a path lies in, or that it repeats. */
function argumentAt({ attributes }: ResourceRecord, [name = ""]: Path): string {
  const original = own(COPIES, String(name));
  return original !== undefined && Object.hasOwn(attributes, original) ? original : String(name);
}

/** Whether writing the one takes away the other's object, or members of it. */
function displaces(rival: ResourceRecord, victim: ResourceRecord): boolean {
  if (mayBeSame(rival, victim) || isExclusive(rival.type)) return true;
  if (sideEffectsOn(victim.type, "").includes(rival.type)) return refersTo(rival, victim);
  const ends = ({ address, dependencies }: ResourceRecord, other: ResourceRecord) =>
    dependencies
      .filter((each) => each !== address && each !== other.address)
      .sort()
      .join();
  return (
    rival.type === victim.type &&
    isLink(rival.type) &&
    ends(rival, victim) !== "" &&
    ends(rival, victim) === ends(victim, rival)
  );
}

/** What the object holds there that its own program does not declare. */
function freshTokens(victim: ResourceRecord, { path, wanted, observed }: Moved): string[] {
  // A key that an edit takes out was the victim's own.
  const isForeign = isAbsent(wanted) && isAbsent(valueAt(victim.config ?? {}, path));
  const key = path.length > 1 && isForeign && !isList(unwrap(observed)) ? path.at(-1) : undefined;
  const known = new Set([victim.config?.[argumentAt(victim, path)] ?? null, wanted].flatMap(tokensIn));
  const found = [...tokensIn(observed), ...(typeof key === "string" ? key.toLowerCase().split("/") : [])];
  return [...new Set(found)].filter((token) => !known.has(token));
}

/** What a resource's write can have put anywhere: its values, and the names of what it refers to. */
function tokensOf(resources: Records, { config = {}, attributes, dependencies }: ResourceRecord): Set<string> {
  const names = dependencies.flatMap((address) => resources.get(address) ?? []).flatMap(namesOf);
  const tokens = [config, attributes, names].flatMap(tokensIn);
  return new Set([...tokens, ...tokens.flatMap((token) => token.split("/")), ...Object.values(config).flatMap(keysIn)]);
}

function keysIn(value: Value): string[] {
  return childrenOf(value).flatMap(([step, child]) => [
    ...(typeof step === "string" && !isEmpty(child) ? step.toLowerCase().split("/") : []),
    ...keysIn(child),
  ]);
}

/** The texts and numbers in a value, and in the JSON documents in it. */
function tokensIn(value: Value): string[] {
  const inner = unwrap(value);
  if (typeof inner === "number") return inner === 0 ? [] : [String(inner)];
  if (typeof inner !== "string") return childrenOf(inner).flatMap(([, child]) => tokensIn(child));
  const parts = /^\s*[[{]/.test(inner) ? inner.split(/"\s*:|[\s"[\]{},]+/) : [inner];
  return parts.filter((part) => /\w/.test(part)).map((part) => part.toLowerCase());
}

/** Whether the rival's type or arguments use a word of the path, as `aws_route` does of `route`. */
function speaksOf({ type, config = {} }: ResourceRecord, path: Path): boolean {
  const wordsIn = (text: string) =>
    text
      .toLowerCase()
      .split(/[^a-z]+/)
      .map((word) => word.replace(/ies$/, "y").replace(/s$/, ""));
  const given = Object.entries(config).filter(([, value]) => !isAbsent(value));
  const theirs = new Set(
    [type, ...given.flatMap(([name, value]) => [name, ...keysIn(value), ...tokensIn(value)])].flatMap(wordsIn),
  );
  const named = path.filter((step) => typeof step === "string").flatMap(wordsIn);
  return named.some((word) => word.length > 2 && theirs.has(word));
}
