import type { Difference } from "../../converge/index.ts";
import { objectId } from "../../knowledge/conventions/names.ts";
import type { Declaration } from "../../program/declarations.ts";
import type { Evaluated, Lookup } from "../../program/evaluate.ts";
import type { Diagnostic } from "../../providers/provider.ts";
import type { StateWriter } from "../../state/access.ts";
import type { ResourceRecord } from "../../state/model.ts";
import { objectKey } from "../../state/model.ts";
import { dependenciesCovering } from "../../values/dependencies.ts";
import { equal } from "../../values/equality.ts";
import { indexBy } from "../../values/graph.ts";
import { looseEqual } from "../../values/loose-equality.ts";
import type { Problem } from "../../values/problem.ts";
import { blockType } from "../../values/schema.ts";
import { mergeSecrets } from "../../values/secrets.ts";
import { isKnown, type ObjectValue } from "../../values/value.ts";
import { overwrittenRivals } from "../planning/overwritten-rivals.ts";
import { anchorsOf } from "../planning/replacements.ts";
import type { Round } from "../planning/round.ts";
import { usersLeftOut } from "../planning/selection.ts";
import type { Arguments } from "../resource/arguments.ts";
import { evaluateArguments, expose, withoutWriteOnly } from "../resource/arguments.ts";
import type { ConvergenceContext, Judged } from "../resource/context.ts";
import { declaredRecord } from "../resource/declared-record.ts";
import { exposePlanned, planResource } from "../resource/plan.ts";
import { provisionCreated } from "../resource/provision.ts";
import { readRecord, refreshRecord } from "../resource/reads.ts";
import { nameClaimed, nameHeldBy } from "../resource/same-object.ts";
import { readSource } from "../resource/sources.ts";
import type { DeleteStep, ResourceStep } from "../resource/steps.ts";
import { Writes, type Written } from "../resource/writes.ts";
import type { Action } from "../run/model.ts";
import { Interrupted } from "../run/run.ts";
import { excessOver, fulfils, gateFor } from "./approval.ts";
import { Holders } from "./holders.ts";
import type { TaskMakers } from "./order.ts";
import type { Task } from "./schedule.ts";

/** Thrown when a resource turns out to need more than was approved. The next round plans it again. */
class Postponed extends Error {}

/** The reason for that is that its object has changed since it was planned. */
class Drifted extends Postponed {}

/**
 * Carries out the tasks of one round.
 * A resource is *touched* once it has been written, and *renewed* if that gave it a new object.
 */
export class Executor implements TaskMakers {
  readonly problems: Problem[] = [];
  /** In the order of completion. */
  readonly applied: { address: string; action: Action }[] = [];
  /** The steps that now stand as declared, as they were last planned. */
  readonly inPlace = new Map<string, ResourceStep>();
  readonly differences = new Map<string, readonly Difference[]>();
  readonly postponed: string[] = [];
  /** Those of the postponed whose objects had changed since the plan. */
  readonly drifted: string[] = [];
  /** The objects that were deleted because they are no longer declared, or after their successors were made. */
  readonly deleted: ResourceRecord[] = [];
  /** The addresses whose deletions only dropped a record, since another holds the object. */
  readonly forgotten: string[] = [];
  /** The rivals of the resources that were updated. Such an update overwrites what they had written. */
  readonly undoneRivals = new Set<string>();
  /** Deleted for a replacement, and not made again yet. */
  readonly missing = new Set<string>();
  /** What each write returned whose dependents did not wait for its read-back. */
  readonly overtaken = new Map<string, ObjectValue>();

  readonly #values = new Map<Declaration, Evaluated>();
  readonly #touched = new Set<string>();
  readonly #renewed = new Set<string>();
  readonly #deposed = new Map<string, NonNullable<Written["deposed"]>>();
  readonly #oldDeletions = new Map<ResourceStep, Promise<void>>();
  /** The old objects of replacements that had changed by the time that they were replaced. */
  readonly #lastReads = new Map<ResourceStep, ResourceRecord>();
  readonly #anchored: ReadonlyMap<ResourceStep, ResourceStep[]>;
  /** What waits or is left out may still stand on an old object. A later round or run deletes that. */
  readonly #neededLater: (address: string) => unknown;
  readonly #writes: Writes;
  readonly #holders: Holders;
  /** The read-backs that wait for a lagging cloud, while the run goes on. */
  readonly #lagging: Promise<boolean>[] = [];

