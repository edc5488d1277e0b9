import { createHash } from "node:crypto";
import { basename } from "node:path";
import { toEngine, unknownValue } from "../../hcl/index.ts";
import type { EngineServices } from "../../program/computed.ts";
import type { LoadedConfiguration, LoadedProgram } from "../../program/load.ts";
import type { VariableSetting } from "../../program/params.ts";
import type { Program } from "../../program/program.ts";
import type { Output } from "../../state/model.ts";
import type { Variable } from "../config/model.ts";
import { type ModuleTree, modulesIn, TreeLoader } from "../config/tree.ts";
import { Faults } from "../faults.ts";
import { referenceTo } from "../instances/nodes.ts";
import { Runtime } from "../instances/runtime.ts";
import type { Argument } from "../instances/values.ts";
import { installerOf } from "../sources/installer.ts";
import { pinnedProviders } from "./pinned-providers.ts";
import { refuseTerraformArguments } from "./terraform-arguments.ts";
import { RootVariables } from "./variables.ts";

/** A folder of Terraform files as a program. They are read when a run declares. */
export function loadConfiguration(settings: readonly VariableSetting[], cwd: string): LoadedProgram {
  const declare = () => {
    throw new Error("A Terraform configuration has no stack function.");
  };
  return { stack: { declare }, sourceHash: "", configuration: new Configuration(settings, cwd) };
}

class Configuration implements LoadedConfiguration {
  #tree?: ModuleTree;
  #values?: RootVariables;

  constructor(
    private readonly settings: readonly VariableSetting[],
    private readonly cwd: string,
  ) {}

  get sourceHash(): string {
    const files = (this.#tree ? modulesIn(this.#tree) : []).flatMap(({ path, config }) =>
      config.files.map(({ file, text }) => [path, basename(file), text]),
    );
    return createHash("sha256").update(JSON.stringify(files)).digest("hex");
  }

  get savedVariables(): readonly VariableSetting[] {
    const isSecret = (name: string) => {
      const variable = this.#tree?.config.variables.get(name);
      return !variable || variable.sensitive || variable.ephemeral;
    };
    return this.settings.filter((setting) => "file" in setting || !isSecret(setting.name));
  }

  variables(): Record<string, Output> {
    const entries = [...(this.#tree?.config.variables.values() ?? [])].map((variable) => {
      const { value, secrets } = toEngine(this.#values?.valueFor(variable) ?? unknownValue());
      return [variable.name, { value, secrets: variable.sensitive || variable.ephemeral ? [[]] : secrets }];
    });
    return Object.fromEntries(entries);
  }

  async declareIn(program: Program): Promise<void> {
    const { host } = program;
    const { directory } = host;
    const services = host.services as EngineServices;
    if (program.needsSecrets) refuseTerraformArguments(host.env);
    const loader = new TreeLoader(installerOf(program), host);
    const config = loader.read(directory);
    const variables = new RootVariables(config.variables, { ...host, settings: this.settings, cwd: this.cwd });
    program.warnings.push(...variables.warnings);
    for (const [name, { sensitive }] of config.variables) {
      if (!sensitive) program.params.variables.add(name);
      if (variables.givenForRun.has(name)) program.params.given.add(name);
      else if (host.isDestroying && host.lastGiven?.(name))
        program.warnings.push({
          message: `The last apply was given the variable "${name}", and this destroy is not.`,
          detail: "If a provider's settings depend on it, this may delete things of the same name somewhere else.",
        });
    }
    const given = argumentsOf(config.variables.values(), variables, !program.needsSecrets);

    const tree = await loader.load({ folder: directory }, (variable) => variables.valueFor(variable));
    this.#tree = tree;
    this.#values = variables;
    const runtime = new Runtime({ program, services, tree, pinned: pinnedProviders(directory) });
    const argumentFor = ({ name }: Variable) => given.get(name);
    const root = await runtime.start({
      path: [],
      providers: new Map(),
      after: () => [],
      dependencies: () => [],
      argumentFor,
    });
    // What is deleted after its last block has gone still needs its provider.
    for (const { source } of config.requirements.values()) runtime.providerFor(source);
    program.outputs = Object.fromEntries([...root.outputs].map(([name, node]) => [name, referenceTo(node)]));
  }
}

/** `validate` checks a configuration for any values, as Terraform's does. */
function argumentsOf(all: Iterable<Variable>, values: RootVariables, checksOnly: boolean): Map<string, Argument> {
  const faults = new Faults();
  const needed = [...all].filter((variable) => checksOnly || values.has(variable.name) || !variable.default);
  const entries = faults.map(needed, (variable): [string, Argument] => {
    const value = checksOnly ? unknownValue() : values.valueFor(variable);
    return [variable.name, { inputs: () => [], value: () => value }];
  });
  faults.throwAny();
  return new Map(entries);
}
