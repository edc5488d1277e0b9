import { setImmediate } from "node:timers/promises";
import type { Output } from "../state/model.ts";
import { type Location, type Problem, StillpointError, suggestion } from "../values/problem.ts";
import { isObject, mapRecord, UNKNOWN, type Value } from "../values/value.ts";
import { activate, asEngine, currentActivation, outsideAnyProgram } from "./activation.ts";
import type { OutputSource, Stack } from "./api.ts";
import { capture, toPlain } from "./capture.ts";
import type { DeletionRule, EngineServices } from "./computed.ts";
import type { Declaration, LaterDeclaration, ObjectDeclaration } from "./declarations.ts";
import { EnvironmentSecrets } from "./environment-secrets.ts";
import { type Expression, literalTextsIn } from "./expression.ts";
import type { LoadedModules } from "./load.ts";
import { MissingOutputs, type OtherOutput } from "./missing-outputs.ts";
import type { ModuleCallRecord } from "./modules.ts";
import type { ParamSources } from "./params.ts";
import { Placeholders } from "./placeholders.ts";
import { ProgramParams } from "./program-params.ts";
import { rootScope } from "./scope.ts";
import { messageOfThrown, SecretTexts, SHORTEST_READ_BACK } from "./secret-texts.ts";
import { Selectors } from "./selectors.ts";
import { captureSite, locate, Mistake, type Site, type SourceMapper } from "./site.ts";
import { droppedParamWarnings, lostAtTopLevel, objectsInText, unreadParamWarnings } from "./slips.ts";
import { type ProcessWatch, Supervisor } from "./supervisor.ts";

/** What a running program can ask of the outside. */
export interface ProgramHost extends ParamSources {
  readonly stackName: string;
  readonly directory: string;
  readonly sourceMapper?: SourceMapper;
  readonly services?: EngineServices;
  readonly modules?: LoadedModules;
  readonly processWatch?: ProcessWatch;
  readonly signal?: AbortSignal;
  readData(declaration: ObjectDeclaration): Promise<Output>;
  outputsOf(source: OutputSource): Promise<Readonly<Record<string, OtherOutput>>>;
}

interface Culprit {
  readonly address?: string;
  readonly site: Site;
}

/** One run of a stack's function, and all that it has declared. */
export class Program {
  /** In the order of declaration. It grows as each `later` runs. */
  readonly declarations: Declaration[] = [];
  readonly selectors = new Selectors(this.declarations);
  /** Mistakes are collected, so that all can be shown at once. */
  readonly problems: Problem[] = [];
  outputs: Readonly<Record<string, Expression>> = {};
  /** When false, a secret parameter is not read, and stands as an unknown. */
  needsSecrets = true;
  /** Secrets that the program was given as plain values. Whatever text holds one is secret too. */
  readonly exposedSecrets = new SecretTexts();
  /** The secret parameters, which a data source may read back. */
  readonly givenSecrets = new SecretTexts(SHORTEST_READ_BACK);
  /** Every secret so far, to keep out of messages and logs. */
  readonly seenSecrets: SecretTexts;
  readonly supervisor: Supervisor;
  readonly params = new ProgramParams(this);
  /** Whether a round's writes have begun. Only then may a module read the clock. */
  isApplying = false;
  /** Found while declaring, and shown with every plan. */
  readonly warnings: Problem[] = [];
  readonly moduleCalls: ModuleCallRecord[] = [];
  /** One for each tree of modules. */
  readonly deletionRules: ((address: string) => DeletionRule | undefined)[] = [];

  readonly #byAddress = new Map<string, Declaration>();
  readonly #placeholders = new Placeholders(outsideAnyProgram.placeholders);
  readonly #reads: Promise<unknown>[] = [];
  readonly #unanswered = new Map<Promise<unknown>, Site>();
  /** By call stack, which all that a loop declares has in common. */
  readonly #locations = new Map<string | undefined, Location | undefined>();
  readonly #missingOutputs = new MissingOutputs();
  readonly #deferred: (() => Promise<void>)[] = [];
  #functionsRunning = 0;
  #isClosed = false;

  constructor(readonly host: ProgramHost) {
    this.seenSecrets = host.modules?.secrets ?? new SecretTexts();
    this.supervisor = new Supervisor(host.signal, host.modules?.work);
    const environment = new EnvironmentSecrets(host.env);
    host.processWatch?.attach({
      fail: (error) => this.supervisor.fail(...this.problemsOf(error, {})),
      redact: (text) => environment.redact(this.seenSecrets.redact(text), this.params.plain),
    });
  }

