import { type Difference, needsAttention, type Verdict } from "../converge/model.ts";
import type { ApplyResult, Plan } from "../engine/run/model.ts";
import { ACTIONS, tally } from "./actions.ts";
import { count } from "./text.ts";

export function isSettled(difference: Difference): boolean {
  return !needsAttention(difference);
}

/** Whether an apply would have something to do. */
export function isPending({ changes, forgets = [], retentions = [], waiting, outputs }: Plan): boolean {
  return changes.length + forgets.length + retentions.length + waiting.length + outputs.length > 0;
}

export function hasDiverged(differences: readonly Difference[], strict = false): boolean {
  return differences.some(({ verdict }) => verdict === "diverged" || (strict && verdict === "unconfirmed"));
}

/** Such as `3 to update, 1 to replace. 1 unconfirmed. 4 differences are settled (--verbose lists them).` */
export function summarizePlan(plan: Plan, verbose = false): string {
  const { forgets = [], retentions = [] } = plan;
  const work = [
    ...tally(plan.changes).map(([action, amount]) => `${amount} to ${action}`),
    forgets.length > 0 && `${forgets.length} to forget`,
    retentions.length > 0 && `${count(retentions.length, "retainOnDelete option")} to store`,
    plan.waiting.length > 0 && `${plan.waiting.length} waiting`,
    plan.outputs.length > 0 && plan.changes.length === 0 && `${count(plan.outputs.length, "output")} to change`,
  ];
  return sentences([phrases(work) || "No changes", ...countDifferences(plan.differences, verbose)]);
}

const OUTCOMES = { done: "Done", failed: "Failed", declined: "Not approved", interrupted: "Interrupted" } as const;

export function summarizeResult(
  { outcome, plans, applied, forgotten = [], unknown = [], failed = [], differences }: ApplyResult,
  verbose = false,
): string {
  const work = phrases([
    ...tally(applied).map(([action, amount]) => `${amount} ${ACTIONS[action].past}`),
    forgotten.length > 0 && `${forgotten.length} forgotten`,
  ]);
  const open = unknown.length > 0 && `${count(unknown.length, "write was", "writes were")} sent with no known outcome`;
  const sent = failed.length > 0 && `${count(failed.length, "write was", "writes were")} sent and did not complete`;
  const heading = `${OUTCOMES[outcome]}: ${phrases([work, open, sent]) || "no resource was changed"}`;
  // A possible replacement may be completed as an update, but not by its delete alone.
  const keyOf = ({ address, action }: ApplyResult["applied"][number]) => `${action === "delete"} ${address}`;
  const done = new Set(
    [...applied, ...forgotten.map((address) => ({ address, action: "delete" as const }))].map(keyOf),
  );
  const left = plans.at(-1)?.changes.filter((change) => !done.has(keyOf(change))).length ?? 0;
  const stopsShort = left > 0 && (outcome === "failed" || outcome === "interrupted");
  return sentences([
    heading,
    stopsShort ? `${count(left, "planned change was", "planned changes were")} not completed` : "",
    ...countDifferences(differences, verbose),
  ]);
}

function countDifferences(differences: readonly Difference[], verbose: boolean): string[] {
  const open = (["diverged", "unconfirmed"] satisfies Verdict[]).map((verdict) => {
    const amount = differences.filter((difference) => difference.verdict === verdict).length;
    return amount > 0 && `${amount} ${verdict}`;
  });
  const settled = differences.filter(isSettled).length;
  const hint = verbose ? "" : ` (--verbose lists ${settled === 1 ? "it" : "them"})`;
  return [phrases(open), settled > 0 ? `${count(settled, "difference is", "differences are")} settled${hint}` : ""];
}

function phrases(parts: readonly (string | false)[]): string {
  return parts.filter(Boolean).join(", ");
}

function sentences(parts: readonly string[]): string {
  return `${parts.filter(Boolean).join(". ")}.`;
}
