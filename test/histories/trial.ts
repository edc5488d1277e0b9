import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Driver, type OpenDriver, Refusal } from "./drivers/driver.ts";
import { type Apply, type History, type Outside, PLAIN_APPLY, type Step } from "./history.ts";
import { Incidents } from "./incidents.ts";
import { isUnresolved, type Server, type ShownPlan, type Target, type Traffic, Violation } from "./model.ts";
import { Oracle } from "./oracle/oracle.ts";
import { tampered, textOf } from "./plain.ts";
import { Program } from "./program.ts";

/** Two resources that fight may each take one more apply before both are listed. */
const MAX_APPLIES_IN_A_FIGHT = 3;

export type Log = (line: string) => void;

/** Plays a history, and throws a Violation at the first broken promise. */
export async function play(target: Target, openDriver: OpenDriver, history: History, log?: Log): Promise<void> {
  const { habits, steps } = history;
  const directory = mkdtempSync(join(tmpdir(), "sp-history-"));
  let trial: Trial;
  const server = await target.open(habits, {
    before: (call) => trial.before(call),
    read: (key, freshness) => trial.read(key, freshness),
    wrote: (key, sent) => trial.wrote(key, sent),
  });
  try {
    const program = new Program(target.parts, (key) => server.nameOf(key));
    const declarations = () => program.declarations();
    const driver = await openDriver({ target, habits, provider: server.provider, directory, declarations });
    trial = new Trial(target, server, program, driver, log);
    for (const [index, step] of steps.entries()) {
      log?.(`step ${index + 1}: ${step.kind}`);
      await trial.take(step);
    }
    log?.("the last step");
    await trial.bringToRest();
  } finally {
    await server.close();
    rmSync(directory, { recursive: true, force: true });
  }
}

class Trial implements Traffic {
  readonly #oracle: Oracle;
  #incidents?: Incidents;
  /** The first one that was found inside a call, where the tool would take it for the server's error. */
  #violation?: unknown;
  /** The program and the server as they were when a plan was last quiet, unless state has changed since. */
  #atRest?: string;
  /** How many undisturbed applies in a row have left something to do. */
  #restless = 0;
  /** A run has been disturbed since the last successful apply. */
  #mayHavePendingCreates = false;

  constructor(
    private readonly target: Target,
    private readonly server: Server,
    private readonly program: Program,
    private readonly driver: Driver,
    private readonly log?: Log,
  ) {
    this.#oracle = new Oracle(program, target.timing);
  }

  async before(call: "read" | "write") {
    const mishap = await this.#incidents?.before(call);
    if (mishap) this.log?.(`  ${call}: ${mishap}`);
    return mishap;
  }

  read(key: string, freshness: "fresh" | "stale"): void {
    this.log?.(`  read ${key} (${freshness})`);
    this.#oracle.read(key, freshness);
  }

  async wrote(...[key, sent]: Parameters<Traffic["wrote"]>): Promise<void> {
    const objects = await this.server.objects();
    this.log?.(`  wrote ${key}: ${objects.filter((each) => each.key === key).map(({ values }) => textOf(values))}`);
    this.#deferring(() => this.#oracle.wrote(key, objects, sent));
  }

