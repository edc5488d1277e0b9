import { relative, sep } from "node:path";
import { type Expression, errorAt, locationOf, type Range, type Reference } from "../../hcl/index.ts";
import { camelCase, Names } from "../../program/identifiers.ts";
import type { ProviderSchemas } from "../../providers/provider.ts";
import type { ModuleConfig } from "../../terraform/config/model.ts";
import type { SecretTexts } from "../../terraform/state/secret-texts.ts";
import type { Path } from "../../values/path.ts";
import type { Problem } from "../../values/problem.ts";
import type { ProviderName } from "../model.ts";
import { RESERVED } from "../program/module-text.ts";
import { type Owner, Parameters } from "../program/parameters.ts";
import { propertyAccess } from "../program/print.ts";
import type { GivenProvider } from "../settings.ts";
import type { Configuration } from "../terraform/configuration.ts";
import { translate } from "./expressions.ts";
import type { Part } from "./flow.ts";
import { atom, cast, flat, helper, type Js, method, name, suffixed, text } from "./js.ts";
import { keyOf } from "./outline.ts";
import { type Root, Scope, type Translated } from "./scope.ts";
import { late, NUMBER, STRING, UNTYPED } from "./shapes.ts";
import { secretParameter } from "./variables.ts";

export interface TranslationInput {
  readonly configuration: Configuration;
  /** The program's folder. */
  readonly directory: string;
  /** By source. */
  readonly providers: ReadonlyMap<string, { readonly version: string; readonly schemas: ProviderSchemas }>;
  /** What `--providers` says of a configuration. */
  given(provider: ProviderName): GivenProvider | undefined;
  /** Whether the user's program declares it already. */
  isDeclared(provider: ProviderName): boolean;
  /** Whether the state has an object at this address of the configuration. */
  isStored(address: string): boolean;
  readonly secretTexts: SecretTexts;
  /** Export a function of this name, for an existing program to call, instead of a whole stack. */
  readonly functionName?: string;
}

/** Where a value is used, which names the parameter that stands for it. */
export interface SecretUse extends Owner {
  readonly path: Path;
}

/** In JSON syntax the parts of one string may share their range, so the text tells them apart. */
export function literalKey(literal: Extract<Expression, { kind: "string" | "number" }>): string {
  const { source, start } = literal.range;
  return JSON.stringify([source.file, start, literal.kind === "string" ? literal.value : literal.text]);
}

const GLOBALS = ["tf", "terraformFunctions", "Array", "JSON", "Number", "Object", "String", "_"];
const FOR_LOOPS = ["key", "value", "index", "item"];

/** What has been translated of a root module so far, and what is to be said about it. */
export class RootModule implements Root {
  readonly config: ModuleConfig;
  readonly directory: string;
  /** From the program's folder to the configuration's. */
  readonly folder: string;
  readonly taken = new Set([...RESERVED, ...GLOBALS]);
  readonly defined = new Map<string, Translated>();
  readonly warnings: Problem[] = [];
  readonly kept: Range[] = [];
  /** Terraform passes `create_before_destroy` on to all that a block depends on, and a program has to say it. */
  readonly madeFirst = new Set<string>();
  /** For the secrets that the configuration spells out. */
  readonly secrets: Parameters;
  /** By `literalKey`. */
  readonly secretLiterals = new Map<string, SecretUse>();
  /** The parts of each variable that can reach a secret. */
  readonly secretParts = new Map<string, Part[]>();
  /** The variables of which some part is used in the open. */
  readonly openVariables = new Set<string>();
  readonly #names = new Names([...this.taken, ...FOR_LOOPS]);
  readonly #variables = new Map<string, string>();
  #notes: string[] = [];

  constructor(readonly input: TranslationInput) {
    const { configuration, directory } = input;
    this.config = configuration.tree.config;
    this.directory = configuration.folder;
    this.folder = relative(directory, configuration.folder).replaceAll(sep, "/") || ".";
    this.secrets = new Parameters(this.config.variables.keys());
  }

  /** Each choice is the words of a name. */
  name(key: string, ...[first, ...others]: [string[], ...string[][]]): void {
    const chosen = this.#names.take(camelCase(...first), ...others.map((words) => camelCase(...words)));
    this.#variables.set(key, chosen);
    this.taken.add(chosen);
  }

  variableOf(key: string): string {
    return this.#variables.get(key) ?? "";
  }

  resolve(reference: Reference): Translated & { steps: number } {
    const { key, steps } = keyOf(reference);
    const found = this.defined.get(key) ?? this.#place(key);
    const output = reference.steps[steps];
    const isOutput = key.startsWith("module.") && output?.kind === "attribute";
    // An output by itself waits only for what it needs.
    if (found?.shape.kind === "untyped" && found.shape.isModule && !found.shape.mayBeNull && isOutput)
      return { js: suffixed(found.js, propertyAccess(output.name)), shape: late(UNTYPED), steps: steps + 1 };
    if (found) return { ...found, steps };
    if (!this.#variables.has(key) || !key.startsWith("module.")) throw errorAt(reference.range, `There is no ${key}.`);
    const rest = reference.steps.slice(steps);
    const toOutput = rest.slice(0, rest.findIndex(({ kind }) => kind === "attribute") + 1);
    const accesses = toOutput.map((step) =>
      step.kind === "attribute"
        ? propertyAccess(step.name)
        : `[${flat(translate(step.key, new Scope(this)).js.source)}]`,
    );
    const part = suffixed(name(this.variableOf(key)), ...accesses);
    const callback = atom("(): unknown => ", part.source);
    return {
      js: cast(method(name("s"), "later", atom("null"), callback), "unknown as UntypedRef"),
      shape: late(UNTYPED),
      steps: steps + toOutput.length,
    };
  }

  provider(local: string, range: Range): Js {
    const found = this.defined.get(`provider.${local}`);
    if (!found) throw errorAt(range, `There is no provider configuration ${local}.`);
    return found.js;
  }

  hidden(literal: Expression): Translated | undefined {
    if (literal.kind !== "string" && literal.kind !== "number") return undefined;
    const use = this.secretLiterals.get(literalKey(literal));
    const value = literal.kind === "string" ? literal.value.normalize() : literal.text;
    const asked = use && value !== "" && this.secrets.ask(use, use.path, value, true);
    if (!asked || !("name" in asked)) return undefined;
    const js = secretParameter(asked.name);
    return literal.kind === "string"
      ? { js, shape: late(STRING) }
      : { js: helper("tonumber", js), shape: late(NUMBER) };
  }

  noteKept(range: Range): void {
    this.kept.push(range);
  }

  /** Lists what the program leaves out, both in the report and in a comment at its place. */
  leaveOut(what: string, range: Range, address?: string): void {
    this.warnings.push({ address, message: `Not translated: ${what}.`, location: locationOf(range) });
    this.#notes.push(`TODO: not translated: ${what}.`);
  }

  takeNotes(): string[] {
    return this.#notes.splice(0);
  }

  #place(key: string): Translated | undefined {
    if (key === "path.module" || key === "path.root") return { js: text(this.folder), shape: STRING };
    if (key === "path.cwd") return { js: suffixed(name("s"), ".directory"), shape: STRING };
    return /^(terraform|tofu)\.workspace$/.test(key)
      ? { js: suffixed(name("s"), ".stackName"), shape: STRING }
      : undefined;
  }
}
