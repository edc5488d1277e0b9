import type { Knowledge } from "../../converge/index.ts";
import { reasonToWait } from "../../knowledge/conventions/errors.ts";
import type { ComputedDeclaration } from "../../program/computed.ts";
import type {
  Declaration,
  LaterDeclaration,
  ObjectDeclaration,
  ProviderDeclaration,
} from "../../program/declarations.ts";
import { isObjectDeclaration } from "../../program/declarations.ts";
import { type Evaluated, type Lookup, NOT_KNOWN } from "../../program/evaluate.ts";
import { inputsOf, matches, resultsOf } from "../../program/needs.ts";
import { type Provider, ProviderError } from "../../providers/provider.ts";
import type { State } from "../../state/model.ts";
import { extended } from "../../values/extended.ts";
import { type Problem, StillpointError } from "../../values/problem.ts";
import { isKnown } from "../../values/value.ts";
import { evaluateArguments, expose } from "../resource/arguments.ts";
import { exposePlanned } from "../resource/plan.ts";
import { findPrior, storedRecordOf } from "../resource/prior.ts";
import type { ResourceType } from "../resource/records.ts";
import { isKnownGone } from "../resource/records.ts";
import { type Settings, settingsOf } from "../resource/settings.ts";
import { readSource } from "../resource/sources.ts";
import type { Prior } from "../resource/steps.ts";
import { MustWait, makesNewObject, type ResourceStep, writes } from "../resource/steps.ts";
import { Connections } from "../run/connections.ts";
import type { PlanOptions } from "../run/model.ts";
import { Interrupted, type Run } from "../run/run.ts";
import { withWarnings } from "../run/with-warnings.ts";
import { planComputed } from "./expansions.ts";
import { ProviderWarnings } from "./provider-warnings.ts";
import { planWithTriggers } from "./triggers.ts";
import { WholeScopes } from "./whole-scopes.ts";

export interface PlannerOptions extends PlanOptions {
  /** Resources stand for what state holds, and none is planned: for destroy and refresh. */
  readonly fromState?: boolean;
  /** With `fromState`: called for a resource before anything that refers to it is worked out. */
  readonly beforeUse?: (planner: Planner, resource: ObjectDeclaration) => Promise<void>;
  /** Resources written in an earlier round, to which `replace` and `retry` no longer apply. */
  readonly spent?: ReadonlySet<string>;
  /** The resources whose objects the round before has deleted, under another record. */
  readonly toRemake?: readonly string[];
}

export interface Ready {
  readonly status: "ready";
  /** What references to it give. */
  readonly value: Evaluated;
  /** The resources that it stands on, through anything that is not a resource. */
  readonly dependencies: readonly string[];
  readonly step?: ResourceStep;
  readonly provider?: Provider;
  readonly settings?: Settings;
  /** A data source or ephemeral value that is read during apply. */
  readonly deferred?: boolean;
}

export type Outcome =
  | Ready
  | {
      readonly status: "waiting";
      readonly reason: string;
      readonly isBlocked?: boolean;
      readonly otherwise?: readonly Problem[];
    }
  | { readonly status: "excluded" | "failed" };

/** An object in state, which the program may no longer declare. */
type StoredType = Pick<ObjectDeclaration, "address" | "provider" | "kind" | "type">;

/** Works out each declaration on demand, after what it needs, once in a round. */
export class Planner {
  readonly connections: Connections;
  readonly outcomes = new Map<Declaration, Outcome>();
  readonly problems: Problem[] = [];
  readonly warnings: Problem[] = [];
  readonly providerWarnings: ProviderWarnings;
  /** The resources whose arguments hold an ephemeral value that has been opened again since they were planned. */
  readonly withStaleArguments = new Set<Declaration>();
  readonly scopes = new WholeScopes((address) => this.stepAt(address));
  readonly #demanded = new Map<Declaration, Promise<Outcome>>();
  #resourcesDemanded = 0;
  #resourcesPlanned = 0;

