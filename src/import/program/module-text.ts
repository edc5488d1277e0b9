import { camelCase, Names } from "../../program/identifiers.ts";
import { withoutKey } from "../../values/address.ts";
import type { Parameter } from "../model.ts";
import { type Code, call, literal, type ObjectCode, object, type Target } from "./code.ts";
import type { Component, Statement } from "./components.ts";
import { describeAddress } from "./describe.ts";
import { FunctionBody, type Module } from "./function-body.ts";

export interface ProviderCode {
  /** For the name of its variable. */
  readonly stem: string;
  /** The call that finds it, once it is declared. */
  readonly use: Code;
  /** The call that declares it, unless the user's program does. */
  readonly declare?: Code;
}

export interface ModuleParts {
  readonly statements: readonly Statement[];
  readonly components: readonly Component[];
  readonly outputs: ObjectCode;
  readonly providers: ReadonlyMap<string, ProviderCode>;
  readonly parameters: readonly Parameter[];
  /** Export a function of this name, for an existing program to call, instead of a whole stack. */
  readonly functionName?: string;
}

export const RESERVED =
  `arguments await break case catch class const continue debugger default delete do else enum eval export
  extends false finally for function if implements import in instanceof interface let new null package private protected
  public return static super switch this throw true try typeof undefined var void while with yield
  s inputs stack derive secret`.split(/\s+/);

export function moduleText(parts: ModuleParts): string {
  const { components, providers, functionName } = parts;
  const names = new Names([...RESERVED, functionName ?? ""]);
  const functions = new Map(
    components.map((one) => [one, names.take(camelCase("declare", withoutKey(one.scopeName)))] as const),
  );
  const results = new Map(components.map((component) => [component, new Results()]));
  const secrets = new Set(parts.parameters.filter(({ secret }) => secret).map(({ name }) => name));
  const moduleFor = (pick: (provider: ProviderCode) => Code): Module => ({
    reserved: [...RESERVED, ...functions.values()],
    nameOf: (component) => functions.get(component) ?? "",
    expose: (component, target) => results.get(component)?.add(target) ?? "",
    provider: (key) => {
      const provider = providers.get(key);
      if (!provider) throw new Error(`No provider ${key} was drafted.`);
      return { stem: provider.stem, code: pick(provider) };
    },
    parameter: (name) =>
      call("s.param", literal(name), ...(secrets.has(name) ? [object([["secret", literal(true)]])] : [])),
  });

  const declared = [...providers].filter(([, { declare }]) => declare).map(([key]) => key);
  const topLevel = new FunctionBody(
    moduleFor(({ declare, use }) => declare ?? use),
    parts.statements,
  );
  const body = topLevel.print(parts.outputs, declared);
  const main = functionName
    ? `export function ${functionName}(s: Scope) {\n${body}\n}`
    : `export default stack((s) => {\n${body}\n});`;
  // Callers come first, since they decide what a component must return.
  const inner = moduleFor(({ use }) => use);
  const rest = components.toReversed().map((component) => {
    const text = new FunctionBody(inner, component.statements).print(results.get(component)?.code ?? object([]));
    return `${signature(functions.get(component) ?? "", component)} {\n${text}\n}`;
  });
  return `${[importLine(parts), main, ...rest].join("\n\n")}\n`;
}

/** The attributes that a component's callers use. */
class Results {
  readonly #names = new Names();
  readonly #entries = new Map<string, [name: string, code: Code]>();

  get code(): ObjectCode {
    return object([...this.#entries.values()]);
  }

  add(target: Target): string {
    const key = JSON.stringify([target.address, target.attribute, target.inside]);
    const words = [...describeAddress(target.address), String(target.inside?.at(-1) ?? target.attribute ?? "")];
    const entry = this.#entries.get(key) ?? [this.#names.take(camelCase(...words)), { kind: "member", ...target }];
    this.#entries.set(key, entry);
    return entry[0];
  }
}

function signature(name: string, { inputs }: Component): string {
  if (inputs.length === 0) return `function ${name}(s: Scope)`;
  const fields = inputs.map((input) => `${input.name}: Input<${input.type}>`);
  const line = `function ${name}(s: Scope, inputs: { ${fields.join("; ")} })`;
  if (line.length < 118) return line;
  return `function ${name}(s: Scope, inputs: {\n${fields.map((field) => `  ${field};\n`).join("")}})`;
}

function importLine({ statements, components, outputs, providers, functionName }: ModuleParts): string {
  const codes = [
    outputs,
    ...[statements, ...components.map((component) => component.statements)].flat().map(({ code }) => code),
    ...[...providers.values()].flatMap(({ declare }) => declare ?? []),
  ];
  const calls = (name: string) => codes.some((code) => callsFunction(code, name));
  const names = [
    calls("derive") && "derive",
    components.some(({ inputs }) => inputs.length > 0) && "type Input",
    (functionName !== undefined || components.length > 0) && "type Scope",
    calls("secret") && "secret",
    functionName === undefined && "stack",
  ];
  return `import { ${names.filter(Boolean).join(", ")} } from "stillpoint";`;
}

function callsFunction(code: Code, name: string): boolean {
  if (code.kind === "object") return code.entries.some(([, inner]) => callsFunction(inner, name));
  if (code.kind === "call" && code.callee === name) return true;
  return "items" in code && code.items.some((item) => callsFunction(item, name));
}
