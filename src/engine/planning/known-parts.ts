// What is already known of the values that a provider's plan gives only as "known after apply".
import type { Declaration, ObjectDeclaration } from "../../program/declarations.ts";
import { expressionAt, partsOf } from "../../program/expression.ts";
import type { Output } from "../../state/model.ts";
import { fingerprint } from "../../values/equality.ts";
import { type Path, valueAt } from "../../values/path.ts";
import type { Block, Type } from "../../values/schema.ts";
import { mask, type Secrets, secretsBelow } from "../../values/secrets.ts";
import { isKnown, MASKED, type ObjectValue, own, UNKNOWN, type Value } from "../../values/value.ts";
import { evaluateArguments, secretsOf } from "../resource/arguments.ts";
import type { OutputChange, ValueChange } from "../run/model.ts";
import type { Planner } from "./planner.ts";
import { holdsTemplate, isComplete, Sketcher, withKnownParts } from "./sketch.ts";

export interface Configured {
  readonly block: Block;
  readonly config: ObjectValue;
  readonly secrets: Secrets;
}

interface Planned extends Configured {
  readonly planned: ObjectValue;
  readonly withOldInputs?: Value;
}

export async function addKnownParts(
  planner: Planner,
  { args }: Declaration,
  { block, config, secrets, planned, withOldInputs = UNKNOWN }: Planned,
  changes: readonly ValueChange[],
): Promise<readonly ValueChange[]> {
  if (changes.length === 0 || isKnown(config)) return changes;
  const sketch = holdsTemplate(args) ? await sketcherOf(planner).arguments(block, args) : config;
  return changes.map((change) => {
    const { path, type, origin } = change;
    const after = valueAt(planned, path);
    if (isKnown(after)) return change;
    const hidden = secretsBelow(secrets, path);
    const known = knownPart(planner, type, after, valueAt(sketch, path), hidden);
    const edited = valueAt(withOldInputs, path);
    const isInFunction = origin.kind === "edit" && origin.follows && isComplete(edited) && !isSpelledOut(args, path);
    if (known === undefined && !isInFunction) return change;
    return { ...change, known, withOldInputs: isInFunction ? shown(planner, edited, hidden) : undefined };
  });
}

export function addKnownOutputs(
  planner: Planner,
  changes: readonly OutputChange[],
  outputs: Readonly<Record<string, Output>>,
): Promise<OutputChange[]> {
  const described = changes.map(async (change) => {
    const [output, expression] = [own(outputs, change.name), own(planner.run.program.outputs, change.name)];
    if (!output || !expression || isKnown(output.value)) return change;
    const { secrets } = await planner.run.evaluator.evaluate(expression, planner.lookup);
    const sketch = await sketcherOf(planner).value(expression);
    const stored = own(planner.state.outputs, change.name)?.secrets ?? [];
    return {
      ...change,
      known: knownPart(planner, "dynamic", output.value, sketch, [...secrets, ...output.secrets, ...stored]),
    };
  });
  return Promise.all(described);
}

/** The data sources that are read during apply, with their arguments as far as they are known. */
export function deferredReads(
  planner: Planner,
  included: readonly Declaration[],
): Promise<(Configured & { readonly declaration: ObjectDeclaration })[]> {
  const deferred = included.flatMap((each) => (each.kind === "data" && planner.ready(each)?.deferred ? [each] : []));
  const reads = deferred.map(async (declaration) => {
    const { block } = await planner.run.packages.schemaOf(declaration);
    const args = await evaluateArguments(planner.run, declaration, block, planner.lookup);
    return { declaration, block, config: args.config, secrets: secretsOf(block, args) };
  });
  return Promise.all(reads);
}

function sketcherOf({ run, lookup }: Planner): Sketcher {
  return new Sketcher(async (leaf) => (await run.evaluator.evaluate(leaf, lookup)).value);
}

/** Undefined when the sketch shows no more than the plan. */
function knownPart(planner: Planner, type: Type, planned: Value, sketch: Value, secrets: Secrets): Value | undefined {
  if (sketch === null || sketch === UNKNOWN) return undefined;
  const known = shown(planner, withKnownParts(type, planned, sketch), secrets);
  return known !== undefined && fingerprint(type, known) !== fingerprint(type, mask(planned, secrets))
    ? known
    : undefined;
}

/** A secret that the program awaited is marked only once the text that holds it is there. */
function shown({ run }: Planner, sketch: Value, secrets: Secrets): Value | undefined {
  const masked = mask(sketch, [...secrets, ...run.program.exposedSecrets.findIn(sketch)]);
  return masked === MASKED ? undefined : masked;
}

/** Whether a sketch shows all that the program wrote at `path`. */
function isSpelledOut(args: Declaration["args"], path: Path): boolean {
  return partsOf(expressionAt(args, path) ?? args).every((part) =>
    part.kind === "reference" ? part.target.kind !== "later" : part.kind !== "derive" && part.kind !== "computed",
  );
}
