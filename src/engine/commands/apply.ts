import type { StateWriter } from "../../state/access.ts";
import { distinctProblems, type Problem, StillpointError } from "../../values/problem.ts";
import { mask } from "../../values/secrets.ts";
import { mapRecord } from "../../values/value.ts";
import { missingConsent } from "../applying/consent.ts";
import { entriesAfterApply, noteEntries } from "../applying/notes.ts";
import { applyRound } from "../applying/round.ts";
import type { Planner } from "../planning/planner.ts";
import { reopenEphemerals } from "../planning/reopen.ts";
import { planRound, type Round, throwProblems, withPlanner } from "../planning/round.ts";
import type { ApplyOptions, ApplyResult, Plan } from "../run/model.ts";
import { Interrupted, type Run, withRun } from "../run/run.ts";
import { comesFrom, droppingStaleOutputs, warnOfOutputs } from "../run/stale-outputs.ts";
import type { Workspace } from "../run/workspace.ts";
import { looseEnds, withStoreFailure } from "./aftermath.ts";
import { withOwnStack } from "./locking.ts";
import { checkTranslation } from "./translated-program.ts";

/** Far above what any chain of clusters and definitions needs. It stops a program that never comes to rest. */
const MAX_ROUNDS = 20;

/**
 * Plans and applies, round by round, under the state's lock.
 * It throws a StillpointError if it stops before any write. After that, failures are in the result.
 */
export function apply(workspace: Workspace, options: ApplyOptions = {}): Promise<ApplyResult> {
  return applyVerified(workspace, options);
}

/** Throws to refuse a round. */
type Verify = (round: Round) => void | Promise<void>;

/** For a saved plan: `verify` takes the place of the person in the first round, before anything is recorded. */
export function applyVerified(workspace: Workspace, options: ApplyOptions, verify?: Verify): Promise<ApplyResult> {
  return withRun(workspace, options, (run) =>
    withOwnStack(run, options.destroy ? "destroy" : "apply", options, (journal) =>
      new Rounds(run, journal, options, verify).run(),
    ),
  );
}

const TO_MEND = "It shared something with a resource that this apply changed. The next plan shows what is left to set.";

function notInSavedPlan(address: string): Problem {
  return { address, message: "It changed after the saved plan was checked, so it was not written. Plan again." };
}

class Rounds {
  readonly #plans: Plan[] = [];
  #applied: ApplyResult["applied"] = [];
  #forgotten: readonly string[] = [];
  #problems: readonly Problem[] = [];
  #differences: ApplyResult["differences"] = [];
  /** As in `RoundResult`. Undefined until a round is applied. */
  #accountedFor?: ReadonlySet<string>;
  #toRemake: readonly string[] = [];
  #isDeclined = false;
  /** `--replace` and `--retry` are spent on a resource once it has been written. */
  readonly #written = new Set<string>();

  constructor(
    private readonly context: Run,
    private readonly journal: StateWriter,
    private readonly options: ApplyOptions,
    private readonly verify?: Verify,
  ) {}

