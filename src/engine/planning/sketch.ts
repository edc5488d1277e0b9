// A sketch is a value with all that is known of it spelled out: an unknown part of a text reads UNKNOWN_TEXT.
// Sketches are only shown and compared. They are never sent or stored.
import { insertedText } from "../../program/evaluate.ts";
import { type Expression, partsOf, type Template } from "../../program/expression.ts";
import { conform } from "../../values/conform.ts";
import { equal } from "../../values/equality.ts";
import { childAt } from "../../values/path.ts";
import { actualType, type Block, childType, isSetType, type Type } from "../../values/schema.ts";
import {
  childrenOf,
  isEmpty,
  isKnown,
  mapChildren,
  mapRecord,
  type ObjectValue,
  someLeaf,
  UNKNOWN,
  unwrap,
  type Value,
} from "../../values/value.ts";
import { UNKNOWN_TEXT } from "../run/model.ts";

/** Gives the value of an expression that a sketch does not look into: a reference, or a function's result. */
export type EvaluateLeaf = (leaf: Expression) => Promise<Value>;

/** Numbers each unknown part, so that a set keeps two members whose texts differ only there. */
const NUMBERED = /\uFDD2\d+\uFDD2/g;

export class Sketcher {
  #holes = 0;

  constructor(private readonly evaluateLeaf: EvaluateLeaf) {}

  async value(expression: Expression): Promise<Value> {
    return finished(await this.#draw(expression));
  }

  /** A text in the place of a number does not fit the schema, and comes out as null. */
  async arguments(block: Block, args: Expression): Promise<ObjectValue> {
    return mapRecord(conform(block, await this.#draw(args), []).config, finished);
  }

  async #draw(expression: Expression): Promise<Value> {
    switch (expression.kind) {
      case "literal":
        return expression.value;
      case "list":
        return Promise.all(expression.items.map((item) => this.#draw(item)));
      case "object": {
        const fields = Object.entries(expression.fields).map(async ([name, field]) => [name, await this.#draw(field)]);
        return Object.fromEntries(await Promise.all(fields));
      }
      case "secret":
        return this.#draw(expression.input);
      case "template":
        return this.#fill(expression);
      default:
        return this.evaluateLeaf(expression);
    }
  }

  async #fill({ parts }: Template): Promise<Value> {
    const pieces = parts.map(async (part) =>
      typeof part === "string" ? part : insertedText(part, this.#withHoles(await this.#draw(part.expression))),
    );
    // What cannot be put into a text is the real evaluation's to report.
    const text = await Promise.all(pieces).then(
      (all) => all.join(""),
      () => UNKNOWN,
    );
    return finished(text) === UNKNOWN_TEXT ? UNKNOWN : text;
  }

  #withHoles(value: Value): Value {
    if (unwrap(value) === UNKNOWN) return `\uFDD2${++this.#holes}\uFDD2`;
    return mapChildren(value, (child) => this.#withHoles(child));
  }
}

/** Without a template, a sketch of the arguments says no more than their value. */
export function holdsTemplate(args: Expression): boolean {
  return args.kind !== "computed" && partsOf(args).some(({ kind }) => kind === "template");
}

function finished(value: Value): Value {
  const inner = unwrap(value);
  return typeof inner === "string" ? inner.replace(NUMBERED, UNKNOWN_TEXT) : mapChildren(value, finished);
}

/** What a provider plans, with the program's sketch wherever it plans only an unknown. */
export function withKnownParts(declared: Type, planned: Value, sketch: Value): Value {
  if (sketch === null || isKnown(planned)) return planned;
  if (unwrap(planned) === UNKNOWN) return sketch;
  const type = actualType(declared, planned);
  if (!isSetType(type))
    return mapChildren(planned, (child, step) =>
      withKnownParts(childType(type, step), child, childAt(sketch, step) ?? null),
    );
  const unused = childrenOf(sketch).map(([, member]) => member);
  const members = mapChildren(planned, (member) => {
    const index = unused.findIndex((candidate) => isPlanOf(candidate, member));
    return index < 0 ? member : withKnownParts(childType(type, 0), member, unused.splice(index, 1)[0] ?? null);
  });
  // Where members cannot be paired, the program's own hide nothing.
  return unused.length > 0 ? sketch : members;
}

function isPlanOf(sketch: Value, planned: Value): boolean {
  if (unwrap(planned) === UNKNOWN || isEmpty(sketch)) return true;
  const parts = childrenOf(sketch);
  if (parts.length === 0) return equal("dynamic", sketch, planned);
  return parts.every(([step, part]) => isPlanOf(part, childAt(planned, step) ?? null));
}

export function isComplete(sketch: Value): boolean {
  return !someLeaf(sketch, (leaf) => leaf === UNKNOWN || (typeof leaf === "string" && leaf.includes(UNKNOWN_TEXT)));
}

/** Whether `actual` is the sketch with its unknown parts filled in. */
export function couldBe(declared: Type, sketch: Value, actual: Value): boolean {
  const [drawn, found] = [unwrap(sketch), unwrap(actual)];
  if (drawn === UNKNOWN || equal(declared, sketch, actual) || isEmpty([sketch, actual])) return true;
  if (typeof drawn === "string") return typeof found === "string" && fitsText(drawn, found);
  const type = actualType(declared, sketch);
  const [expected, present] = [childrenOf(sketch), childrenOf(actual)];
  if (expected.length === 0 || expected.length !== present.length) return false;
  const fits = (step: string | number, part: Value, other: Value) => couldBe(childType(type, step), part, other);
  if (!isSetType(type)) return expected.every(([step, part]) => fits(step, part, childAt(actual, step) ?? null));
  return (
    expected.every(([, part]) => present.some(([, other]) => fits(0, part, other))) &&
    present.every(([, other]) => expected.some(([, part]) => fits(0, part, other)))
  );
}

function fitsText(sketch: string, text: string): boolean {
  const [head = "", ...middle] = sketch.split(UNKNOWN_TEXT);
  const tail = middle.pop();
  if (tail === undefined || !text.startsWith(head)) return false;
  let position = head.length;
  for (const piece of middle) {
    const start = text.indexOf(piece, position);
    if (start < 0) return false;
    position = start + piece.length;
  }
  return text.endsWith(tail) && text.length - tail.length >= position;
}