  constructor(
    readonly run: Run,
    readonly state: State,
    readonly knowledge: Required<Knowledge>,
    readonly options: PlannerOptions,
  ) {
    this.connections = new Connections(run);
    this.providerWarnings = new ProviderWarnings(run);
    // What is only read or deleted has no arguments to evaluate, yet its provider's errors may quote it.
    for (const { attributes, secrets } of state.resources.values()) run.evaluator.seenSecrets.add(attributes, secrets);
    run.readData = (declaration) => this.#readAwaited(declaration);
  }

  readonly lookup: Lookup = (target) => this.ready(target)?.value ?? NOT_KNOWN;

  ready(declaration: Declaration): Ready | undefined {
    const outcome = this.outcomes.get(declaration);
    return outcome?.status === "ready" ? outcome : undefined;
  }

  stepAt(address: string): ResourceStep | undefined {
    const declaration = this.run.program.find(address);
    return declaration && this.ready(declaration)?.step;
  }

  typesOf(addresses: readonly string[]): string[] {
    return this.scopes.sample(addresses).flatMap((address) => this.stepAt(address)?.declaration.type ?? []);
  }

  demand(declaration: Declaration): Promise<Outcome> {
    const outcome = this.#demanded.get(declaration) ?? this.#settle(declaration);
    this.#demanded.set(declaration, outcome);
    return outcome;
  }

  demandAgain(declarations: readonly Declaration[]): Promise<Outcome[]> {
    for (const declaration of declarations) this.#demanded.delete(declaration);
    return Promise.all(declarations.map((declaration) => this.demand(declaration)));
  }

  /** Waits for all the work that has begun, so that none is cut off when providers close. */
  async idle(): Promise<void> {
    for (const outcome of this.#demanded.values()) await outcome.catch(() => undefined);
  }

  async resourceTypeOf(declaration: ObjectDeclaration | StoredType): Promise<ResourceType> {
    const configured = () => {
      const provider = this.ready(declaration.provider)?.provider;
      if (!provider) throw new StillpointError(`${declaration.provider.address} is not configured.`);
      return provider;
    };
    const about = "site" in declaration ? declaration : declaration.address;
    const provider = withWarnings(configured, this.providerWarnings.about(about));
    const opened = await this.run.packages.open(declaration.provider);
    const ref = extended(opened.ref, { settings: this.ready(declaration.provider)?.settings?.digests });
    return { provider, ref, type: declaration.type, schema: await this.run.packages.schemaOf(declaration) };
  }

  /** What references to a resource give, going by state alone. */
  async storedValueOf(declaration: ObjectDeclaration): Promise<Evaluated> {
    const record = storedRecordOf(this.run, this.state, declaration);
    const { block } = await this.run.packages.schemaOf(declaration);
    return record ? expose(block, record.config, record.attributes, record.secrets) : NOT_KNOWN;
  }

  async #settle(declaration: Declaration): Promise<Outcome> {
    const isResource = declaration.kind === "resource";
    if (isResource) this.#resourcesDemanded += 1;
    // Yielding keeps a long chain of dependencies off the call stack.
    await undefined;
    const outcome = await this.#workOut(declaration).catch((error: unknown) => this.#outcomeOf(error, declaration));
    this.outcomes.set(declaration, outcome);
    if (isResource)
      this.run.emit({ event: "planning", done: ++this.#resourcesPlanned, total: this.#resourcesDemanded });
    return outcome;
  }

  #outcomeOf(error: unknown, declaration: Declaration): Outcome {
    if (error instanceof MustWait) return { status: "waiting", reason: error.reason, isBlocked: error.isBlocked };
    const problems = error instanceof Interrupted ? [] : this.run.problemsOf(error, declaration);
    const cure = error instanceof ProviderError && reasonToWait(error.message);
    if (cure) return { status: "waiting", reason: cure, otherwise: problems };
    this.problems.push(...problems);
    return { status: "failed" };
  }

  async #workOut(declaration: Declaration): Promise<Outcome> {
    const { fromState, excludes = [] } = this.options;
    if (fromState && declaration.kind === "resource") return this.#fromState(declaration);
    if (!fromState && excludes.some((selector) => matches(selector, declaration))) return { status: "excluded" };
    if (declaration.kind !== "later") this.run.program.params.requireSecretsOf(declaration);
    const inputs = inputsOf(this.run.program, declaration);
    const hindrance = await this.#hindranceAmong(inputs);
    if (hindrance) return hindrance;
    if (declaration.kind === "later") return this.#later(declaration, inputs);
    if (declaration.kind === "computed") return this.#computed(declaration, inputs);
    const dependencies = this.#resourcesBehind(inputs);
    if (declaration.kind === "provider") return this.#provider(declaration, dependencies);
    const plan = declaration.kind === "resource" ? this.#resource : this.#source;
    return this.run.limit(() => plan.call(this, declaration, dependencies));
  }

