import { equal } from "./equality.ts";
import type { Block } from "./schema.ts";
import { mapRecord, type ObjectValue, type Value } from "./value.ts";

/** A three-way merge by attribute: those in which `changed` differs `from` its base, and the rest as in `onto`. */
export function rebased(
  block: Block,
  changed: ObjectValue,
  { from, onto }: Record<"from" | "onto", ObjectValue>,
): ObjectValue {
  return mapRecord(block.fields, ({ type }, name): Value => {
    const value = changed[name] ?? null;
    return equal(type, value, from[name] ?? null) ? (onto[name] ?? null) : value;
  });
}
