import pLimit from "p-limit";
import type { Difference } from "../../converge/index.ts";
import type { Declaration, ObjectDeclaration } from "../../program/declarations.ts";
import { type Evaluated, Evaluator } from "../../program/evaluate.ts";
import type { LoadedProgram } from "../../program/load.ts";
import { DestroyedStack } from "../../program/missing-outputs.ts";
import { Program } from "../../program/program.ts";
import {
  type Diagnostic,
  isError,
  type PluginCatalog,
  ProviderCrash,
  ProviderError,
} from "../../providers/provider.ts";
import type { State } from "../../state/model.ts";
import { childAt, formatPath } from "../../values/path.ts";
import { distinctProblems, type Problem, StillpointError } from "../../values/problem.ts";
import { Checker } from "./check.ts";
import type { EngineEvent, PlanOptions, ResourceDifference, RunOptions } from "./model.ts";
import { Packages } from "./packages.ts";
import { Services } from "./services.ts";
import type { Workspace } from "./workspace.ts";

const DEFAULT_PARALLELISM = 10;

/** Thrown in place of work that had not begun when the run was interrupted. */
export class Interrupted extends StillpointError {
  constructor() {
    super("Interrupted.");
  }
}

/** What lasts for a whole command, across its rounds. */
export class Run {
  readonly program: Program;
  readonly evaluator: Evaluator;
  readonly packages: Packages;
  readonly checker: Checker;
  readonly services = new Services(this);
  /** Aborted by the caller, or when the program's own code fails out of turn. */
  readonly signal: AbortSignal;
  readonly isDestroying: boolean;
  /** Set by each round. */
  state?: State;
  /** Set by each round, since an awaited data source is read with that round's providers. */
  readData: (declaration: ObjectDeclaration) => Promise<Evaluated> = () => Promise.reject(new Interrupted());

  readonly #limit;
  readonly #parallelism: number;
  readonly #stackSecrets = new Map<string, string>();
  #awaited = 0;
  #declared?: Promise<void>;

  constructor(
    readonly workspace: Workspace,
    readonly loaded: LoadedProgram,
    catalog: PluginCatalog,
    private readonly options: RunOptions & Pick<PlanOptions, "destroy">,
  ) {
    const { parallelism = DEFAULT_PARALLELISM } = options;
    if (!Number.isInteger(parallelism) || parallelism < 1)
      throw new StillpointError("parallelism must be a whole number above 0.");
    this.#parallelism = parallelism;
    this.#limit = pLimit(parallelism);
    this.isDestroying = options.destroy === true;
    const { params, stackParams, env, stackName, directory } = workspace;
    this.program = new Program({
      ...{ params, stackParams, env, stackName, directory },
      stackSecrets: this.#stackSecrets,
      lastGiven: (name) => {
        const { givenParams, params: kept } = this.state?.notes ?? {};
        return givenParams?.includes(name) ? { value: childAt(kept?.value ?? {}, name) } : undefined;
      },
      sourceMapper: loaded.sourceMapper,
      services: this.services,
      modules: loaded.modules,
      processWatch: loaded.processWatch,
      signal: options.signal,
      isDestroying: this.isDestroying,
      readData: (declaration) => this.readData(declaration),
      outputsOf: (source) =>
        workspace.outputsOf(source).catch((error: unknown) => {
          // Stacks can be destroyed in any order.
          if (error instanceof DestroyedStack && this.isDestroying) return {};
          throw error;
        }),
    });
    this.signal = this.program.supervisor.signal;
    this.evaluator = new Evaluator(this.program);
    this.packages = new Packages(workspace, catalog, this.program.exposedSecrets, {
      isDestroying: this.isDestroying,
      progress: (message) => this.emit({ event: "progress", message: this.evaluator.redact(message) }),
    });
    this.checker = new Checker(this);
  }

  /** Runs the stack's function, once, and throws all the mistakes that need no running provider to find. */
  declare(): Promise<void> {
    this.#declared ??= this.#declare();
    return this.#declared;
  }