  async take(step: Step): Promise<void> {
    const { program } = this;
    if (step.kind !== "apply") this.#restless = 0;
    switch (step.kind) {
      case "apply":
        return this.#apply(step);
      case "drift":
      case "vanish":
        return void (await this.#tamper(step));
      case "edit":
        return program.edit(step.key, step.field, step.value);
      case "revert":
        return program.revert();
      case "declare":
      case "drop":
      case "move":
        return program[step.kind](step.key);
      case "adopt":
        return this.#adopt(step.key);
      case "accept":
        return this.#accept();
      case "refresh":
        return this.#refresh();
      case "upgrade":
        this.server.upgradeProvider?.();
        return this.driver.ageState();
    }
  }

  /** Whatever came before, plain applies put all to rights, and one more then writes nothing. */
  async bringToRest(): Promise<void> {
    for (let applies = 0; this.#atRest !== this.#situation(); applies += 1) {
      if (applies > MAX_APPLIES_IN_A_FIGHT + 2) throw new Violation("not quiet", "the stack never comes to rest");
      await this.#apply(PLAIN_APPLY);
    }
    await this.#apply(PLAIN_APPLY);
  }

  async #apply(step: Apply): Promise<void> {
    const oracle = this.#oracle;
    const incidents = new Incidents(step.incidents, (what) => this.#tamper(what));
    const mayReplace = step.approval !== "--yes, with no consent to replace";
    this.#leaveRest();
    this.#incidents = incidents;
    this.server.setConditions(step);
    const outcome = await this.#command(() =>
      this.driver.apply({
        approval: step.approval,
        interrupted: incidents.interrupted.signal,
        killed: incidents.killed.signal,
        onPlan: (plan) => this.#deferring(() => this.#judge(plan)),
        deliberate: async () => {
          await incidents.planned();
          oracle.personAsked();
          await new Promise((resolve) => setTimeout(resolve, this.target.timing.promptMs));
        },
        onWarning: (key, message) => oracle.writes.warned(key, message),
        onApproved: (plan) => {
          if (oracle.writes.approved) this.log?.(`  another round: ${JSON.stringify(plan)}`);
          oracle.writes.approved = { plan, mayReplace };
          incidents.approved();
        },
      }),
    );
    this.#incidents = undefined;
    this.server.setConditions({});
    const { hasAccident, hasDrift } = incidents;
    this.#mayHavePendingCreates =
      hasAccident || (this.#mayHavePendingCreates && outcome instanceof Refusal) || hasDrift;
    const isCalm = !hasAccident && !hasDrift;
    const { written, hasSideEffects } = oracle.writes;
    if (written.size > 0) this.#atRest = undefined;
    if (outcome instanceof Refusal) {
      oracle.endCommand(hasAccident ? "cut" : "other");
      const needsConsent = !mayReplace && outcome.message.includes("--allow-replace");
      if (isCalm && !needsConsent) await this.#recover(outcome);
      return void (await this.#plan());
    }
    oracle.endCommand(hasAccident ? "cut" : isCalm && step.lag !== "long" ? "stored" : "other");
    oracle.rivalsDropped();
    this.program.applied();
    if (isCalm && step.lag !== "long") {
      oracle.plans.checkAlarms(outcome);
      oracle.writes.checkWarnings();
    }
    const next = await this.#plan();
    if (next?.waiting.length === 0 && this.#pendingIn(next).length === 0) this.#atRest = this.#situation();
    else if (next && isCalm) this.#checkRestless(next, written, hasSideEffects, step.lag === "long");
  }

  #checkRestless(plan: ShownPlan, written: ReadonlySet<string>, hasSideEffects: boolean, wasUnread: boolean): void {
    const { world } = this.#oracle;
    const fights = (key: string) =>
      world.opponentsOf(key).some((other) => written.has(other) || this.program.has(other));
    // What first shows after the run, and is no spelling of what was written, cannot be told from drift.
    const arrivedOtherwise = (key: string) => wasUnread && written.has(key) && world.differsInMeaning(key);
    const hasExcuse = (key: string): boolean =>
      fights(key) || arrivedOtherwise(key) || this.program.dependenciesOf(key).some(hasExcuse);
    const pending = this.#pendingIn(plan);
    this.#restless += 1;
    const isExcused = hasSideEffects || pending.every(({ key }) => hasExcuse(key));
    if (isExcused && this.#restless < MAX_APPLIES_IN_A_FIGHT) return;
    const applies = this.#restless === 1 ? "a successful apply" : `${this.#restless} successful applies`;
    throw new Violation("not quiet", `after ${applies}, the plan is ${JSON.stringify(pending)}`);
  }

  #pendingIn({ changes, differences }: ShownPlan): ShownPlan["changes"] {
    if (!this.driver.replansOpenDifferences) return changes;
    const fights = (key: string) =>
      this.program.has(key) && this.#oracle.world.opponentsOf(key).some((other) => this.program.has(other));
    return changes.filter(
      ({ key }) => !fights(key) && !differences.some((each) => each.key === key && isUnresolved(each)),
    );
  }

  /** Undefined when a create that was cut short stood in its way. */
  async #plan(): Promise<ShownPlan | undefined> {
    const plan = await this.#command(() => this.driver.plan());
    if (plan instanceof Refusal) return void (await this.#recover(plan));
    this.#judge(plan);
    return plan;
  }

  #judge(plan: ShownPlan): void {
    this.log?.(`  plan: ${JSON.stringify(plan)}`);
    this.#oracle.plans.judge(plan);
    if (this.#atRest === this.#situation() && this.#pendingIn(plan).length > 0)
      throw new Violation(
        "not quiet",
        `nothing has changed since a quiet plan, but now it is ${JSON.stringify(plan.changes)}`,
      );
  }

  /**
   * There are three excuses for failing with no cause: a create of unknown outcome, a write into an object that is
   * listed as gone, and an object that was deleted before any read had found it. The user then clears up by hand.
   * A patch into a list that only seemed unreadable may also fail, once.
   */
  async #recover(refusal: Refusal): Promise<void> {
    const { world } = this.#oracle;
    const emptied = refusal.message.includes("an index that does not exist") ? world.withListEmptiedUnread() : [];
    const unpatched = emptied.map((object) => world.recordOf(object)).find(({ hasFailedPatch }) => !hasFailedPatch);
    if (unpatched) {
      unpatched.hasFailedPatch = true;
      return;
    }
    const lost = [
      ...(refusal.message.includes("does not exist") ? world.explainedLosses : []),
      ...(refusal.message.includes("no read has found it yet") ? world.unreadLosses : []),
    ];
    if ((await this.driver.forget(lost.filter((key) => world.lacks(key)))).length > 0) return;
    const keys = this.#mayHavePendingCreates ? await this.driver.forgetPendingCreates() : [];
    if (keys.length === 0) throw new Violation("failed command", refusal.message);
    this.log?.(`  the user forgets the pending create of ${keys}`);
    for (const object of keys.flatMap((key) => world.current(key) ?? [])) {
      if (world.recordOf(object).isDoubtful) await this.server.remove(object);
    }
    this.#oracle.drifted(await this.server.objects());
  }

  async #refresh(): Promise<void> {
    this.#leaveRest();
    const outcome = await this.#command(() => this.driver.refresh());
    if (outcome instanceof Refusal) return this.#recover(outcome);
    this.#oracle.endCommand("stored");
    // A refresh drops what it finds gone, so a loss that was listed is planned from then on.
    if (this.#oracle.world.explainedLosses.size > 0) this.#atRest = undefined;
    await this.#plan();
  }

  async #accept(): Promise<void> {
    const open = (await this.#plan())?.differences.filter(isUnresolved) ?? [];
    if (open.length === 0) return;
    const outcome = await this.#command(() => this.driver.accept(open));
    if (outcome instanceof Refusal) return this.#recover(outcome);
    this.#oracle.plans.accepted(open);
    await this.#plan();
  }

  async #adopt(key: string): Promise<void> {
    if (!this.program.isNew(key) || this.program.partOf(key).rivalOf) return;
    this.program.adopt(key, await this.server.create(key));
    this.#oracle.drifted(await this.server.objects());
  }

