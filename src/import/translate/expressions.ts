import {
  type Binary,
  type Conditional,
  type Expression,
  type ForExpression,
  partsOf,
  type Splat,
  type Step,
  templateIn,
} from "../../hcl/index.ts";
import { parseNumber } from "../../values/number.ts";
import { own } from "../../values/value.ts";
import { propertyAccess } from "../program/print.ts";
import { translateCall } from "./calls.ts";
import { bareKey } from "./hcl-text.ts";
import {
  array,
  atom,
  call,
  cast,
  choice,
  fromEntries,
  helper,
  type Js,
  LEVEL,
  member,
  method,
  record,
  suffixed,
  template,
  text,
  within,
} from "./js.ts";
import { kept, openCall } from "./kept.ts";
import { loopOver, mapped, notNull } from "./loops.ts";
import type { Scope, Translated } from "./scope.ts";
import {
  BOOL,
  elementOf,
  holdsLate,
  holdsMix,
  isPrimitive,
  isSequence,
  late,
  merge,
  mergeAll,
  NULL,
  NUMBER,
  type Shape,
  STRING,
  UNTYPED,
} from "./shapes.ts";

const OPERATORS = {
  "||": { level: LEVEL.or, takes: "bool", gives: BOOL },
  "&&": { level: LEVEL.and, takes: "bool", gives: BOOL },
  "<": { level: LEVEL.order, takes: "number", gives: BOOL },
  "<=": { level: LEVEL.order, takes: "number", gives: BOOL },
  ">": { level: LEVEL.order, takes: "number", gives: BOOL },
  ">=": { level: LEVEL.order, takes: "number", gives: BOOL },
  "+": { level: LEVEL.sum, takes: "number", gives: NUMBER },
  "-": { level: LEVEL.sum, takes: "number", gives: NUMBER },
  "*": { level: LEVEL.product, takes: "number", gives: NUMBER },
  "/": { level: LEVEL.product, takes: "number", gives: NUMBER },
  "%": { level: LEVEL.product, takes: "number", gives: NUMBER },
};

/** The name under which a splat's element is bound. No name of the language has a space. */
const ELEMENT = "splat element";

/** In TypeScript's own terms wherever they mean the same, and else in Terraform's. */
export function translate(expression: Expression, scope: Scope): Translated {
  return natively(expression, scope) ?? kept(expression, scope);
}

/** Undefined when the outermost operation has no equal in TypeScript. */
function natively(expression: Expression, scope: Scope): Translated | undefined {
  const inner = (part: Expression) => translate(part, scope);
  const hidden = scope.root.hidden?.(expression);
  if (hidden) return hidden;
  switch (expression.kind) {
    case "null":
      return { js: atom("null"), shape: NULL };
    case "bool":
      return { js: atom(String(expression.value)), shape: BOOL };
    case "number":
      return numberOf(expression.text);
    case "string":
      return { js: text(expression.value.normalize()), shape: STRING };
    case "json-string":
      return natively(templateIn(expression), scope);
    case "wrapped":
      return natively(expression.inner, scope);
    case "element":
      return scope.resolve({ kind: "reference", root: ELEMENT, steps: [], range: expression.range });
    case "reference": {
      const start = scope.resolve(expression);
      return following(start, expression.steps.slice(start.steps), scope);
    }
    case "steps":
      return following(startOf(expression.source, scope), expression.steps, scope);
    case "index":
      return following(startOf(expression.source, scope), [expression.key], scope);
    case "splat":
      return splat(expression, scope);
    case "tuple": {
      const items = expression.items.map(inner);
      return {
        js: array(items.map(({ js }) => js.source)),
        shape: { kind: "list", element: mergeAll(items.map(({ shape }) => shape)) },
      };
    }
    case "object":
      return objectOf(expression.items, scope);
    case "template": {
      const parts = expression.parts.map((part) =>
        part.kind === "string" ? (scope.root.hidden?.(part) ?? part.value) : inner(part),
      );
      const isLate = parts.some((part) => typeof part !== "string" && holdsLate(part.shape));
      const js = template(parts.map((part) => (typeof part === "string" ? part : part.js)));
      return { js, shape: late(STRING, isLate) };
    }
    case "repeat": {
      const lines = comprehension(expression.loop, scope);
      return lines && { js: method(lines.js, "join", text("")), shape: late(STRING, holdsLate(lines.shape)) };
    }
    case "for":
      return comprehension(expression, scope);
    case "conditional":
      return conditional(expression, scope);
    case "binary":
      return binary(expression, scope);
    case "unary": {
      const shape = expression.operator === "!" ? BOOL : NUMBER;
      const operand = plain(inner(expression.operand), shape.kind);
      return (
        operand && { js: { source: [expression.operator, within(LEVEL.member, operand)], level: LEVEL.unary }, shape }
      );
    }
    case "call":
      return translateCall(expression, scope, { translate, natively });
  }
}

