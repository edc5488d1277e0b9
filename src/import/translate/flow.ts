// Follows a value backwards, from where it is used to the root module's variables and literals that it can be made of.
// It reads no values, so it covers every workspace, every branch and every block with no instances.
import { asKeyword, type Call, type Expression, type Reference, type Step, templateIn } from "../../hcl/index.ts";
import type { ModuleTree } from "../../terraform/config/tree.ts";
import { childrenOf, isList, unwrap, type Value } from "../../values/value.ts";
import { keyOf } from "./outline.ts";
import type { SecretUse } from "./root-module.ts";

/** Any member of a collection. */
export const MEMBER = Symbol("member");
/** Any member of a list or a set. */
const ITEM = Symbol("item");
/** Any key of a map, or member of a set. */
export const KEY = Symbol("key");

/** Names a part of a value. */
export type Part = readonly (string | typeof MEMBER | typeof ITEM | typeof KEY)[];

export interface Flow {
  /** Where the value ends up. With "nowhere", the expression is only searched for `sensitive(…)`. */
  readonly to: "secret" | "open" | "nowhere";
  /** It is inside `sensitive(…)`, where numbers and the text around an interpolation count too. */
  readonly isMarked?: boolean;
  /** It is only an ingredient, such as the text around an interpolation, or the input of a hash. */
  readonly isMixed?: boolean;
}

/** An expression, and what the names in it mean. */
export interface Placed {
  readonly expression: Expression;
  readonly place: Place;
}

export interface Place {
  readonly module: ModuleTree;
  readonly use: SecretUse;
  /** The collections behind the names of loops, such as `each.value`. */
  readonly loops?: ReadonlyMap<string, Placed & { readonly part: Part }>;
}

export interface Sources {
  literal(literal: Extract<Expression, { kind: "string" | "number" }>, use: SecretUse, flow: Flow): void;
  variable(name: string, part: Part, flow: Flow): void;
  /** The arguments of a resource or a data source. */
  argument(module: ModuleTree, block: string, name: string): readonly Placed[];
}

/** Their result gives their arguments away. */
const CARRIERS = /^(chomp|trimspace|lower|upper|tostring|(base64|json|yaml|url)(en|de)code)$/;
/** The same, but their first argument is only a pattern or a separator. */
const CARRIERS_OF_THE_REST = /^(format|join)$/;
/** Their result tells nothing of their arguments' text. */
const OPAQUE = /^(length|can|contains|index|alltrue|anytrue|startswith|endswith|strcontains|issensitive|file\w*)$/;
/** A longer part is cut, which only widens it. Modules that use each other's outputs would lengthen it for ever. */
const LONGEST_PART = 10;
const OPEN: Flow = { to: "open" };

export class Tracer {
  readonly #callers = new Map<ModuleTree, { readonly module: ModuleTree; readonly name: string }>();
  readonly #seen = new Map<ModuleTree, Map<Expression, Set<string>>>();

  constructor(
    root: ModuleTree,
    private readonly sources: Sources,
  ) {
    const note = (module: ModuleTree) => {
      for (const [name, child] of module.children) {
        this.#callers.set(child, { module, name });
        note(child);
      }
    };
    note(root);
  }

