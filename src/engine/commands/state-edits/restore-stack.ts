import type { LockOptions } from "../../../state/access.ts";
import { objectKey, type ResourceRecord } from "../../../state/model.ts";
import { type Restoration, type Revise, restore } from "../../../state/restore.ts";
import type { StackState } from "../../../state/stack-state.ts";
import { indexBy } from "../../../values/graph.ts";
import { ObjectIndex } from "../../resource/same-object.ts";

const GUARDS = ["protect", "retainOnDelete"] as const;

interface Revision {
  /** What the version holds and the newest does not, each with what will become of it. */
  readonly broughtBack: string[];
  /** What has been given a guard since. */
  readonly guardsKept: string[];
}

/** Goes back to a version, but makes nothing deletable that has been guarded or let go since. */
export function restoreStack(
  state: StackState,
  version: number,
  options: LockOptions,
  approve: (restoration: Restoration & Revision) => Promise<void>,
): Promise<void> {
  let revision: Revision = { broughtBack: [], guardsKept: [] };
  return restore(
    state,
    version,
    options,
    (restoration) => approve({ ...restoration, ...revision }),
    (records, since) => {
      revision = keepGuards(records, since);
    },
  );
}

function keepGuards(...[records, since]: Parameters<Revise>): Revision {
  const revision: Revision = { broughtBack: [], guardsKept: [] };
  const byKey = indexBy(since, ({ record }) => [objectKey(record)]);
  const objects = new ObjectIndex(since, ({ record }) => ("attributes" in record ? record : undefined));
  for (const [key, record] of [...records].sort(([a], [b]) => a.localeCompare(b))) {
    const same = objects.matching(record, "same", "unsure");
    // The object may have another address by now. If it has another name instead, its address has to tell.
    const last =
      same.findLast((each) => each.fate === "held" && objectKey(each.record) === key) ??
      same.at(-1) ??
      byKey.get(key)?.[0];
    const later: Partial<ResourceRecord> = last?.record ?? {};
    const gained = GUARDS.filter((guard) => later[guard] && !record[guard]);
    const wasLetGo = last?.fate === "left" && record.movedTo === undefined && record.deposed === undefined;
    const revised: ResourceRecord = {
      ...record,
      ...Object.fromEntries(gained.map((guard) => [guard, true])),
      ...((wasLetGo || later.restored) && { restored: true }),
    };
    records.set(key, revised);
    if (gained.length > 0) revision.guardsKept.push(`${key}: ${gained.join(", ")}`);
    if (last?.fate === "deleted") revision.broughtBack.push(`${key}, which has been deleted since`);
    else if (wasLetGo) revision.broughtBack.push(`${key}, which was let go, and ${fateOf(revised)}`);
  }
  return revision;
}

function fateOf({ retainOnDelete }: ResourceRecord): string {
  return retainOnDelete ? "stays retained" : "is not deleted until the program has declared it again";
}