  async #tamper(what: Outside): Promise<boolean> {
    const object = this.#oracle.world.current(what.key);
    if (!object) return false;
    if (what.kind === "vanish") {
      await this.server.remove(object);
      this.program.stopAdopting(what.key);
    } else {
      const held = object.values[what.field] ?? null;
      const value = tampered(held, what.how);
      if (textOf(value) === textOf(held)) return false;
      await this.server.set(object, what.field, value);
    }
    this.log?.(`  someone else: ${JSON.stringify(what)}`);
    if (what.kind === "drift" && this.#incidents?.hasPlan && !this.driver.rechecksApproval)
      this.#oracle.writes.mayOverwrite.add(`${what.key} ${what.field}`);
    this.#oracle.drifted(await this.server.objects());
    return true;
  }

  async #command<T>(run: () => Promise<T>): Promise<T | Refusal> {
    this.#oracle.beginCommand();
    const outcome = await run().catch((error: unknown) => {
      if (error instanceof Refusal) return error;
      throw this.#violation ?? new Violation("failed command", error instanceof Error ? `${error.stack}` : `${error}`);
    });
    if (this.#violation) throw this.#violation;
    if (outcome instanceof Refusal) this.log?.(`  refused: ${outcome.message}`);
    return outcome;
  }

  #deferring(check: () => void): void {
    try {
      check();
    } catch (error) {
      this.#violation ??= error;
    }
  }

  /** A command that writes state in another situation ends the claim that the old one is quiet. */
  #leaveRest(): void {
    if (this.#atRest !== this.#situation()) this.#atRest = undefined;
  }

  #situation(): string {
    const objects = this.#oracle.world.objects.map(({ id, values }) => `${id} ${textOf(values)}`);
    return JSON.stringify([this.program.declarations(), objects]);
  }
}