/** A number that JavaScript would round is a bigint, or else text, and takes no part in TypeScript's arithmetic. */
function numberOf(written: string): Translated {
  const value = parseNumber(written);
  if (typeof value === "number") return { js: atom(String(value)), shape: NUMBER };
  const digits = /^(\d+)(?:e\+?(\d{1,3}))?$/i.exec(written);
  const js = digits ? atom(`${BigInt(digits[1] + "0".repeat(Number(digits[2] ?? 0)))}n`) : text(written);
  return { js, shape: { kind: "mixed", holdsLate: false } };
}

/** The value as an operand of TypeScript's, converted as Terraform would. Undefined for a reference. */
export function plain(value: Translated, kind: Shape["kind"]): Js | undefined {
  if (holdsLate(value.shape) || value.shape.kind === "mixed") return undefined;
  return value.shape.kind === kind ? notNull(value) : helper(kind === "bool" ? "tobool" : "tonumber", value.js);
}

/** What follows a splat's element has no text of its own, so it cannot be kept in part. */
function startOf(source: Expression, scope: Scope): Translated | undefined {
  const first = (part: Expression): Expression => ("source" in part ? first(part.source) : part);
  return first(source).kind === "element" ? natively(source, scope) : translate(source, scope);
}

function following(start: Translated | undefined, steps: readonly (Step | Expression)[], scope: Scope) {
  return steps.reduce<Translated | undefined>((from, step) => from && access(from, keyOf(step, scope)), start);
}

/** `fixed` is the key where it is written out. */
interface Key extends Translated {
  readonly fixed?: string;
}

function keyOf(step: Step | Expression, scope: Scope): Key {
  if (step.kind === "attribute") return { js: text(step.name), shape: STRING, fixed: step.name };
  const key = step.kind === "key" ? step.key : step;
  const fixed = key.kind === "string" ? key.value : key.kind === "number" ? key.text : undefined;
  return { ...translate(key, scope), fixed };
}

function accessText({ js, shape, fixed }: Key): Js["source"] {
  return fixed !== undefined && shape.kind === "string" ? propertyAccess(fixed) : ["[", js.source, "]"];
}

function access(from: Translated, key: Key): Translated | undefined {
  const { shape } = from;
  if (holdsLate(key.shape)) return undefined;
  const taking = (part: Shape, by: Key = key) => ({
    js: suffixed(notNull(from), accessText(by)),
    shape: late(part, shape.isLate === true),
  });
  const typed = (kind: "string" | "number"): Key =>
    key.shape.kind === kind || key.shape.kind === "number"
      ? { ...key, js: notNull(key) }
      : { js: kind === "number" ? call("Number", key.js) : call("String", key.js), shape: { kind } };
  if (shape.kind === "list") return taking(elementOf(shape), typed("number"));
  if (shape.kind === "map" || shape.kind === "untyped") return taking(elementOf(shape), typed("string"));
  if (shape.kind !== "object") return undefined;
  const field = key.fixed === undefined ? undefined : own(shape.fields, key.fixed);
  if (field) return taking(field);
  // `tsc` lets no object literal be indexed by just any text.
  if (!holdsLate(shape)) return openCall("lookup", [from.js, key.js], elementOf(shape), false);
  if (shape.isLate) return undefined;
  const loose = cast(from.js, "unknown as UntypedRef");
  return { js: suffixed(loose, accessText(typed("string"))), shape: late(UNTYPED) };
}

function splat({ source, each }: Splat, scope: Scope): Translated | undefined {
  const collection = startOf(source, scope);
  if (!collection || !isSequence(collection.shape) || collection.shape.mayBeNull) return undefined;
  const loop = loopOver(collection, scope, { key: ["index"], value: ["item"] });
  const part = loop && natively(each, scope.with({ [ELEMENT]: loop.value }, ...loop.variables));
  return part && { js: mapped(loop, part.js), shape: { kind: "list", element: part.shape } };
}