  /** Ends the watch on the program's code. */
  close(): void {
    this.#isClosed = true;
    this.supervisor.close();
    this.host.processWatch?.detach();
  }

  async run(stack: Stack): Promise<void> {
    const result = await this.#execute(async () => {
      const outputs = await stack.declare(rootScope(this));
      for (const site of this.#unanswered.values()) this.supervisor.noteUnawaited(site);
      // After `forEach(async …)`, what is declared once a read returns would otherwise be planned for deletion.
      while (this.#reads.length > 0) {
        await Promise.allSettled(this.#reads.splice(0));
        await setImmediate();
      }
      return outputs;
    });
    if (result.kind === "object") this.outputs = result.fields;
    else if (result.kind === "literal" && (result.value === null || isObject(result.value))) {
      this.outputs = mapRecord(result.value ?? {}, (value): Expression => ({ kind: "literal", value }));
    } else
      this.problems.push({
        message: "A stack returns its outputs as an object, such as { url: site.url }, or nothing.",
      });
    await this.#runDeferred();
    this.#checkComplete();
  }

  async runLater(later: LaterDeclaration, input: Value): Promise<void> {
    later.result = await this.#execute(() => later.declare(toPlain(input) as never), later);
    await this.#runDeferred();
    this.#checkComplete();
  }

  /** Runs a task when the function that is running has returned, and so has declared all its providers. */
  defer(task: () => Promise<void>): void {
    this.#deferred.push(task);
  }

  find(address: string): Declaration | undefined {
    return this.#byAddress.get(address);
  }