  async #declare(): Promise<void> {
    const { program, loaded, workspace } = this;
    for (const [name, value] of (program.needsSecrets && (await workspace.openSecrets?.())) || [])
      this.#stackSecrets.set(name, value);
    await this.checker.checkAfter(loaded.configuration?.declareIn(program) ?? program.run(loaded.stack));
    // What it has declared so far is not the whole program.
    if (this.signal.aborted) throw new Interrupted();
  }

  /** Runs a job that calls a provider, when its turn comes. */
  readonly limit = <T>(job: () => Promise<T>): Promise<T> =>
    this.#limit(() => (this.signal.aborted ? Promise.reject(new Interrupted()) : job()));

  /** A `derive` runs during its job's turn. While it awaits a data source, that turn is lent, or the read might get none. */
  async whileAwaited<T>(reading: Promise<T>): Promise<T> {
    const count = (change: number) => {
      this.#awaited += change;
      this.#limit.concurrency = this.#parallelism + Math.min(this.#awaited, this.evaluator.computing);
    };
    count(1);
    return reading.finally(() => count(-1));
  }

  /** How the program's own code has failed out of turn, which is what stopped the run. */
  takeFailures(): Problem[] {
    return this.program.supervisor.takeFailures().map((problem) => this.problem(problem));
  }

  emit(event: EngineEvent): void {
    this.options.onEvent?.(event);
  }

  /** Turns an expected failure into problems that are safe to show. Anything else is a defect, and is thrown on. */
  problemsOf(error: unknown, about?: Declaration | string): Problem[] {
    if (error instanceof ProviderError) return this.diagnosed(error.diagnostics.filter(isError), about);
    if (error instanceof ProviderCrash) return [this.problem({ message: error.message, detail: error.trace }, about)];
    if (error instanceof StillpointError) return error.problems.map((problem) => this.problem(problem, about));
    throw error;
  }

  diagnosed(diagnostics: readonly Diagnostic[], about?: Declaration | string): Problem[] {
    return diagnostics.map(({ summary, detail, path }) =>
      this.problem({ message: path?.length ? `${formatPath(path)}: ${summary}` : summary, detail }, about),
    );
  }

  /** A reason may quote a provider's error. */
  differencesAt(address: string, differences: readonly Difference[]): ResourceDifference[] {
    return differences.map((each) => ({ address, ...each, reason: this.evaluator.redact(each.reason) }));
  }

  problem({ message, detail, address, location }: Problem, about?: Declaration | string): Problem {
    const place = typeof about === "object" ? this.program.problemAt(about, message) : { address: about, location };
    const named = address ?? place.address;
    return {
      message: this.evaluator.redact(message),
      detail: detail ? this.evaluator.redact(detail) : undefined,
      address: named && this.program.exposedSecrets.redact(named),
      location: location ?? place.location,
    };
  }
}

export async function withRun<T>(workspace: Workspace, options: RunOptions, use: (run: Run) => Promise<T>): Promise<T> {
  if (options.onEvent) workspace.state.workingCopy?.listen(options.onEvent);
  const loaded = await workspace.loadProgram();
  let catalog: PluginCatalog | undefined;
  let run: Run | undefined;
  try {
    catalog = await workspace.openPlugins((message) => options.onEvent?.({ event: "progress", message }));
    run = new Run(workspace, loaded, catalog, options);
    const result = await use(run);
    const failures = run.takeFailures();
    if (failures.length > 0) throw new StillpointError(failures);
    return result;
  } catch (error) {
    const failures = error instanceof StillpointError ? (run?.takeFailures() ?? []) : [];
    if (failures.length === 0) throw error;
    const others = error instanceof Interrupted ? [] : (error as StillpointError).problems;
    throw new StillpointError(distinctProblems([...others, ...failures]));
  } finally {
    loaded.modules?.work.stopWatching();
    run?.program.close();
    await run?.services.close();
    await catalog?.close();
  }
}