function objectOf(items: readonly { key: Expression; value: Expression }[], scope: Scope): Translated | undefined {
  const entries = items.map(({ key, value }) => {
    const written = key.kind === "json-string" ? templateIn(key) : key;
    const name = bareKey(key) ?? (written.kind === "string" ? written.value : undefined);
    return { name, key: name === undefined ? translate(key, scope) : undefined, value: translate(value, scope) };
  });
  if (entries.some(({ key }) => key && holdsLate(key.shape))) return undefined;
  // The last of two equal keys wins, and TypeScript allows only one.
  const distinct = entries.filter(
    ({ name }, at) => name === undefined || entries.findLastIndex((other) => other.name === name) === at,
  );
  const members = distinct.map(({ name, key, value }) =>
    key
      ? ["[", (key.shape.kind === "string" ? notNull(key) : call("String", key.js)).source, "]: ", value.js.source]
      : member(name ?? "", value.js),
  );
  const shapes = distinct.map(({ value }) => value.shape);
  if (distinct.some(({ key }) => key))
    return { js: record(members), shape: { kind: "map", element: mergeAll(shapes) } };
  const fields = Object.fromEntries(distinct.map(({ name, value }) => [name, value.shape]));
  return { js: record(members), shape: { kind: "object", fields } };
}

function comprehension(expression: ForExpression, outer: Scope): Translated | undefined {
  const { keyName, valueName, groups } = expression;
  const loop = loopOver(translate(expression.collection, outer), outer, {
    key: [keyName ?? "key"],
    value: [valueName],
  });
  if (!loop || groups) return undefined;
  const scope = outer.with({ ...(keyName && { [keyName]: loop.key }), [valueName]: loop.value }, ...loop.variables);
  const condition = expression.condition && plain(translate(expression.condition, scope), "bool");
  const key = expression.key && translate(expression.key, scope);
  if ((expression.condition && !condition) || (key && holdsLate(key.shape))) return undefined;
  const { js, shape: element } = translate(expression.value, scope);
  if (!key) return { js: mapped(loop, js, condition), shape: { kind: "list", element } };
  // Without `as const`, an entry is an array of keys or values.
  const entry = cast(pair(key, js), "const");
  const entries = mapped(loop, entry, condition);
  return { js: fromEntries(entries), shape: { kind: "map", element } };
}

export function pair(key: Translated, value: Js): Js {
  const name = key.shape.kind === "string" ? notNull(key) : call("String", key.js);
  return array([name.source, value.source]);
}

function conditional({ condition, whenTrue, whenFalse }: Conditional, scope: Scope): Translated | undefined {
  const test = plain(translate(condition, scope), "bool");
  if (!test) return undefined;
  const [a, b] = [translate(whenTrue, scope), translate(whenFalse, scope)];
  const shape = merge(a.shape, b.shape);
  // Terraform would make text of whatever differs in type.
  const converts = holdsMix(shape) && ![a, b].some((side) => holdsMix(side.shape));
  return converts ? undefined : { js: choice(test, a.js, b.js), shape };
}

function holdsFraction(expression: Expression): boolean {
  if (expression.kind === "number") return !/^\d{1,15}$/.test(expression.text);
  return partsOf(expression).some(holdsFraction);
}

function binary({ operator, left, right }: Binary, scope: Scope): Translated | undefined {
  const [a, b] = [translate(left, scope), translate(right, scope)];
  if (operator === "==" || operator === "!=") return comparison(a, operator, b);
  const { level, takes, gives } = OPERATORS[operator];
  // Terraform's arithmetic is decimal, so 0.1 * 3 is 0.3.
  if (gives === NUMBER && [left, right].some(holdsFraction)) return undefined;
  const [x, y] = [plain(a, takes as Shape["kind"]), plain(b, takes as Shape["kind"])];
  return x && y && { js: { source: [within(level, x), ` ${operator} `, within(level + 1, y)], level }, shape: gives };
}

function comparison(a: Translated, operator: "==" | "!=", b: Translated): Translated | undefined {
  if (a.shape.isLate || b.shape.isLate) return undefined;
  const withNull = a.shape.kind === "null" || b.shape.kind === "null";
  if (!withNull && !(isPrimitive(a.shape) && a.shape.kind === b.shape.kind)) return undefined;
  // A missing member is undefined, which `==` takes for null.
  const sign = withNull ? operator : `${operator}=`;
  const source = [within(LEVEL.order, a.js), ` ${sign} `, within(LEVEL.order, b.js)];
  return { js: { source, level: LEVEL.equality }, shape: BOOL };
}
