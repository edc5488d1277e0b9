import { isPending } from "../../program/computed.ts";
import type { Declaration } from "../../program/declarations.ts";
import type { StateReader } from "../../state/access.ts";
import { refuseDuringTransfer } from "../../state/notes.ts";
import { distinctProblems, type Problem, StillpointError } from "../../values/problem.ts";
import { loadKnowledge } from "../project/knowledge-files.ts";
import type { ResourceStep } from "../resource/steps.ts";
import type { Plan, Waiting } from "../run/model.ts";
import { Interrupted, type Run } from "../run/run.ts";
import { StaleOutputs } from "../run/stale-outputs.ts";
import { adoptionProblems, claimProblems } from "./claims.ts";
import { refusedDeletions } from "./deletion-plans.ts";
import { forbiddenDeletions } from "./deletion-rules.ts";
import { type Deletions, planDeletions } from "./deletions.ts";
import {
  describeDeletion,
  describeDrift,
  describeForgetting,
  describeOutputs,
  describeReads,
  describeStep,
} from "./describe.ts";
import { graphOf } from "./graph.ts";
import { addKnownOutputs } from "./known-parts.ts";
import { leftWithoutMeans } from "./left-running.ts";
import { outputsOf } from "./outputs.ts";
import { Ownership } from "./ownership.ts";
import { Planner, type PlannerOptions } from "./planner.ts";
import { refusedUpdates } from "./refused-updates.ts";
import { destructionProblems, reviseReplacements } from "./replacements.ts";
import { endangeredByDeletions, retainedReplacements, retentionChanges, unappliedLifts } from "./retention.ts";
import { planSelected, selectorProblems, strandingProblems, unguardedChanges, unresolvedLaters } from "./selection.ts";
import { SharedObjects } from "./shared-objects.ts";
import { restoredAfterMove, transferProblems, transferWarnings } from "./transfers.ts";
import { onceProgramHasFinished } from "./unfinished-program.ts";
import { warningsOf } from "./warnings.ts";
import { checkWhereabouts, sightingsIn } from "./whereabouts.ts";

/** A planned round, with its providers still running. */
export interface Round {
  readonly planner: Planner;
  /** The declarations that are in play, dependencies first. */
  readonly included: readonly Declaration[];
  readonly steps: readonly ResourceStep[];
  readonly deletions: Deletions;
  readonly ownership: Ownership;
  /** Waits that only the user can end. */
  readonly blocked: readonly Problem[];
  readonly plan: Plan;
}

/** Runs the program if that has not been done, and closes the planner's providers after `use`. */
export async function withPlanner<T>(
  run: Run,
  reader: StateReader,
  options: PlannerOptions,
  use: (planner: Planner) => Promise<T>,
): Promise<T> {
  refuseDuringTransfer(reader.state);
  const knowledge = { ...(await loadKnowledge(run.workspace.directory)), digest: reader.digest };
  const planner = new Planner(run, reader.state, knowledge, { fromState: options.destroy, ...options });
  run.state = reader.state;
  try {
    // With nothing to delete, a destroy needs no provider, and so nothing of the program.
    if (!options.destroy || reader.state.resources.size + reader.state.pending.size > 0) await run.declare();
    // Providers may be declared inside a `later`.
    if (planner.options.fromState) await Promise.all(unresolvedLaters(planner).map((later) => planner.demand(later)));
    return await use(planner);
  } finally {
    await planner.idle();
    await planner.connections.close();
    planner.providerWarnings.emit();
  }
}

export function throwProblems({ run, problems }: Planner, more: readonly Problem[] = []): void {
  if (run.signal?.aborted) throw new Interrupted();
  if (problems.length + more.length > 0) throw new StillpointError(distinctProblems([...problems, ...more]));
}

