import { isDeepStrictEqual } from "node:util";
import type { StateWriter } from "../../state/access.ts";
import type { Entry, Output } from "../../state/model.ts";
import { extended } from "../../values/extended.ts";
import type { Problem } from "../../values/problem.ts";
import { mergeSecrets } from "../../values/secrets.ts";
import { isKnown, own } from "../../values/value.ts";
import { noteMissedChanges, settleMissedChanges } from "../planning/missed-changes.ts";
import { outputsOf } from "../planning/outputs.ts";
import type { Round } from "../planning/round.ts";
import { withSecrets } from "../resource/records.ts";
import type { ApplyResult } from "../run/model.ts";
import { Interrupted } from "../run/run.ts";
import { learnedEntries } from "./bookkeeping.ts";
import { Executor } from "./executor.ts";
import { orderTasks } from "./order.ts";
import { Recheck, type Rechecked } from "./recheck.ts";
import { runTasks } from "./schedule.ts";

export interface RoundResult extends Pick<ApplyResult, "applied" | "problems" | "differences"> {
  /** As in `Executor`. */
  readonly forgotten: readonly string[];
  /** Something waited or was postponed. */
  readonly needsAnother: boolean;
  /** The resources that were postponed because their objects had changed since the plan. */
  readonly drifted: readonly string[];
  /** The resources that have to be planned again, after what this round did to their rivals. */
  readonly toMend: readonly string[];
  /** Those of them whose objects this round has deleted, under another record. */
  readonly toRemake: readonly string[];
  /** The outputs that were worked out, or that have had a warning. */
  readonly accountedFor?: ReadonlySet<string>;
}

export async function applyRound(round: Round, journal: StateWriter, readBackTimeoutMs?: number): Promise<RoundResult> {
  const { planner, plan, steps } = round;
  const { run, knowledge } = planner;
  const convergence = { knowledge, readBackTimeoutMs };
  await recordAll(journal, learnedEntries(round));
  await recordAll(journal, noteMissedChanges(round, journal.state));
  const executor = new Executor(round, journal, convergence);
  await runTasks(orderTasks(round, executor));

  const problems: Problem[] = [];
  const noteFailure = (error: unknown): undefined => {
    if (!(error instanceof Interrupted)) problems.push(...run.problemsOf(error));
  };
  await executor.flush().catch(noteFailure);
  const undone = (await recheckRound(round, executor, journal).catch(noteFailure)) ?? [];
  await settleMissed(round, executor, journal).catch(noteFailure);
  const accountedFor = await saveOutputs(round, executor, journal).catch(noteFailure);
  const stateOnly = plan.changes
    .filter(({ action }) => action === "adopt" || action === "move")
    .map(({ address, action }) => ({ address, action }));
  return {
    applied: [
      ...stateOnly,
      ...executor.applied,
      ...[...executor.missing].map((address) => ({ address, action: "delete" as const })),
    ],
    problems: [...executor.problems, ...problems],
    differences: steps.flatMap(({ declaration: { address }, differences }) =>
      run.differencesAt(address, executor.differences.get(address) ?? differences),
    ),
    forgotten: executor.forgotten,
    drifted: executor.drifted,
    toMend: undone.map(({ record }) => record.address),
    toRemake: undone.flatMap(({ record, wasDeleted }) => (wasDeleted ? record.address : [])),
    accountedFor,
    needsAnother: plan.waiting.length + executor.postponed.length > 0,
  };
}

async function recordAll(journal: StateWriter, entries: readonly Entry[]): Promise<void> {
  if (entries.length > 0) await journal.record(...entries);
}

/** A write whose outcome is unknown counts as made. */
function settleMissed(round: Round, executor: Executor, journal: StateWriter): Promise<void> {
  const entries = settleMissedChanges(round, journal.state, ({ declaration: { address }, action }) => {
    const wasSent =
      executor.answered.has(address) || executor.missing.has(address) || journal.state.pending.has(address);
    if (!wasSent || action === "none") return undefined;
    return executor.inPlace.get(address)?.action === "update" ? "update" : action;
  });
  return recordAll(journal, entries);
}

/** Resolves to the resources to mend. */
async function recheckRound({ planner, plan }: Round, executor: Executor, journal: StateWriter): Promise<Rechecked[]> {
  if (executor.applied.length + executor.forgotten.length === 0 && !plan.forgets?.length) return [];
  const recheck = new Recheck(planner.run, planner.knowledge, journal.state, executor);
  const visits = [...executor.inPlace].flatMap(([address, { declaration, resourceType, live }]) => {
    const record = journal.state.resources.get(address);
    if (!record) return [];
    const secrets = mergeSecrets(live.secrets, record.secrets);
    return recheck
      .visit({ declaration, resourceType, live: extended(live, { secrets }), record })
      .then((news) => news && { ...news, record: withSecrets(news.record, secrets) });
  });
  const changed = (await Promise.all(visits)).filter((news) => news !== undefined);
  for (const { record, differences } of changed) executor.differences.set(record.address, differences);
  await recordAll(
    journal,
    changed.map(({ record }) => ({ op: "put", record })),
  );
  return changed.filter(({ needsMending }) => needsMending);
}

/** An output that rests on a change which was not made keeps its stored value. */
async function saveOutputs(
  { planner, included, plan }: Round,
  executor: Executor,
  journal: StateWriter,
): Promise<ReadonlySet<string> | undefined> {
  const stored = journal.state.outputs;
  if (
    planner.options.destroy &&
    (executor.problems.length > 0 || plan.waiting.length > 0 || planner.run.signal?.aborted)
  )
    return undefined;
  const standing = included.filter((each) => executor.isInPlace(each));
  const { outputs: evaluated, warnings, accountedFor } = await outputsOf(planner, standing, executor.lookup);
  for (const problem of plan.waiting.length > 0 ? [] : warnings) {
    if (!plan.warnings.some(({ message }) => message === problem.message))
      planner.run.emit({ event: "warning", problem });
  }
  const outputs = Object.fromEntries(
    Object.entries(evaluated).flatMap(([name, output]): [string, Output][] => {
      const kept = isKnown(output.value) ? output : own(stored, name);
      return kept ? [[name, kept]] : [];
    }),
  );
  if (!isDeepStrictEqual(outputs, stored)) await journal.record({ op: "outputs", outputs });
  return accountedFor;
}
