import { camelCase, Names, wordsOf } from "../../program/identifiers.ts";
import { withoutKey } from "../../values/address.ts";
import { type Code, call, literal, mapLeaves, type ObjectCode, object, source, type Target } from "./code.ts";
import type { Component, Statement } from "./components.ts";
import { describe, typeAndName } from "./describe.ts";
import { segmentsOf } from "./layout.ts";
import { printStatement, propertyAccess } from "./print.ts";

/** What the functions of one file know of each other. */
export interface Module {
  /** The names that are taken throughout the file. */
  readonly reserved: readonly string[];
  nameOf(component: Component): string;
  /** Makes a component return one of its members' attributes, and gives the name under which it does. */
  expose(component: Component, target: Target): string;
  provider(key: string): { readonly stem: string; readonly code: Code };
  parameter(name: string): Code;
}

/** Writes the statements of one function, with a variable for each thing that another uses. */
export class FunctionBody {
  readonly #module: Module;
  readonly #statements: ReadonlyMap<string, Statement>;
  readonly #names: Names;
  readonly #variables = new Map<string, string>();
  readonly #parameters: string[] = [];
  readonly #providers: string[] = [];

  constructor(module: Module, statements: readonly Statement[]) {
    this.#module = module;
    this.#statements = new Map(statements.map((statement) => [statement.key, statement]));
    this.#names = new Names(module.reserved);
  }

  /** `providers` are declared even if only inner scopes use them. */
  print(result: ObjectCode, providers: readonly string[] = []): string {
    const all = [...this.#statements.values()];
    const used = new Set(all.map(({ madeBy }) => madeBy).filter((madeBy) => typeof madeBy === "string"));
    for (const key of new Set([...providers, ...used])) {
      if (used.has(key)) this.#provider(key);
      else this.#providers.push(printStatement("", this.#resolve(this.#module.provider(key).code)));
    }
    const named = all.map((statement) => ({ ...statement, code: this.#resolve(statement.code) }));
    const ending = result.entries.length > 0 ? printStatement("return ", this.#resolve(result)) : "";
    const declarations = runsOf(named).flatMap((run) => this.#printRun(run));
    const sections = [this.#parameters.join("\n"), this.#providers.join("\n"), spaced(declarations), ending];
    return sections.filter(Boolean).join("\n\n");
  }

  /** Prints the instances of one resource, with the arguments that they share said once. */
  #printRun(run: readonly Statement[]): string[] {
    const shared = sharedArguments(run.map(({ code }) => argumentsOf(code)[0]));
    if (shared.length < 2) return run.map((statement) => this.#printOne(statement, statement.code));
    const spread = this.#names.take(camelCase(...describe(withoutKey(run[0]?.key ?? "")), "args"));
    const lines = run.map((statement) => {
      const [args, options] = argumentsOf(statement.code);
      const entries = args.entries.filter(([name]) => !shared.some(([other]) => other === name));
      return this.#printOne(statement, { kind: "list", items: [{ kind: "object", spread, entries }, options] });
    });
    return [printStatement(`const ${spread} = `, object(shared), " as const"), ...lines];
  }

  #printOne({ key, madeBy }: Statement, code: Code): string {
    const variable = this.#variables.get(key);
    const opening = variable ? `const ${variable} = ` : "";
    if (typeof madeBy !== "string") {
      const scope = call("s.scope", literal(key.slice(0, -1)));
      const items = madeBy.inputs.length > 0 ? [scope, code] : [scope];
      return printStatement(opening, call(this.#module.nameOf(madeBy), ...items));
    }
    const [args, options] = argumentsOf(code);
    const given = options.entries.length > 0 ? [args, options] : args.entries.length > 0 || args.spread ? [args] : [];
    const [type, name] = typeAndName(key);
    return printStatement(opening, call(`${this.#provider(madeBy)}.resource`, literal(type), literal(name), ...given));
  }

  #resolve(code: Code): Code {
    return mapLeaves(code, (leaf) => {
      if (leaf.kind === "parameter") return source(this.#parameter(leaf.name));
      return leaf.kind === "member" ? source(this.#member(leaf)) : leaf;
    });
  }

  #member({ address, attribute, inside }: Target): string {
    const [first = "", ...rest] = segmentsOf(address);
    const key = rest.length > 0 ? `${first}/` : first;
    const variable = this.#variables.get(key) ?? this.#variableFor(key);
    this.#variables.set(key, variable);
    const madeBy = this.#statements.get(key)?.madeBy;
    const steps = attribute === undefined ? [] : [attribute, ...(inside ?? [])];
    const access = steps.map((step) => (typeof step === "number" ? `[${step}]` : propertyAccess(step)));
    if (typeof madeBy !== "object") return variable + access.join("");
    return `${variable}.${this.#module.expose(madeBy, { address: rest.join("/"), attribute, inside })}`;
  }

  #variableFor(key: string): string {
    if (key.endsWith("/")) return this.#names.take(camelCase(key), camelCase(key, "scope"));
    const [type, name] = typeAndName(key);
    return this.#names.take(camelCase(...describe(key)), camelCase(name, ...wordsOf(type).slice(1)));
  }

  #provider(key: string): string {
    const { stem, code } = this.#module.provider(key);
    return this.#declareOnce(`provider ${key}`, [camelCase(stem), camelCase(stem, "provider")], code, this.#providers);
  }

  #parameter(name: string): string {
    return this.#declareOnce(`parameter ${name}`, [camelCase(name)], this.#module.parameter(name), this.#parameters);
  }

  #declareOnce(key: string, choices: [string, ...string[]], code: Code, section: string[]): string {
    const known = this.#variables.get(key);
    if (known) return known;
    const variable = this.#names.take(...choices);
    this.#variables.set(key, variable);
    section.push(printStatement(`const ${variable} = `, this.#resolve(code)));
    return variable;
  }
}

function argumentsOf(code: Code): [args: ObjectCode, options: ObjectCode] {
  const [args, options] = code.kind === "list" ? code.items : [];
  return [args?.kind === "object" ? args : object([]), options?.kind === "object" ? options : object([])];
}

/** Neighbours that differ only in their key. */
function runsOf(statements: readonly Statement[]): Statement[][] {
  const runs: Statement[][] = [];
  for (const statement of statements) {
    const last = runs.at(-1);
    if (last && withoutKey(last[0]?.key ?? "") === withoutKey(statement.key)) last.push(statement);
    else runs.push([statement]);
  }
  return runs;
}

function sharedArguments([first, ...others]: readonly ObjectCode[]): ObjectCode["entries"] {
  if (!first || others.length === 0) return [];
  const spelled = others.map(({ entries }) => new Set(entries.map((entry) => JSON.stringify(entry))));
  return first.entries.filter((entry) => spelled.every((entries) => entries.has(JSON.stringify(entry))));
}

/** A blank line sets off each statement that takes several lines. */
function spaced(statements: readonly string[]): string {
  const isTall = (index: number) => statements[index]?.includes("\n");
  return statements.map((text, at) => (at > 0 && (isTall(at) || isTall(at - 1)) ? `\n${text}` : text)).join("\n");
}