  /** Tells `sources` of all that this part of the expression's value can come from. */
  trace({ expression, place }: Placed, wanted: Part, flow: Flow): void {
    const part: Part = wanted.slice(0, LONGEST_PART);
    if (!this.#isNew(place.module, expression, part, flow)) return;
    const into = (inner: Expression, at = part, how = flow) => this.trace({ expression: inner, place }, at, how);
    // What only decides which value is taken is not given away.
    const decides = (inner: Expression, at: Part = []) => into(inner, at, flow.to === "nowhere" ? flow : OPEN);
    const mixed = { ...flow, isMixed: true };
    const [first, ...rest] = part;
    switch (expression.kind) {
      case "string":
      case "number":
        if (first === undefined) this.sources.literal(expression, place.use, flow);
        break;
      case "reference":
        this.#reference(expression, place, part, flow);
        break;
      case "json-string":
        into(templateIn(expression));
        break;
      case "wrapped":
        into(expression.inner);
        break;
      case "steps":
        into(expression.source, [...partOf(expression.steps), ...part]);
        break;
      case "index":
        decides(expression.key);
        into(expression.source, [MEMBER, ...part]);
        break;
      case "splat": {
        const loops = new Map(place.loops).set("*", { expression: expression.source, place, part: [ITEM] });
        if (first !== KEY) this.trace({ expression: expression.each, place: { ...place, loops } }, rest, flow);
        break;
      }
      case "element": {
        const source = place.loops?.get("*");
        // A splat takes a single object for a list of one.
        if (source) for (const at of [source.part, ...(first ? [[]] : [])]) this.trace(source, [...at, ...part], flow);
        break;
      }
      case "conditional":
        decides(expression.condition);
        into(expression.whenTrue);
        into(expression.whenFalse);
        break;
      case "unary":
        decides(expression.operand);
        break;
      case "binary":
        for (const side of [expression.left, expression.right])
          if (/^[-+*/%]$/.test(expression.operator)) into(side, [], mixed);
          else decides(side);
        break;
      case "tuple":
        for (const [index, item] of expression.items.entries())
          if (first !== KEY && (typeof first !== "string" || first === String(index))) into(item, rest);
        break;
      case "object":
        for (const { key, value } of expression.items) {
          const name = key.kind === "string" ? key.value : key.kind === "json-string" ? undefined : asKeyword(key);
          if (name === undefined && first === KEY) into(key, []);
          else if (name === undefined) decides(key);
          if (first === undefined || first === MEMBER || (typeof first === "string" && (name ?? first) === first))
            into(value, rest);
        }
        break;
      case "template":
        for (const piece of first === undefined ? expression.parts : [])
          if (piece.kind !== "string") into(piece, []);
          else if (/\w/.test(piece.value)) into(piece, [], flow.isMarked ? flow : mixed);
        break;
      case "repeat":
        into(expression.loop, [], mixed);
        break;
      case "for": {
        const { collection, keyName, valueName, key, value, condition, groups } = expression;
        const inside = inLoop(place, { expression: collection, place }, keyName, valueName);
        const follow = (inner: Expression, at: Part, how: Flow) =>
          this.trace({ expression: inner, place: inside }, at, how);
        const deciding = flow.to === "nowhere" ? flow : OPEN;
        decides(collection, flow.to === "nowhere" ? [] : [KEY]);
        if (condition) follow(condition, [], deciding);
        if (key) follow(key, [], first === KEY ? flow : deciding);
        if (first !== KEY && !(key && first === ITEM)) follow(value, groups ? rest.slice(1) : rest, flow);
        break;
      }
      case "call":
        this.#call(expression, place, part, flow);
    }
  }

  #call({ name: whole, args, expandsLast }: Call, place: Place, part: Part, flow: Flow): void {
    const name = whole.replace(/^core::/, "");
    const into = (expression: Expression, at: Part, how = flow) => this.trace({ expression, place }, at, how);
    if (name === "sensitive" && flow.to !== "secret") {
      if (flow.to === "nowhere") for (const arg of args) into(arg, [], { to: "secret", isMarked: true });
      if (flow.to === "open") return;
    }
    for (const [index, arg] of args.entries()) {
      const parts = partsOfArgument(name, index, part);
      const spread: Part = expandsLast && index === args.length - 1 ? [ITEM] : [];
      // In a program, a function's whole result is secret if any part of an argument is.
      if (flow.to !== "secret") into(arg, []);
      else if (OPAQUE.test(name) || parts?.length === 0) into(arg, [], OPEN);
      else if (name === "lookup" && index === 0 && args[1]?.kind === "string") into(arg, [args[1].value, ...part]);
      else if (parts) for (const at of parts) into(arg, [...spread, ...at]);
      else if (CARRIERS.test(name) || (CARRIERS_OF_THE_REST.test(name) && index > 0)) into(arg, []);
      // A text that is written here is a pattern, a separator or a file's name.
      else if (arg.kind !== "string" && !(name === "templatefile" && index === 0))
        into(arg, [], { ...flow, isMixed: true });
    }
  }

  #reference(reference: Reference, { module, loops }: Place, part: Part, flow: Flow): void {
    const { key, steps } = keyOf(reference);
    const below = (from: number) => [...partOf(reference.steps.slice(from)), ...part];
    const loop = loops?.get(reference.root);
    if (loop) {
      this.trace(loop, [...loop.part, ...below(0)], flow);
      return;
    }
    // `each`, or the iterator of a `dynamic` block, which may also be passed on whole.
    const [which, ...inMember] = below(0);
    const pair = ["key", "value"].flatMap((name) => {
      const found = loops?.get(`${reference.root}.${name}`);
      return found ? [{ ...found, isWanted: typeof which !== "string" || which === name }] : [];
    });
    for (const each of pair) if (each.isWanted) this.trace(each, [...each.part, ...inMember], flow);
    if (pair.length > 0 || flow.to === "nowhere") return;

