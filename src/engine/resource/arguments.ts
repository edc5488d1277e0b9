import type { Declaration } from "../../program/declarations.ts";
import type { Evaluated, Lookup } from "../../program/evaluate.ts";
import { SecretTexts } from "../../program/secret-texts.ts";
import { conform } from "../../values/conform.ts";
import { childAt, isWithin, type Path } from "../../values/path.ts";
import { StillpointError } from "../../values/problem.ts";
import { isSingle } from "../../values/proposed.ts";
import type { Block, Field } from "../../values/schema.ts";
import { fieldPatterns, mergeSecrets, type Secrets, schemaSecrets, writeOnlyPatterns } from "../../values/secrets.ts";
import {
  childrenOf,
  isObject,
  mapChildren,
  mapRecord,
  type ObjectValue,
  UNKNOWN,
  type Value,
} from "../../values/value.ts";
import type { Run } from "../run/run.ts";

/** A declaration's arguments, in the shape of its schema. */
export interface Arguments {
  readonly config: ObjectValue;
  /** Those that the program or a reference marked. The schema's own are not among them. */
  readonly marked: Secrets;
}

export async function evaluateArguments(
  run: Run,
  declaration: Declaration,
  block: Block,
  lookup: Lookup,
): Promise<Arguments> {
  const { value, secrets } = await run.evaluator.evaluate(declaration.args, lookup);
  const { config, secrets: marked, faults } = conform(block, value, secrets, run.checker.typesIn(declaration.args));
  if (faults.length > 0) throw new StillpointError(faults.map((message) => ({ message })));
  run.evaluator.seenSecrets.add(config, schemaSecrets(block));
  return { config, marked };
}

/** All that is secret in an object: by mark, by schema, or because the provider copied a marked value there. */
export function secretsOf(block: Block, { config, marked }: Arguments, ...versions: (Value | undefined)[]): Secrets {
  if (marked.length === 0) return schemaSecrets(block);
  const texts = new SecretTexts().add(config, marked);
  return mergeSecrets(marked, schemaSecrets(block), ...versions.map((version) => texts.findIn(version ?? null)));
}

export function withoutWriteOnly(block: Block, config: ObjectValue): ObjectValue {
  const patterns = writeOnlyPatterns(block);
  const strip = (value: Value, path: Path): Value =>
    patterns.some((pattern) => isWithin(path, pattern))
      ? null
      : mapChildren(value, (child, step) => strip(child, [...path, step]));
  return patterns.length === 0 ? config : mapRecord(config, (value, name) => strip(value, [name]));
}

/** What references to an object give: the program's value for an argument that it sets, and otherwise the object's. */
export function expose(
  block: Block,
  config: ObjectValue | undefined,
  attributes: ObjectValue,
  secrets: Secrets,
): Evaluated {
  return { value: config ? overlay(block, config, attributes) : attributes, secrets, attributes };
}

function overlay(block: Block, config: ObjectValue, attributes: Value): ObjectValue {
  return mapRecord(block.fields, (field, name) =>
    overlayField(field, config[name] ?? null, childAt(attributes, name) ?? null),
  );
}

function overlayField({ nested, writeOnly }: Field, declared: Value, actual: Value): Value {
  if (declared === null || writeOnly) return actual;
  if (!nested || declared === UNKNOWN) return declared;
  const merge = (element: Value, from: Value) => (isObject(element) ? overlay(nested.block, element, from) : element);
  if (isSingle(nested)) return merge(declared, actual);
  if (childrenOf(declared).length === 0) return actual;
  // A set's members cannot be lined up by place, and only the object's have the computed values.
  if (nested.nesting === "set")
    return fieldPatterns(nested.block, (field) => Boolean(field.computed)).length > 0 ? actual : declared;
  return mapChildren(declared, (element, step) => merge(element, childAt(actual, step) ?? null));
}
