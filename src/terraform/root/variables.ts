import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import {
  attributesOf,
  evaluateConstant,
  fromEngine,
  HclError,
  type HclValue,
  locationOf,
  parseExpression,
  type Range,
  stringValue,
} from "../../hcl/index.ts";
import type { ParamData } from "../../program/api.ts";
import { type ParamSources, paramVariable, type VariableSetting } from "../../program/params.ts";
import { type Problem, StillpointError, suggestion } from "../../values/problem.ts";
import { readBody } from "../config/files.ts";
import type { Variable } from "../config/model.ts";
import { fitted } from "../config/named-values.ts";
import { Faults } from "../faults.ts";

export interface VariableSources extends ParamSources {
  /** The configuration's folder. */
  readonly directory: string;
  readonly settings: readonly VariableSetting[];
  /** The folder from which a setting names its file. */
  readonly cwd: string;
}

/** Read only once it is known to win. */
type Given = (variable: Variable) => { readonly value: HclValue; readonly range: Range };

/** The values of the root module's variables, from Terraform's sources in Terraform's order. */
export class RootVariables {
  readonly warnings: Problem[] = [];
  /** Those whose value comes from the command line or the environment, and so holds for this run only. */
  readonly givenForRun = new Set<string>();
  readonly #given = new Map<string, Given>();
  readonly #faults = new Faults();

  constructor(
    private readonly variables: ReadonlyMap<string, Variable>,
    { directory, cwd, env, params, stackParams, stackSecrets = new Map(), settings }: VariableSources,
  ) {
    // The project file's parameters may be meant for other programs too.
    for (const [name, value] of Object.entries(stackParams)) {
      if (variables.has(name)) this.#setParam(name, value);
    }
    for (const [name, text] of stackSecrets) {
      if (variables.has(name)) this.#setSecret(name, text);
    }
    const fromProject = new Map(this.#given);
    for (const name of variables.keys()) {
      const text = env[`TF_VAR_${name}`] ?? (env[paramVariable(name)] || undefined);
      if (text !== undefined) this.#setText(name, text, "the environment");
    }
    const fromEnvironment = new Map(this.#given);
    for (const name of automaticFiles(directory)) this.#faults.attempt(() => this.#readFile(join(directory, name)));
    const fromFiles = new Map(this.#given);
    for (const [name, value] of Object.entries(params)) this.#setParam(name, value);
    for (const setting of settings) {
      if ("file" in setting) this.#faults.attempt(() => this.#readFile(resolve(cwd, setting.file)));
      else this.#setText(setting.name, setting.value, "--var");
    }
    this.#faults.throwAny();
    for (const [name, winner] of this.#given) {
      const isEnvironments = winner === fromEnvironment.get(name) && winner !== fromProject.get(name);
      if (isEnvironments || winner !== fromFiles.get(name)) this.givenForRun.add(name);
    }
  }

  has(name: string): boolean {
    return this.#given.has(name);
  }

  valueFor(variable: Variable): HclValue {
    const given = this.#given.get(variable.name)?.(variable);
    if (given) return fitted(variable, given.value, given.range);
    if (variable.default) return variable.default;
    const { name, range } = variable;
    throw new StillpointError({
      message: `The variable "${name}" has no value. Pass --var ${name}=VALUE or --var-file FILE, or set TF_VAR_${name}.`,
      location: locationOf(range),
    });
  }

  /** Parameters are kept in the clear, in the project file and in saved plans. */
  #setParam(name: string, value: ParamData): void {
    const { sensitive, ephemeral } = this.variables.get(name) ?? {};
    if (sensitive || ephemeral)
      this.#faults.note(
        new StillpointError(`The variable "${name}" is secret, so it cannot be a parameter. Set TF_VAR_${name}.`),
      );
    this.#setText(name, String(value), "the parameters");
    if (typeof value === "object")
      this.#given.set(name, ({ range }) => ({ value: fromEngine(value, "dynamic"), range }));
  }

  #setSecret(name: string, text: string): void {
    const { sensitive, ephemeral } = this.variables.get(name) ?? {};
    if (!sensitive && !ephemeral)
      this.#faults.note(
        new StillpointError(`The variable "${name}" is one of this stack's secrets. Give it \`sensitive = true\`.`),
      );
    this.#setText(name, text, "the stack's secrets");
  }

  #setText(name: string, text: string, origin: string): void {
    if (!this.variables.has(name)) this.#faults.note(new StillpointError(this.#undeclared(name, origin)));
    this.#given.set(name, (variable) => ({ value: parseText(variable, text, origin), range: variable.range }));
  }

  #readFile(file: string): void {
    const attributes = withoutExcerpts(() => attributesOf(readBody(file)));
    for (const { name, expression, nameRange } of attributes.values()) {
      const read: Given = () => ({
        value: withoutExcerpts(() => evaluateConstant(expression)),
        range: expression.range,
      });
      if (this.variables.has(name)) this.#given.set(name, read);
      else this.warnings.push({ message: this.#undeclared(name, "this file"), location: locationOf(nameRange) });
    }
  }

  #undeclared(name: string, origin: string): string {
    const hint = suggestion(name, [...this.variables.keys()]);
    return `"${name}" is set in ${origin}, but the configuration has no such variable.${hint}`;
  }
}

export function automaticFiles(directory: string): string[] {
  const names = readdirSync(directory).sort();
  return [
    ...names.filter((name) => /^terraform\.tfvars(\.json)?$/.test(name)),
    ...names.filter((name) => /\.auto\.tfvars(\.json)?$/.test(name)),
  ];
}

/** Text is taken as it is, unless the variable's type is a collection or `any`. */
function parseText({ name, constraint, range }: Variable, text: string, origin: string): HclValue {
  const type = constraint?.type ?? "string";
  if (typeof type === "string" && type !== "dynamic") return stringValue(text);
  try {
    return evaluateConstant(parseExpression(text, name));
  } catch (error) {
    if (!(error instanceof HclError)) throw error;
    const message = `The value of "${name}" from ${origin} must be written as in a .tfvars file, such as ["a", "b"].`;
    throw new StillpointError({ message, location: locationOf(range) });
  }
}

/** Files of variables hold secrets, so their errors give the line's number and not its text. */
export function withoutExcerpts<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof HclError)) throw error;
    throw new StillpointError(error.problems.map(({ message, location }) => ({ message, location })));
  }
}
