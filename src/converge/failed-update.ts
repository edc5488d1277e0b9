import { rebased } from "../values/rebase.ts";
import type { Block } from "../values/schema.ts";
import type { ObjectValue } from "../values/value.ts";

/**
 * After a failed update, many providers return what was planned as if it had been written. A value that cannot
 * be read would then never be sent again, so those go back to what they were. The id stays: only a read tells which is right.
 */
export function withUnwritten(
  block: Block,
  returned: ObjectValue,
  planned: ObjectValue,
  before: ObjectValue,
): ObjectValue {
  return rebased(block, returned, { from: planned, onto: { ...before, id: returned.id ?? null } });
}