  add(declaration: Declaration): void {
    if (this.#functionsRunning > 0) {
      this.attempt(declaration, () => this.refuseMissingOutputs({ kind: "literal", value: declaration.address }));
      this.insert(declaration);
      return;
    }
    const message =
      "This is declared after the stack's function has returned. Await the call that leads here, or use s.later(…) in place of derive(…).";
    if (this.#isClosed || currentActivation().isDerive) throw new Mistake(message);
    // If it were thrown, nothing would be there to catch it, or the program might swallow it.
    if (!this.supervisor.signal.aborted) this.supervisor.fail(this.problemAt(declaration, message));
  }

  /** Like `add`, for a module, which declares while it is being planned. */
  insert(declaration: Declaration): void {
    const { address, site, within } = declaration;
    const first = this.find(address);
    if (first) {
      const at = this.locate(first.site);
      const advice = declaration.kind === "provider" ? "Give one an alias" : "Give one another name or scope";
      this.report({ address, site }, `It is declared twice${at ? `, first at line ${at.line}` : ""}. ${advice}.`);
      return;
    }
    this.#byAddress.set(address, declaration);
    this.declarations.push(declaration);
    within?.children.push(declaration);
  }

  deletionRuleAt(address: string): DeletionRule | undefined {
    return this.deletionRules.map((ruleAt) => ruleAt(address)).find(Boolean);
  }

  locate(site: Site): Location | undefined {
    if (site.location) return site.location;
    const { stack } = site;
    if (!this.#locations.has(stack)) this.#locations.set(stack, locate(site, this.host.sourceMapper));
    return this.#locations.get(stack);
  }

  problemAt({ address, site }: Culprit, message: string, detail?: string): Problem {
    return {
      message,
      detail,
      address: address?.startsWith("later #") ? undefined : address,
      location: this.locate(site),
    };
  }

  report(culprit: Culprit, message: string): void {
    this.problems.push(this.problemAt(culprit, message));
  }

  /** Notes a mistake and goes on. */
  attempt<T>(culprit: Culprit, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      this.report({ ...culprit, site: error.site ?? culprit.site }, error.message);
      return undefined;
    }
  }

  /** After a mistake it gives an unknown, which draws no further complaints. */
  capture(culprit: Culprit, given: unknown): Expression {
    const expression = this.attempt(culprit, () => capture(given, this.#placeholders));
    if (expression) this.#missingOutputs.noteUse(given);
    for (const slip of expression ? objectsInText(expression) : []) this.warnings.push(this.problemAt(culprit, slip));
    if (expression) this.attempt(culprit, () => this.refuseMissingOutputs(expression));
    return expression ?? { kind: "literal", value: UNKNOWN };
  }

  refuseMissingOutputs(expression: Expression): void {
    const miss = this.#missingOutputs.behind(() => literalTextsIn(expression));
    if (miss && !this.host.isDestroying)
      throw new Mistake(`${miss.message} It would be sent as "undefined".`, miss.site);
  }

  /** Gives a value to the program's own code, which may copy or log its secrets. */
  expose({ value, secrets }: Output): unknown {
    this.exposedSecrets.add(value, secrets);
    this.seenSecrets.add(value, secrets);
    return toPlain(value);
  }

  async read(declaration: ObjectDeclaration): Promise<unknown> {
    return this.expose(await this.#tracked(declaration.site, () => this.host.readData(declaration)));
  }

  async outputsOf(source: OutputSource, site: Site): Promise<unknown> {
    try {
      const found = await this.#tracked(site, () => this.host.outputsOf(source));
      const outputs = mapRecord(found, (output) => this.expose(output));
      this.#missingOutputs.watch(outputs, "terraform" in source ? "The Terraform state" : "The other stack");
      for (const [name, { locked }] of Object.entries(found)) {
        if (!locked) continue;
        const get = () => {
          throw new StillpointError(locked);
        };
        Object.defineProperty(outputs, name, { get });
      }
      return outputs;
    } catch (error) {
      throw new StillpointError(this.problemsOf(error, site));
    }
  }

  /** Whatever the user's code threw, as problems at the user's own line. */
  problemsOf(error: unknown, fallback: Site): Problem[] {
    const thrownAt = error instanceof Mistake && error.site ? error.site : error;
    const location = (thrownAt instanceof Object && this.locate(thrownAt)) || this.locate(fallback);
    if (error instanceof StillpointError)
      return error.problems.map((problem) => ({ ...problem, location: problem.location ?? location }));
    return [{ message: messageOfThrown(error), location }];
  }

  async #runDeferred(): Promise<void> {
    for (const task of this.#deferred.splice(0)) await task();
  }

  #tracked<T>(site: Site, start: () => Promise<T>): Promise<T> {
    const read = asEngine(start);
    this.#reads.push(read);
    this.#unanswered.set(read, site);
    return read.finally(() => this.#unanswered.delete(read));
  }

  async #execute(declare: () => unknown, later?: LaterDeclaration): Promise<Expression> {
    const site = later?.site ?? captureSite();
    this.#functionsRunning += 1;
    try {
      const activation = { placeholders: this.#placeholders, secrets: this.seenSecrets, later };
      const result = await this.supervisor.run(
        (work) => activate({ ...activation, work }, async () => this.capture({ site }, await declare())),
        () => this.#functionsRunning--,
      );
      this.host.processWatch?.check();
      return result ?? { kind: "literal", value: null };
    } catch (error) {
      this.problems.push(...this.problemsOf(error, site));
      // `btoa` refuses a placeholder before it can be found in an argument.
      const lost = this.#placeholders.takeLost();
      if (error instanceof Error && error.name === "InvalidCharacterError") this.#reportAll(lost.slice(-1));
      throw new StillpointError(this.problems);
    }
  }

  #checkComplete(): void {
    if (this.#functionsRunning > 0 || this.supervisor.signal.aborted) return;
    // This cannot wait for a `later`: the lost text may be a hash that is about to be sent.
    this.#reportAll(this.#placeholders.takeLost());
    const hasMoreToRun = this.declarations.some((each) => each.kind === "later" && !each.result);
    const read = [...this.params.asked];
    const lost = lostAtTopLevel(this, hasMoreToRun);
    (this.host.isDestroying ? this.warnings : this.problems).push(...lost.errors);
    this.warnings.push(...lost.warnings, ...unreadParamWarnings(this, read, hasMoreToRun), ...this.#looseEnds());
    this.warnings.push(...droppedParamWarnings(this));
    if (hasMoreToRun) return;
    for (const name of Object.keys(this.host.params).filter((given) => !read.includes(given))) {
      this.problems.push({ message: `The program has no parameter "${name}".${suggestion(name, read)}` });
    }
  }

  #looseEnds(): Problem[] {
    const misses = this.#missingOutputs.misses.filter(({ isSuspect }) => isSuspect);
    const advice = 'If it is optional, test for it first with `"name" in outputs`.';
    const { unfinished } = this.supervisor;
    return [
      ...misses.map((miss) => this.problemAt(miss, miss.message, advice)),
      ...(unfinished
        ? [
            this.problemAt(
              unfinished,
              "The program has returned, but work that it started is still running.",
              "Await it, end it, or call its unref(). Nothing is deleted until it is over.",
            ),
          ]
        : []),
    ];
  }

  #reportAll(mistakes: readonly Mistake[]): void {
    for (const { message, site = {} } of mistakes) this.report({ site }, message);
  }
}
