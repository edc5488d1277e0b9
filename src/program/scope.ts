import { normalizeSource, registryIn } from "../providers/source-names.ts";
import type { ProviderDefinition } from "../providers/typescript/definition.ts";
import { type Address, formatAddress, isName, type Kind } from "../values/address.ts";
import { currentActivation } from "./activation.ts";
import type { ModuleOptions, OutputSource, ProviderOptions, ResourceOptions, Scope, ScopeOptions } from "./api.ts";
import {
  type Declaration,
  hasSettings,
  type LaterDeclaration,
  type Lifecycle,
  type ObjectDeclaration,
  type ProviderDeclaration,
  providerAddress,
} from "./declarations.ts";
import { referencesIn } from "./expression.ts";
import { declareModuleCall } from "./modules.ts";
import { checkOptions, driftPatterns, earlierAddresses, ignoredPaths, resourcesIn } from "./options.ts";
import type { ParamRequest } from "./params.ts";
import { holdsPlaceholder } from "./placeholders.ts";
import type { Program } from "./program.ts";
import { callFunction } from "./provider-functions.ts";
import { expressionOfRef, makeRef } from "./ref.ts";
import { captureSite, Mistake } from "./site.ts";

/** What a scope passes on to everything in it. */
interface Inherited {
  readonly scopes: readonly string[];
  /** The paths that this scope had before, by its own move or a parent's. */
  readonly earlier: readonly (readonly string[])[];
  readonly dependsOn: Declaration["dependsOn"];
  readonly protect?: boolean;
  readonly retainOnDelete?: boolean;
}

const NO_LIFECYCLE: Lifecycle = { movedFrom: [], ignoreDrift: [] };

export function rootScope(program: Program): Scope {
  // The public type adds what only the type checker sees: overloads, and the shapes of providers.
  return new OpenScope(program, { scopes: [], earlier: [], dependsOn: [] }) as unknown as Scope;
}

class OpenScope {
  readonly path: string;
  readonly stackName: string;
  readonly directory: string;
  readonly #program: Program;
  readonly #inherited: Inherited;

  constructor(program: Program, inherited: Inherited) {
    this.#program = program;
    this.#inherited = inherited;
    this.path = inherited.scopes.join("/");
    this.stackName = program.host.stackName;
    this.directory = program.host.directory;
  }

  provider(from: string | ProviderDefinition, options: ProviderOptions = {}): BoundProvider {
    const definition = typeof from === "string" ? undefined : from;
    const name = typeof from === "string" ? from : from?.source;
    if (typeof name !== "string")
      throw new Mistake('provider() takes a source, such as "hashicorp/aws", or a definition.');
    const { alias, version } = options;
    const source = definition ? name : normalizeSource(name);
    const address = providerAddress({ source, alias });
    const site = captureSite();
    this.#program.attempt({ address, site }, () => checkOptions("provider", options));
    const args = this.#program.capture({ address, site }, options.config ?? {});
    const dependsOn = this.#dependencies({ address, site }, options.dependsOn);
    const { later: within } = currentActivation();
    const declaration = {
      kind: "provider",
      address,
      site,
      args,
      dependsOn,
      within,
      source,
      registry: registryIn(name),
      alias,
      version,
      definition,
    } as const;
    const existing = this.#program.find(address);
    const asksForExisting = existing?.kind === "provider" && !hasSettings(declaration) && dependsOn.length === 0;
    if (asksForExisting && (version ?? existing.version) === existing.version) return this.#bind(existing);
    this.#program.add(declaration);
    return this.#bind(declaration);
  }

  use(provider: BoundProvider): BoundProvider {
    if (!(provider instanceof BoundProvider)) throw new Mistake("use() takes what provider() returned.");
    return this.#bind(provider.declaration);
  }

  scope(name: string, options: ScopeOptions = {}): OpenScope {
    checkName(name);
    checkOptions("scope", options);
    const { scopes, earlier, dependsOn, protect, retainOnDelete } = this.#inherited;
    const moved =
      options.movedFrom === undefined ? [] : [options.movedFrom === "" ? [] : [options.movedFrom.replace(/\/$/, "")]];
    return new OpenScope(this.#program, {
      scopes: [...scopes, name],
      earlier: [...moved, ...earlier.map((path) => [...path, name])],
      dependsOn: [...dependsOn, ...this.#dependencies({ site: captureSite() }, options.dependsOn)],
      protect: options.protect ?? protect,
      retainOnDelete: options.retainOnDelete ?? retainOnDelete,
    });
  }