  async run(): Promise<ApplyResult> {
    const { context, journal, options } = this;
    const earlier = new Set(journal.state.pending.values());
    const hadOutputs = Object.keys(journal.state.outputs);
    try {
      for (let number = 1, more = true; more; number += 1) {
        if (number > MAX_ROUNDS) throw new StillpointError(`There is still work to do after ${MAX_ROUNDS} rounds.`);
        const sinceStart = { spent: this.#written, toRemake: this.#toRemake };
        more = await withPlanner(context, journal, { ...options, ...sinceStart }, async (planner) => {
          if (number === 1) await checkTranslation(planner);
          return this.#round(planner, number);
        });
      }
    } catch (error) {
      if (this.#applied.length === 0 && !journal.begun?.size && !(error instanceof Interrupted)) throw error;
      if (!(error instanceof Interrupted)) this.#problems = [...this.#problems, ...context.problemsOf(error)];
    }
    this.#warnOfOutputs(hadOutputs);
    const failures = context.takeFailures();
    this.#problems = withStoreFailure(journal, [...this.#problems, ...failures]);
    const failed = this.#problems.length > 0 ? "failed" : "done";
    return {
      outcome: context.signal.aborted && failures.length === 0 ? "interrupted" : this.#isDeclined ? "declined" : failed,
      plans: this.#plans,
      applied: this.#applied,
      forgotten: this.#forgotten,
      ...looseEnds(journal, earlier, this.#applied),
      problems: distinctProblems(this.#problems),
      differences: this.#differences,
      outputs: mapRecord(journal.state.outputs, ({ value, secrets }) => mask(value, secrets)),
    };
  }

  /** Only the last round tells which outputs are left over. The plan of a destroy has shown those that go. */
  #warnOfOutputs(had: readonly string[]): void {
    const { context, journal, options } = this;
    const accountedFor = this.#accountedFor;
    if (!accountedFor || options.destroy) return;
    const left = had.filter((name) => Object.hasOwn(context.program.outputs, name) && !accountedFor.has(name));
    const isKept = (name: string) => Object.hasOwn(journal.state.outputs, name);
    const isPartial = Boolean(options.targets?.length || options.excludes?.length);
    const changed = new Set(this.#plans.flatMap(({ changes }) => changes.map(({ address }) => address)));
    warnOfOutputs(
      context,
      left.filter((name) => !isKept(name)),
      left.filter((name) => isKept(name) && (!isPartial || comesFrom(context, name, changed))),
    );
  }

  /** Resolves to whether another round is needed. */
  async #round(planner: Planner, number: number): Promise<boolean> {
    throwProblems(planner);
    const round = await planRound(planner, number);
    const { plan } = round;
    if (number === 1) await this.verify?.(round);
    this.#plans.push(plan);
    this.context.emit({ event: "planned", plan });
    const { forgets = [], retentions = [] } = plan;
    this.#isDeclined = plan.changes.length + forgets.length + retentions.length > 0 && !(await this.#isApproved(round));
    if (this.#isDeclined || this.context.signal?.aborted) return false;
    await reopenEphemerals(round, this.#approverOf(round) !== undefined);

    if (round.ownership.identity) this.journal.actAs?.(round.ownership.identity);
    await this.journal.record(...noteEntries(round));
    this.context.emit({ event: "applying", plan });
    this.context.program.isApplying = true;
    const warned = this.context.program.warnings.length;
    const journal = droppingStaleOutputs(this.context, this.journal, this.options.destroy === true);
    this.#accountedFor = new Set();
    const result = await applyRound(round, journal, this.options.readBackTimeoutMs);
    this.#accountedFor = result.accountedFor ?? this.#accountedFor;
    const { applied, differences, needsAnother, toMend } = result;
    const problems = [...result.problems, ...(this.verify ? result.drifted.map(notInSavedPlan) : [])];
    for (const problem of this.context.program.warnings.slice(warned)) this.context.emit({ event: "warning", problem });
    this.context.program.isApplying = false;
    this.#applied = [...this.#applied, ...applied];
    this.#forgotten = [...this.#forgotten, ...forgets.map(({ address }) => address), ...result.forgotten];
    this.#problems = problems;
    this.#differences = differences;
    this.#toRemake = result.toRemake;
    for (const { address } of applied) this.#written.add(address);
    if (problems.length > 0 || this.context.signal?.aborted) return false;
    if (toMend.length > 0 && !this.verify) return true;
    for (const address of toMend) this.context.emit({ event: "warning", problem: { address, message: TO_MEND } });
    if (!needsAnother) {
      await this.journal.record(...entriesAfterApply(round, this.journal.state));
      return false;
    }
    if (plan.changes.length > 0) return true;
    const stuck = plan.waiting.map(({ address, location, reason }) => ({
      address,
      location,
      message: `It cannot be planned: ${reason}.`,
    }));
    this.#problems = round.blocked.length > 0 ? round.blocked : stuck;
    return false;
  }

  /** A saved plan has had its approval. */
  #approverOf({ plan }: Round): ApplyOptions["approve"] {
    return this.verify && plan.round === 1 ? undefined : this.options.approve;
  }

  async #isApproved(round: Round): Promise<boolean> {
    const approve = this.#approverOf(round);
    if (approve) return approve(round.plan);
    const objections = missingConsent(round, this.options);
    if (objections.length > 0) throw new StillpointError(objections);
    return true;
  }
}