export async function planRound(planner: Planner, round: number): Promise<Round> {
  const { run, options, state } = planner;
  const included = options.destroy ? [] : await planSelected(planner);
  throwProblems(planner, round === 1 ? selectorProblems(planner) : []);
  const steps = included.flatMap((each) => planner.ready(each)?.step ?? []);
  reviseReplacements(planner, steps);
  const ownership = await Ownership.of(run.workspace, state, run.program, steps, options.destroy);
  const shared = new SharedObjects(planner);
  const doomed = await planDeletions(planner, steps, ownership, shared);
  const deletions = await onceProgramHasFinished(planner, doomed, steps);
  const changes = [
    ...(await Promise.all(steps.map((step) => describeStep(planner, step)))),
    ...deletions.steps.map(describeDeletion),
  ].filter((change) => change !== undefined);
  const waits = included.flatMap((declaration) => {
    const outcome = planner.outcomes.get(declaration);
    return outcome?.status === "waiting" ? [{ declaration, ...outcome }] : [];
  });
  // With nothing else to apply, what is missing on the server will stay missing.
  const hopeless = changes.length === 0 ? waits.flatMap(({ otherwise = [] }) => otherwise) : [];
  const { outputs, warnings } = await outputsOf(planner, included, planner.lookup).catch((error: unknown) => {
    planner.problems.push(...run.problemsOf(error));
    return { outputs: {}, warnings: [] };
  });
  const whereabouts = checkWhereabouts(planner, sightingsIn(planner, steps, deletions));
  throwProblems(planner, [
    ...hopeless,
    ...whereabouts.errors,
    ...(await refusedDeletions(planner, steps, deletions.steps)),
    ...refusedUpdates(run, steps),
    ...ownership.problems(steps, options.destroy),
    ...(await shared.refusedReplacements(steps)),
    ...claimProblems(run, steps),
    ...adoptionProblems(run, steps),
    ...destructionProblems(planner, steps, deletions.steps),
    ...transferProblems(planner, steps, deletions.steps),
    ...restoredAfterMove(planner, steps, deletions.steps),
    ...retainedReplacements(run, steps),
    ...forbiddenDeletions(run, steps, deletions.steps),
    ...leftWithoutMeans(steps, deletions.steps),
    ...strandingProblems(planner, steps, deletions.steps),
    ...unguardedChanges(planner, steps),
  ]);

  const waiting = waits.flatMap(({ declaration, reason, isBlocked }): (Waiting & { isBlocked?: boolean })[] => {
    const isShown =
      declaration.kind === "resource" ||
      (declaration.kind === "later" && !declaration.result) ||
      isPending(declaration);
    return isShown ? [{ ...run.program.problemAt(declaration, reason), reason, isBlocked }] : [];
  });
  const allWaiting = [...waiting, ...deletions.waiting];
  const deleted = deletions.steps.map(({ stored }) => stored);
  const outputsLeft = options.destroy ? new StaleOutputs(run, outputs, true).without(outputs, deleted) : outputs;
  const plan: Plan = {
    round,
    stack: run.workspace.stackName,
    destroy: options.destroy,
    targets: options.targets,
    excludes: options.excludes,
    ...(state.lineage === "" && { neverApplied: true }),
    changes,
    reads: await describeReads(planner, included),
    forgets: deletions.steps.flatMap((step) => describeForgetting(step) ?? []),
    retentions: retentionChanges(steps),
    differences: steps.flatMap(({ declaration: { address }, differences }) => run.differencesAt(address, differences)),
    waiting: allWaiting.map(({ address, location, reason }) => ({ address, location, reason })),
    outputs: await addKnownOutputs(planner, describeOutputs(state, outputsLeft), outputsLeft),
    drift: steps.flatMap(
      ({ live, upgraded, refreshed }) => (upgraded && describeDrift(live.block, upgraded, refreshed)) ?? [],
    ),
    warnings: [
      ...(run.workspace.state.workingCopy?.warnings ?? []),
      ...ownership.warnings(),
      ...ownership.copyWarnings(changes),
      ...endangeredByDeletions(steps, deletions.steps),
      ...unappliedLifts(run, deletions.steps),
      ...transferWarnings(planner, steps, deletions.steps),
      ...whereabouts.warnings,
      ...warningsOf(planner, steps),
      ...warnings,
    ],
    graph: graphOf([
      ...steps.map(({ declaration: { address }, dependencies }) => ({ address, dependencies })),
      ...deletions.steps
        .filter(({ stored }) => !stored.deposed)
        .map(({ stored: { address, dependencies } }) => ({ address, dependencies })),
    ]),
  };
  const blocked = allWaiting
    .filter(({ isBlocked }) => isBlocked)
    .map(({ address, location, reason }) => ({ address, location, message: reason }));
  return { planner, included, steps, deletions, ownership, blocked, plan };
}