  constructor(
    private readonly round: Round,
    private readonly journal: StateWriter,
    convergence: ConvergenceContext,
  ) {
    const { planner, steps, deletions } = round;
    const inPlay = [...steps.map((step) => step.declaration), ...deletions.steps.map((step) => step.stored)];
    this.#neededLater = usersLeftOut(planner.state, inPlay);
    this.#writes = new Writes(planner.run, journal, gateFor(round.plan), convergence);
    this.#holders = new Holders(round, this.#writes);
    this.#anchored = indexBy(
      steps,
      (step) => new Set(step.replacement ? anchorsOf(step, (address) => planner.stepAt(address)) : []),
    );
  }

  readonly lookup: Lookup = (target, path) => this.#values.get(target) ?? this.round.planner.lookup(target, path);

  applyStep(declaration: Declaration): Task {
    const outcome = this.round.planner.ready(declaration);
    // It waits or is excluded, and so does whatever needs it.
    if (!outcome) return { run: async () => true, after: [] };
    const { step } = outcome;
    const isAffected = () => outcome.dependencies.some((address) => this.#touched.has(address));
    return this.#task(declaration, step !== undefined && step.action !== "none", async () => {
      if (step?.action === "none" && !isAffected()) this.inPlace.set(declaration.address, step);
      else if (step) await this.#run.limit(() => this.#applyResource(step, isAffected()));
      else await this.#applyOther(declaration, outcome.deferred === true);
    });
  }

  deleteReplaced(step: ResourceStep): Task {
    const { declaration, resourceType, replacement } = step;
    return this.#task(declaration, false, async () => {
      const deposed = this.#deposed.get(declaration.address);
      if (replacement?.order === "delete-first") await this.#run.limit(() => this.#deleteOld(step));
      else if (deposed && !this.#neededLater(declaration.address)) {
        if (await this.#run.limit(() => this.#holders.deleteUnlessHeld(resourceType, deposed)))
          this.deleted.push(deposed);
      }
    });
  }

  deleteLeftOver({ resourceType, stored, refreshed }: DeleteStep): Task {
    return this.#task(stored.address, true, async () => {
      const { dependencies } = this.journal.state.resources.get(objectKey(stored)) ?? stored;
      const record = refreshed && { ...refreshed, dependencies };
      if (record && !(await this.#run.limit(() => this.#holders.deleteUnlessHeld(resourceType, record)))) {
        this.forgotten.push(stored.address);
        return;
      }
      if (refreshed) this.deleted.push(refreshed);
      this.applied.push({ address: stored.address, action: "delete" });
    });
  }

  /** Whether it now stands as declared, so that an output may rest on it. */
  isInPlace(declaration: Declaration): boolean {
    if (declaration.kind === "computed") return this.#values.has(declaration);
    return declaration.kind !== "resource" || this.inPlace.has(declaration.address);
  }

  /** Resolves when every write has been read back, and that is in the journal. */
  async flush(): Promise<void> {
    await Promise.allSettled(this.#lagging);
    await Promise.all(this.#lagging);
    await this.#writes.flush();
  }

  /** As in `Writes`. */
  get answered(): ReadonlyMap<string, number> {
    return this.#writes.answered;
  }

  get #run() {
    return this.round.planner.run;
  }

  #task(about: Declaration | string, isChange: boolean, work: () => Promise<void>): Task {
    const address = typeof about === "string" ? about : about.address;
    const skip = (reason = "it depends on a change that was not made") => {
      if (isChange) this.#run.emit({ event: "skipped", address, reason });
    };
    const stop = (error: unknown) => {
      if (error instanceof Postponed) this.postponed.push(address);
      if (error instanceof Drifted) this.drifted.push(address);
      if (error instanceof Postponed || error instanceof Interrupted) skip(error.message);
      else {
        const problems = this.#run.problemsOf(error, about);
        this.problems.push(...problems);
        this.#run.emit({ event: "failed", address, problems });
      }
      return false;
    };
    return { run: () => work().then(() => true, stop), skip, after: [] };
  }

  #warner(declaration: Declaration) {
    return (diagnostics: readonly Diagnostic[]) => {
      for (const problem of this.#run.diagnosed(diagnostics, declaration))
        this.#run.emit({ event: "warning", problem });
    };
  }

  async #applyOther(declaration: Declaration, isDeferred: boolean): Promise<void> {
    const { planner } = this.round;
    if (declaration.kind === "later" && declaration.result) {
      this.#values.set(declaration, await this.#run.evaluator.evaluate(declaration.result, this.lookup));
    } else if (declaration.kind === "computed") {
      const warn = (problem: Problem) =>
        this.#run.emit({ event: "warning", problem: this.#run.problem(problem, declaration) });
      this.#values.set(declaration, await declaration.compute(this.#run.evaluator.contextOf(this.lookup), warn));
    } else if (isDeferred && (declaration.kind === "data" || declaration.kind === "ephemeral")) {
      const context = { run: this.#run, connections: planner.connections, warn: this.#warner(declaration) };
      const resourceType = await planner.resourceTypeOf(declaration);
      this.#values.set(
        declaration,
        (await this.#run.limit(() => readSource(context, declaration, resourceType, this.lookup))).value,
      );
    }
  }

  async #applyResource(approved: ResourceStep, isAffected: boolean): Promise<void> {
    const step = await this.#revise(approved, isAffected);
    const { declaration, refreshed } = step;
    const { address } = declaration;
    if (step.action === "none") {
      await this.#keep(step, approved);
      return;
    }
    const createsFirst = approved.replacement?.order === "create-first";
    if (step.action === "replace" && !createsFirst) await this.#deleteOld(approved, step);
    const updates = step.action === "update" && refreshed;
    const outlives = createsFirst && refreshed !== undefined;
    if (outlives && !updates) await this.#readReplaced(approved, refreshed);
    const former = this.#lastReads.get(approved) ?? refreshed ?? approved.refreshed;
    const written = await this.#holders.write(step, () =>
      updates ? this.#writes.update(step, refreshed) : this.#writes.create(step, former, outlives),
    );
    for (const each of dependenciesCovering(address)) this.#touched.add(each);
    this.missing.delete(address);
    for (const { changedBy } of updates ? updates.receipts : []) if (changedBy) this.undoneRivals.add(changedBy);
    for (const rival of overwrittenRivals(this.round.planner, step).keys()) this.undoneRivals.add(rival);
    if (!updates) await provisionCreated(this.#run, this.journal, step, written.record, this.lookup);
    if (!updates && approved.refreshed) for (const each of dependenciesCovering(address)) this.#renewed.add(each);
    if (written.deposed) this.#deposed.set(address, written.deposed);
    this.#publish(step, written);
    this.inPlace.set(address, step);
    this.applied.push({ address, action: updates ? "update" : approved.action === "create" ? "create" : "replace" });
    const { later } = written;
    if (!later) return;
    this.overtaken.set(address, written.record.attributes);
    const waiting = this.#task(declaration, false, async () => this.#publish(step, await later())).run();
    // A defect is thrown at `flush`.
    waiting.catch(() => undefined);
    this.#lagging.push(waiting);
  }

  #publish({ declaration, live }: ResourceStep, { record, differences }: Judged): void {
    const secrets = mergeSecrets(live.secrets, record.secrets);
    this.#values.set(declaration, expose(live.block, live.config, record.attributes, secrets));
    this.differences.set(declaration.address, differences);
  }

  async #keep(step: ResourceStep, approved: ResourceStep): Promise<void> {
    const { declaration, refreshed, differences } = step;
    const { address } = declaration;
    this.inPlace.set(address, step);
    if (step === approved || !refreshed) return;
    await this.journal.record({ op: "put", record: declaredRecord(this.#run, step, refreshed, this.journal.digest) });
    this.#values.set(declaration, exposePlanned(step));
    this.differences.set(address, differences);
    // A value that it passes on may have moved.
    for (const each of dependenciesCovering(address)) this.#touched.add(each);
    if (approved.action !== "none")
      this.#run.emit({ event: "skipped", address, reason: "its values turned out unchanged" });
  }

  /** Plans a resource again if its arguments or its object have changed. It may come to less than was approved, never more. */
  async #revise(approved: ResourceStep, isAffected: boolean): Promise<ResourceStep> {
    const { declaration, resourceType, dependencies } = approved;
    const type = blockType(approved.live.block);
    const isStale = isAffected || this.round.planner.withStaleArguments.has(declaration);
    const args = isStale || !isKnown(approved.args.config) ? await this.#argumentsNow(approved) : approved.args;
    const before = this.#oldDeletions.has(approved) ? undefined : approved.refreshed;
    const refreshed = before && (await this.#readAgain(approved, before));
    if (refreshed === before && equal(type, approved.args.config, args.config)) return approved;

    const { knowledge, options } = this.round.planner;
    const isMade = (other: ResourceStep) => other.action === "create" || this.#renewed.has(other.declaration.address);
    const step = await planResource({
      declaration,
      resourceType,
      args,
      dependencies,
      knowledge,
      prior: { stored: approved.stored, upgraded: approved.upgraded, refreshed },
      changingTypes: this.round.planner.typesOf(dependencies.filter((address) => this.#touched.has(address))),
      replace: approved.replacement?.cause === "requested" || approved.renewals?.some(isMade) === true,
      retry: options.retry === true,
      isRevision: true,
      warn: () => undefined,
    });
    const excess = excessOver(approved, step);
    if (excess === undefined) return step;
    if (refreshed === before || this.#mayBeGone(approved)) throw new Postponed(excess);
    throw new Drifted(`it has changed since it was planned, and ${excess}`);
  }

  async #argumentsNow({ declaration, live: { block }, args: approved }: ResourceStep): Promise<Arguments> {
    const args = await evaluateArguments(this.#run, declaration, block, this.lookup);
    const [planned, actual] = [withoutWriteOnly(block, approved.config), withoutWriteOnly(block, args.config)];
    if (isKnown(args.config) && fulfils(blockType(block), planned, actual)) return args;
    throw new Postponed("a value that it refers to came out other than planned");
  }

  /**
   * An update is computed from the object as it was read, and drift since then must not be taken for its effect.
   * Gives `before` itself if nothing has changed.
   */
  async #readAgain(approved: ResourceStep, before: ResourceRecord): Promise<ResourceRecord | undefined> {
    const mayBeGone = this.#mayBeGone(approved);
    if (!mayBeGone && approved.action !== "update" && approved.replacement?.certain !== false) return before;
    const read = await refreshRecord(approved.resourceType, before, this.#run.signal, approved.upgraded);
    if (read) return looseEqual(blockType(approved.live.block), read.attributes, before.attributes) ? before : read;
    // What this apply wrote in an earlier round may not show yet.
    return !mayBeGone && this.round.planner.options.spent?.has(before.address) ? before : undefined;
  }

  /**
   * If the new object gets the old one's id, a stale read-back gives the old one as it last was, with any drift since the plan.
   * This read serves only to recognise that, so the replacement goes ahead whatever comes of it.
   */
  async #readReplaced(approved: ResourceStep, old: ResourceRecord): Promise<void> {
    const id = objectId(approved.plan.attributes);
    if (id !== "" && id !== objectId(old.attributes)) return;
    const read = await readRecord(approved.resourceType, old, approved.upgraded).catch(() => null);
    if (read && !looseEqual(blockType(approved.live.block), read.attributes, old.attributes))
      this.#lastReads.set(approved, read);
  }

  /** An object can vanish with the one that it lived in. */
  #mayBeGone({ dependencies }: ResourceStep): boolean {
    return dependencies.some((address) => this.#renewed.has(address));
  }

  /** Deletes the old object of a replacement, after those that are anchored in it and had been left undecided. */
  #deleteOld(approved: ResourceStep, step: ResourceStep = approved): Promise<void> {
    const { resourceType, refreshed } = step;
    const deleteOld = async () => {
      for (const child of this.#anchored.get(approved) ?? []) await this.#deleteOld(child);
      if (!refreshed) return;
      await this.#readReplaced(approved, refreshed);
      // One that is made again under its name has to go first, whoever else holds it.
      const name = nameClaimed(resourceType.type, step.args.config);
      const keepsName = name !== undefined && name === nameHeldBy(refreshed);
      if (keepsName) await this.#holders.delete(resourceType, refreshed);
      if (keepsName || (await this.#holders.deleteUnlessHeld(resourceType, refreshed)))
        this.missing.add(refreshed.address);
    };
    const deletion = this.#oldDeletions.get(approved) ?? deleteOld();
    this.#oldDeletions.set(approved, deletion);
    return deletion;
  }
}