    const name = key.slice(key.indexOf(".") + 1);
    if (reference.root === "var") {
      this.variable(module, name, below(steps), flow);
      return;
    }
    if (reference.root === "local") {
      const expression = module.config.locals.get(name)?.expression;
      const use = { label: key, stem: name, path: [] };
      if (expression) this.trace({ expression, place: { module, use } }, below(steps), flow);
      return;
    }
    const block = reference.root === "module" ? module.config.calls.get(name) : module.config.resources.get(key);
    const isRepeated = block?.repetition !== undefined && block.repetition.kind !== "enabled";
    const [attribute, ...inner] = below(steps).slice(isRepeated ? 1 : 0);
    if (reference.root === "module") {
      const child = module.children.get(name);
      if (!child) return;
      for (const { name: label, value } of child.config.outputs.values()) {
        const place = { module: child, use: { label: `output.${label}`, stem: label, path: [] } };
        if (attribute === undefined || attribute === MEMBER || attribute === label)
          this.trace({ expression: value, place }, inner, flow);
      }
    } else if (typeof attribute === "string" && flow.to === "secret") {
      const given = key.startsWith("terraform_data.") && attribute === "output" ? "input" : attribute;
      for (const argument of this.sources.argument(module, key, given)) this.trace(argument, inner, flow);
    }
  }

  /** Goes on to what the module's caller gives. */
  variable(module: ModuleTree, name: string, part: Part, flow: Flow): void {
    const caller = this.#callers.get(module);
    if (!caller) {
      this.sources.variable(name, part, flow);
      return;
    }
    const { sensitive, ephemeral } = module.config.variables.get(name) ?? {};
    const call = caller.module.config.calls.get(caller.name);
    const expression = call?.args.get(name)?.expression;
    if (!call || !expression || ((sensitive || ephemeral) && flow.to === "open")) return;
    const use = { label: `module.${call.name}`, stem: call.name, path: [name] };
    this.trace({ expression, place: inBlock({ module: caller.module, use }, call.repetition?.expression) }, part, flow);
  }

  #isNew(module: ModuleTree, expression: Expression, part: Part, { to, isMarked, isMixed }: Flow): boolean {
    const inModule = this.#seen.get(module) ?? new Map<Expression, Set<string>>();
    const seen = inModule.get(expression) ?? new Set();
    this.#seen.set(module, inModule.set(expression, seen));
    const key = JSON.stringify([part.map(String), to, isMarked, isMixed]);
    return !seen.has(key) && Boolean(seen.add(key));
  }
}

/** Inside a block with `for_each`, or a `dynamic` one. */
export function inBlock(place: Place, expression: Expression | undefined, iterator = "each"): Place {
  return expression ? inLoop(place, { expression, place }, `${iterator}.key`, `${iterator}.value`) : place;
}

function inLoop(place: Place, collection: Placed, keyName: string | undefined, valueName: string): Place {
  const loops = new Map(place.loops).set(valueName, { ...collection, part: [MEMBER] });
  return { ...place, loops: keyName === undefined ? loops : loops.set(keyName, { ...collection, part: [KEY] }) };
}

function partOf(steps: readonly Step[]): Part {
  return steps.map((step) => {
    if (step.kind === "attribute") return step.name;
    return step.key.kind === "string" ? step.key.value : step.key.kind === "number" ? step.key.text : MEMBER;
  });
}

/** For the functions that only rearrange: where a part of the result is in an argument. None, for one that only selects. */
function partsOfArgument(name: string, index: number, part: Part): Part[] | undefined {
  const [first, ...rest] = part;
  const anyMember: Part = first === undefined ? [] : [MEMBER, ...rest];
  if (/^((non)?sensitive|ephemeralasnull|try|coalesce|coalescelist|merge|tomap)$/.test(name)) return [part];
  if (/^(concat|tolist|toset|distinct|compact|reverse|sort|setunion|values)$/.test(name)) return [anyMember];
  if (name === "slice") return index === 0 ? [anyMember] : [];
  if (name === "keys") return [[KEY]];
  if (name === "zipmap") return (index === 0) === (first === KEY) ? [anyMember] : [];
  if (name === "flatten")
    return first === undefined ? [[]] : [1, 2, 3, 4, 5].map((depth) => [...Array(depth).fill(ITEM), ...rest]);
  if (/^(lookup|element|one)$/.test(name)) return index === 0 ? [[MEMBER, ...part]] : index === 1 ? [] : [part];
  return undefined;
}

/** The values at a part. */
export function valuesAt(value: Value, [first, ...rest]: Part): Value[] {
  if (first === undefined) return [value];
  const isArray = isList(unwrap(value));
  return childrenOf(value).flatMap(([step, child]) => {
    if (first === KEY) return isArray ? (childrenOf(child).length > 0 ? [] : [child]) : [String(step)];
    return first === MEMBER || (first === ITEM ? isArray : first === String(step)) ? valuesAt(child, rest) : [];
  });
}
