import type { Type } from "./schema.ts";

/** A value that is not known until apply. */
export const UNKNOWN: unique symbol = Symbol.for("stillpoint.unknown");

/** Stands where a secret was, in values that are meant for display. It is never stored or sent. */
export const MASKED: unique symbol = Symbol.for("stillpoint.masked");

/** A number that a JavaScript number would round. Make one with `parseNumber`. */
export class Decimal {
  constructor(readonly text: string) {}
}

/** A value at a position whose schema says "dynamic", so that it must carry its own type. */
export class Dynamic {
  constructor(
    readonly type: Type,
    readonly value: Value,
  ) {}
}

/** Lists, sets and tuples are arrays; maps and objects are objects. Only the type tells them apart. */
export type Value =
  | null
  | boolean
  | number
  | string
  | Decimal
  | Dynamic
  // UNKNOWN or MASKED. Their own types would widen to this in every array and object literal.
  | symbol
  | readonly Value[]
  | ObjectValue;

/** Keys are the user's, `__proto__` included: build with `Object.fromEntries` or spread, and read with `own`. */
export interface ObjectValue {
  readonly [key: string]: Value;
}

export function isList(value: Value | undefined): value is readonly Value[] {
  return Array.isArray(value);
}

export function isObject(value: Value | undefined): value is ObjectValue {
  if (typeof value !== "object" || value === null) return false;
  return !Array.isArray(value) && !(value instanceof Decimal) && !(value instanceof Dynamic);
}

export function own<T>(record: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

export function mapRecord<T, R>(record: Readonly<Record<string, T>>, map: (item: T, key: string) => R) {
  // This is on every hot path, and a loop takes a fraction of the time of `Object.fromEntries`.
  const mapped: Record<string, R> = {};
  for (const key of Object.keys(record)) {
    const value = map(record[key] as T, key);
    if (key === "__proto__")
      Object.defineProperty(mapped, key, { value, enumerable: true, writable: true, configurable: true });
    else mapped[key] = value;
  }
  return mapped;
}

export function unwrap(value: Value): Exclude<Value, Dynamic> {
  return value instanceof Dynamic ? unwrap(value.value) : value;
}

/** Rebuilds a collection from its mapped children. Any other value comes back as it is. */
export function mapChildren(value: Value, map: (child: Value, step: string | number) => Value): Value {
  if (value instanceof Dynamic) return new Dynamic(value.type, mapChildren(value.value, map));
  if (isList(value)) return value.map((child, index) => map(child, index));
  return isObject(value) ? mapRecord(value, map) : value;
}

export function childrenOf(value: Value): [step: string | number, child: Value][] {
  const inner = unwrap(value);
  if (isList(inner)) return [...inner.entries()];
  return isObject(inner) ? Object.entries(inner) : [];
}

export function someLeaf(value: Value, test: (leaf: Value) => boolean): boolean {
  const inner = unwrap(value);
  if (isList(inner)) return inner.some((child) => someLeaf(child, test));
  return isObject(inner) ? Object.values(inner).some((child) => someLeaf(child, test)) : test(inner);
}

export function isKnown(value: Value): boolean {
  return !someLeaf(value, (leaf) => leaf === UNKNOWN);
}

/** Null, `""`, or a collection of nothing else. `false` and `0` are values. */
export function isEmpty(value: Value): boolean {
  return !someLeaf(value, (leaf) => leaf !== null && leaf !== "");
}

/** Puts null in place of each unknown. */
export function withoutUnknowns(value: Value): Value {
  return value === UNKNOWN ? null : mapChildren(value, withoutUnknowns);
}

/** Every string in a value, at any depth. */
export function textsIn(value: Value): string[] {
  const texts: string[] = [];
  someLeaf(value, (leaf) => {
    if (typeof leaf === "string") texts.push(leaf);
    return false;
  });
  return texts;
}