  module(name: string, options: ModuleOptions): unknown {
    if (typeof options?.source !== "string") throw new Mistake('module() takes a name, then { source: "…" }.');
    checkOptions("module", options);
    const { source, version, inputs = {}, providers = {}, ...ofScope } = options;
    const { scopes, earlier, dependsOn, protect, retainOnDelete } = this.scope(name, ofScope).#inherited;
    const passed = Object.entries(providers).map(([key, provider]) => {
      if (provider instanceof BoundProvider) return [key, provider.declaration] as const;
      throw new Mistake("providers takes what provider() returned, by the module's names, as in { aws: east }.");
    });
    const call = {
      source,
      version,
      inputs,
      providers: new Map(passed),
      scopes: [scopes, ...earlier],
      dependsOn,
      protect,
      retainOnDelete,
    };
    return declareModuleCall(this.#program, call);
  }

  later(input: unknown, declare: LaterDeclaration["declare"]): unknown {
    if (typeof declare !== "function") throw new Mistake("later() takes an input, then a function.");
    const site = captureSite();
    const target: LaterDeclaration = {
      kind: "later",
      address: `later #${this.#program.declarations.length}`,
      scopes: this.#inherited.scopes,
      site,
      args: this.#program.capture({ site }, input),
      dependsOn: [],
      within: currentActivation().later,
      declare,
      children: [],
    };
    this.#program.add(target);
    return makeRef({ kind: "reference", target, path: [] });
  }

  param(name: string, request: ParamRequest = {}): unknown {
    checkOptions("param", request);
    if (!request.secret) return this.#program.params.read(name, request);
    const value = this.#program.params.readSecret(name, request, captureSite());
    this.#program.seenSecrets.add(value, [[]]);
    this.#program.givenSecrets.add(value, [[]]);
    return makeRef({ kind: "secret", input: { kind: "literal", value }, param: name });
  }

  warn(message: string): void {
    this.#program.warnings.push(this.#program.problemAt({ site: captureSite() }, message));
  }

  outputsOf(source: OutputSource): Promise<unknown> {
    const site = captureSite();
    try {
      checkOptions("outputsOf", source);
    } catch (error) {
      // A misspelt `stack` reads the default one, which may be what was meant.
      this.#program.warnings.push(...this.#program.problemsOf(error, site));
    }
    return this.#program.outputsOf(source, site);
  }

  #bind(provider: ProviderDeclaration): BoundProvider {
    return new BoundProvider(this.#program, provider, (kind, type, name, args, options) => {
      const target = this.#object({ scopes: this.#inherited.scopes, kind, type, name }, provider, args, options);
      this.#program.add(target);
      const reference = { kind: "reference", target, path: [] } as const;
      return makeRef(
        reference,
        kind === "data" ? (...handlers) => this.#program.read(target).then(...handlers) : undefined,
      );
    });
  }

  #object(parts: Address, provider: ProviderDeclaration, given: unknown, options: ResourceOptions): ObjectDeclaration {
    if (typeof parts.type !== "string") throw new Mistake("The type comes first, as text, then the name.");
    checkName(parts.name);
    const at = { address: formatAddress(parts), site: captureSite() };
    return {
      provider,
      ...parts,
      ...at,
      args: this.#program.capture(at, given),
      dependsOn: [
        ...this.#inherited.dependsOn,
        ...this.#dependencies(at, options.dependsOn),
        ...this.#dependencies(at, options.replaceTriggeredBy),
        ...this.#dependencies(at, options.guards),
      ],
      within: currentActivation().later,
      lifecycle: this.#program.attempt(at, () => this.#lifecycle(parts, options)) ?? NO_LIFECYCLE,
    };
  }

  #lifecycle(parts: Address, options: ResourceOptions): Lifecycle {
    checkOptions(parts.kind, options);
    const withScope = this.#inherited.earlier.map((scopes) => formatAddress({ ...parts, scopes }));
    return {
      adopt: options.adopt === undefined ? undefined : this.#program.capture({ site: captureSite() }, options.adopt),
      createBeforeDestroy: options.createBeforeDestroy,
      protect: options.protect ?? this.#inherited.protect,
      retainOnDelete: options.retainOnDelete ?? this.#inherited.retainOnDelete,
      allowReplace: options.allowReplace,
      movedFrom: [...earlierAddresses(options.movedFrom), ...withScope],
      ignoreDrift: driftPatterns(options.ignoreDrift),
      ignoreChanges: ignoredPaths(options.ignoreChanges),
      replaceTriggeredBy: resourcesIn(options, "replaceTriggeredBy"),
      guards: resourcesIn(options, "guards"),
    };
  }

  #dependencies(at: Parameters<Program["attempt"]>[0], given: readonly unknown[] = []): Declaration["dependsOn"] {
    const resolve = (dependency: unknown): Declaration["dependsOn"] => {
      if (typeof dependency === "string") return [dependency];
      if (dependency instanceof OpenScope) return [`${dependency.path}/`];
      const expression = expressionOfRef(dependency);
      if (!expression) throw new Mistake("dependsOn takes resources, data sources, scopes or their addresses.");
      return referencesIn(expression).map(({ target }) => target);
    };
    return this.#program.attempt(at, () => (Array.isArray(given) ? given.flatMap(resolve) : [])) ?? [];
  }
}

type Declare = (kind: Kind, type: string, name: string, args: unknown, options: ResourceOptions) => unknown;

class BoundProvider {
  constructor(
    private readonly program: Program,
    readonly declaration: ProviderDeclaration,
    private readonly declare: Declare,
  ) {}

  resource(type: string, name: string, args: unknown = {}, options: ResourceOptions = {}): unknown {
    return this.declare("resource", type, name, args, options);
  }

  data(type: string, name: string, args: unknown = {}, options: ResourceOptions = {}): unknown {
    return this.declare("data", type, name, args, options);
  }

  ephemeral(type: string, name: string, args: unknown = {}, options: ResourceOptions = {}): unknown {
    return this.declare("ephemeral", type, name, args, options);
  }

  call(name: string, ...args: unknown[]): unknown {
    return callFunction(this.program, this.declaration, name, args);
  }
}

function checkName(name: unknown): void {
  if (typeof name === "string" && isName(name)) return;
  if (typeof name !== "string" || holdsPlaceholder(name)) {
    throw new Mistake("A name must be plain text. To name something after a reference, declare it inside s.later(…).");
  }
  const rule = 'A name holds letters, digits, "_" and "-", and may end in a key, as in record["example.io"].';
  throw new Mistake(`${JSON.stringify(name)} is not a valid name. ${rule}`);
}