  async #hindranceAmong(needs: readonly Declaration[]): Promise<Outcome | undefined> {
    const outcomes = await Promise.all(needs.map((need) => this.demand(need)));
    const stopped = outcomes.find(({ status }) => status === "failed" || status === "excluded");
    if (stopped) return stopped;
    const index = outcomes.findIndex(({ status }) => status === "waiting");
    const [need, outcome] = [needs[index], outcomes[index]];
    if (!need || outcome?.status !== "waiting") return undefined;
    const passesOn = !isObjectDeclaration(need);
    return { status: "waiting", reason: passesOn ? outcome.reason : `it needs ${need.address}, which is waiting` };
  }

  #resourcesBehind(needs: readonly Declaration[]): string[] {
    return [
      ...new Set(
        needs.flatMap((need) => (need.kind === "resource" ? need.address : (this.ready(need)?.dependencies ?? []))),
      ),
    ];
  }

  #among(addresses: readonly string[], test: (step: ResourceStep) => boolean): string[] {
    return this.scopes.sample(addresses).filter((address) => {
      const step = this.stepAt(address);
      return step !== undefined && test(step);
    });
  }

  async #provider(declaration: ProviderDeclaration, dependencies: readonly string[]): Promise<Outcome> {
    const { schemas } = await this.run.packages.open(declaration);
    const args = await evaluateArguments(this.run, declaration, schemas.config, this.lookup);
    const { config } = args;
    const unmade = this.#among(dependencies, makesNewObject);
    if (unmade.length > 0 || !isKnown(config)) {
      const causes = unmade.length > 0 ? unmade : dependencies;
      throw new MustWait(`${declaration.address} needs ${causes.join(", ") || "settings that are not known yet"}`);
    }
    const provider = await this.connections.start(declaration);
    await withWarnings(() => provider, this.providerWarnings.about(declaration)).configure(config);
    const context = { env: this.run.workspace.env, digest: this.knowledge.digest };
    const settings = settingsOf(declaration, schemas.config, args, context);
    return { status: "ready", value: NOT_KNOWN, dependencies, provider, settings };
  }

  async #later(later: LaterDeclaration, inputs: readonly Declaration[]): Promise<Outcome> {
    const { program, evaluator, checker } = this.run;
    const input = await evaluator.evaluate(later.args, this.lookup);
    if (!later.result) {
      if (!isKnown(input.value))
        throw new MustWait(`s.later needs a value of ${this.#resourcesBehind(inputs).join(", ")}`);
      program.expose(input);
      await checker.checkAfter(program.runLater(later, input.value), [later]);
    }
    const results = resultsOf(later);
    const ephemeral = results.find(({ kind }) => kind === "ephemeral");
    if (ephemeral) throw new StillpointError(`${ephemeral.address} is ephemeral, so s.later cannot return it.`);
    const hindrance = await this.#hindranceAmong(results);
    if (hindrance || !later.result) return hindrance ?? { status: "failed" };
    const value = await evaluator.evaluate(later.result, this.lookup);
    return { status: "ready", value, dependencies: this.#resourcesBehind([...inputs, ...results]) };
  }

  async #computed(declaration: ComputedDeclaration, inputs: readonly Declaration[]): Promise<Outcome> {
    const results = resultsOf(declaration);
    const hindrance = await this.#hindranceAmong(results);
    if (hindrance) return hindrance;
    const behind = this.#resourcesBehind([...inputs, ...results]);
    const dependencies = declaration.wholeScope ? this.scopes.collapse(declaration.wholeScope, behind) : behind;
    return { status: "ready", value: await planComputed(this, declaration, dependencies), dependencies };
  }

  async #source(declaration: ObjectDeclaration, dependencies: readonly string[]): Promise<Outcome> {
    // What it reads may be about to change. An ephemeral value needs only that its resources exist.
    const awaited = declaration.readsAfter ? this.#resourcesBehind(declaration.readsAfter()) : dependencies;
    const isEarly = this.#among(awaited, declaration.kind === "data" ? writes : makesNewObject).length > 0;
    const context = { run: this.run, connections: this.connections, warn: this.providerWarnings.about(declaration) };
    return {
      status: "ready",
      dependencies,
      ...(await readSource(context, declaration, await this.resourceTypeOf(declaration), this.lookup, isEarly)),
    };
  }

  async #resource(declaration: ObjectDeclaration, dependencies: readonly string[]): Promise<Outcome> {
    const { run, state, knowledge, lookup } = this;
    const { replace = [], retry = false }: PlanOptions = this.options.spent?.has(declaration.address)
      ? {}
      : this.options;
    const resourceType = await this.resourceTypeOf(declaration);
    const args = await evaluateArguments(run, declaration, resourceType.schema.block, lookup);
    const prior = this.#trustingOwnWrite(await findPrior(run, state, declaration, resourceType, lookup));
    if (prior.refreshed) run.evaluator.seenSecrets.add(prior.refreshed.attributes, prior.refreshed.secrets);
    const step = await planWithTriggers(this, {
      declaration,
      resourceType,
      args,
      prior,
      dependencies,
      retry,
      knowledge,
      changingTypes: this.typesOf(this.#among(dependencies, writes)),
      replace: replace.includes(declaration.address),
      warn: this.providerWarnings.about(declaration),
    });
    return { status: "ready", value: exposePlanned(step), dependencies, step };
  }

  /** What an earlier round wrote is not made again because a read, which may be stale, does not find it. */
  #trustingOwnWrite(prior: Prior): Prior {
    const { upgraded, refreshed } = prior;
    if (refreshed || !upgraded || !this.options.spent?.has(upgraded.address) || isKnownGone(upgraded)) return prior;
    if (this.options.toRemake?.includes(upgraded.address)) return prior;
    const message = "This apply wrote it, and now does not find it. If it stays missing, the next plan creates it.";
    this.warnings.push({ address: upgraded.address, message });
    return { ...prior, refreshed: extended(upgraded, { owed: undefined }) };
  }

  async #fromState(declaration: ObjectDeclaration): Promise<Outcome> {
    await this.options.beforeUse?.(this, declaration);
    const record = storedRecordOf(this.run, this.state, declaration);
    return { status: "ready", value: await this.storedValueOf(declaration), dependencies: record?.dependencies ?? [] };
  }

  async #readAwaited(declaration: ObjectDeclaration): Promise<Evaluated> {
    await this.run.checker.checkAfter(Promise.resolve(), [declaration]);
    const outcome = await this.run.whileAwaited(this.demand(declaration));
    if (outcome.status === "ready" && !outcome.deferred) return outcome.value;
    if (outcome.status === "failed")
      throw this.problems.length > 0 ? new StillpointError(this.problems) : new Interrupted();
    const message =
      outcome.status === "excluded"
        ? "It is awaited, so neither it nor what it needs can be excluded."
        : "It is awaited, but cannot be read until other resources are applied. Use it as a reference, or pass it to s.later(…).";
    throw new StillpointError(this.run.program.problemAt(declaration, message));
  }
}
