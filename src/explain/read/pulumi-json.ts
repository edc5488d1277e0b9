import { NOT_KNOWN, SIGNATURE_KEY, SIGNATURES } from "../../knowledge/other-tools/pulumi.ts";
import { childAt, type Path, parsePath } from "../../values/path.ts";
import {
  isObject,
  MASKED,
  mapChildren,
  type ObjectValue,
  own,
  textsIn,
  UNKNOWN,
  type Value,
} from "../../values/value.ts";
import { type ForeignPlan, NEW_SECRET, UNSEEN, type Unparsed } from "../model.ts";
import { overlapsAny, valueKey } from "../values.ts";
import { asList, asObject, asText, field } from "./json-document.ts";
import { isKnownOp, mergeSteps, type PulumiStep, typeOfUrn } from "./pulumi-steps.ts";

/** Reads the output of `pulumi preview --json`. */
export function readPulumiJson(document: ObjectValue): ForeignPlan {
  const failed = asList(document.diagnostics).some((entry) => field(entry, "severity") === "error");
  const unparsed: Unparsed[] = failed ? [{ message: "The preview failed, so this is a part." }] : [];
  const steps = asList(document.steps).flatMap((step, index) => {
    if (asText(field(step, "urn")) && isKnownOp(asText(field(step, "op")))) return [readStep(asObject(step))];
    unparsed.push({ message: `steps[${index}] has no URN, or an unknown operation.` });
    return [];
  });
  return { tool: "pulumi", changes: mergeSteps(steps), unparsed };
}

function readStep(step: ObjectValue): PulumiStep {
  const address = asText(step.urn);
  const state = (side: Value | undefined, part: string) => asObject(decode(field(side, part) ?? null));
  const [inputs, outputs] = [state(step.newState, "inputs"), state(step.oldState, "outputs")];
  const chosen = Object.entries(outputs).flatMap(([key, value]) => (Object.hasOwn(inputs, key) ? [] : [value]));
  const byProperty = field(step.newState, "propertyDependencies");
  const overall = textsIn(field(step.newState, "dependencies") ?? null);
  const dependenciesOf = (key: string) => (byProperty ? textsIn(field(byProperty, key) ?? null) : overall);
  const protection = protectionChange(step);
  return {
    address,
    op: protection && step.op === "same" ? "update" : asText(step.op),
    type: typeOfUrn(address),
    ...valuesOf(step, state(step.oldState, "inputs"), outputs, inputs),
    cause: field(step.oldState, "taint") === true ? "It is tainted: someone marked it for replacement." : protection,
    forces: textsIn(step.replaceReasons ?? null).map((key) => [key]),
    outputs: [field(step.oldState, "id") ?? null, ...chosen],
    comparesSecrets: true,
    declaration: address,
    references: new Map(Object.keys(inputs).map((key) => [key, dependenciesOf(key)])),
  };
}

function protectionChange({ oldState, newState }: ObjectValue): string | undefined {
  const [before, after] = [oldState, newState].map((state) => field(state, "protect") === true);
  if (!oldState || !newState || before === after) return undefined;
  return `Its protection from deletion is turned ${after ? "on" : "off"}.`;
}

/** The old and new inputs. Where the provider names a difference from what it read, that is the old value. */
function valuesOf(step: ObjectValue, oldInputs: ObjectValue, outputs: ObjectValue, inputs: ObjectValue) {
  const secretKeys = textsIn(
    [step.oldState, step.newState].map((side) => field(side, "additionalSecretOutputs") ?? null),
  );
  const before = new Map(Object.entries(oldInputs));
  const after = new Map(Object.entries(inputs));
  for (const [key, { paths, fromInputs }] of namedChanges(step)) {
    const wanted = own(inputs, key) ?? null;
    const [declared, read] = [own(oldInputs, key) ?? null, own(outputs, key)];
    const source = fromInputs || read === undefined ? declared : read;
    const observed = relevantPart(source, [declared, wanted], [key], overlapsAny(paths));
    const next = renewSecrets(wanted, [key], overlapsAny(paths.length > 0 ? paths : [[key]]));
    const old = [observed, source, declared].find((candidate) => valueKey(candidate) !== valueKey(next));
    before.set(key, old === undefined ? declared : old);
    after.set(key, old === undefined ? UNSEEN : next);
  }
  for (const key of new Set([...secretKeys, ...Object.keys(outputs).filter((name) => outputs[name] === MASKED)])) {
    const [old = null, next = null] = [before.get(key), after.get(key)];
    if (old !== null) before.set(key, MASKED);
    if (next !== null && next !== UNKNOWN) after.set(key, valueKey(old) === valueKey(next) ? MASKED : NEW_SECRET);
  }
  return { before: Object.fromEntries(before), after: Object.fromEntries(after) };
}

/** The properties that the provider says differ, and whether it compared with the old inputs or with what it read. */
function namedChanges(step: ObjectValue): Map<string, { paths: Path[]; fromInputs: boolean }> {
  const keys = textsIn([step.diffReasons ?? null, step.replaceReasons ?? null]);
  const named = new Map(keys.map((key) => [key, { paths: [] as Path[], fromInputs: false }]));
  for (const [text, detail] of Object.entries(asObject(step.detailedDiff))) {
    const path = parsePath(text) ?? [text];
    const entry = named.get(String(path[0])) ?? { paths: [], fromInputs: false };
    entry.paths.push(path);
    entry.fromInputs ||= field(detail, "inputDiff") === true;
    named.set(String(path[0]), entry);
  }
  return named;
}

/** Leaves out the keys that the cloud filled in, unless the provider names them as differences. */
function relevantPart(value: Value, inputs: readonly Value[], path: Path, isNamed: (path: Path) => boolean): Value {
  const below = (step: string | number) => inputs.map((input) => childAt(input, step) ?? null);
  const inner = mapChildren(value, (child, step) => relevantPart(child, below(step), [...path, step], isNamed));
  if (!isObject(inner)) return inner;
  const matters = (key: string) => below(key).some((input) => input !== null) || isNamed([...path, key]);
  return Object.fromEntries(Object.entries(inner).filter(([key]) => matters(key)));
}

/** Secrets are blinded, so any that lies on a changed path may be what changes. */
function renewSecrets(value: Value, path: Path, isChanged: (path: Path) => boolean): Value {
  if (value === MASKED) return isChanged(path) ? NEW_SECRET : value;
  return mapChildren(value, (child, step) => renewSecrets(child, [...path, step], isChanged));
}

function decode(value: Value): Value {
  if (value === NOT_KNOWN) return UNKNOWN;
  if (value === "[secret]" || field(value, SIGNATURE_KEY) === SIGNATURES.secret) return MASKED;
  const inner = mapChildren(value, decode);
  if (!isObject(inner)) return inner;
  return Object.fromEntries(Object.entries(inner).filter(([key]) => key !== "__defaults" && key !== "__meta"));
}
