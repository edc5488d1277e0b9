import type { Reference } from "../../program/expression.ts";
import { sourceAt } from "../../program/expression.ts";
import { equal } from "../../values/equality.ts";
import { overlaps, type Path, valueAt } from "../../values/path.ts";
import type { Type } from "../../values/schema.ts";
import { isEmpty, isKnown, own, type Value } from "../../values/value.ts";
import { expose } from "../resource/arguments.ts";
import type { ResourceStep } from "../resource/steps.ts";
import type { Origin } from "../run/model.ts";
import type { Planner } from "./planner.ts";
import { couldBe, isComplete } from "./sketch.ts";

type Edit = Extract<Origin, { kind: "edit" }>;

export interface Tracing {
  readonly planner: Planner;
  readonly step: ResourceStep;
  readonly edit: Edit;
  /** A sketch of today's arguments, with the values that their references had at the last apply. */
  readonly withOldInputs: Value;
}

/** Says where a planned change at `path` comes from. */
export function originOf(tracing: Tracing, path: Path, type: Type): Origin {
  const { planner, step, edit } = tracing;
  const { declaration, args, upgraded, refreshed, settlement, plan } = step;
  const declared = valueAt(args.config, path);
  const differs = (other: Parameters<typeof valueAt>[0], from = declared) => !equal(type, valueAt(other, path), from);
  const hasDrifted =
    upgraded !== undefined && differs(upgraded.attributes, valueAt(refreshed?.attributes ?? null, path));
  const isProgramsOwn = declared !== null || !own(step.live.block.fields, String(path[0]))?.computed;
  // Terraform keeps no arguments, so the attributes that it last saw stand in for them.
  const inherited = refreshed?.inherited ? upgraded?.attributes : undefined;
  const wasUnset = isEmpty(declared) && (hasDrifted || !isProgramsOwn || step.action !== "update");
  const isOtherThanInherited = inherited && differs(inherited) && !wasUnset;
  // An import keeps none either. What it found, and is still there, can only have been taken out of the program.
  const isOtherThanImported =
    !isEmpty(declared) || (refreshed?.adopted === true && upgraded !== undefined && !wasUnset);
  if (refreshed?.config ? differs(refreshed.config) : inherited ? isOtherThanInherited : isOtherThanImported) {
    const source = sourceAt(declaration.args, path);
    const here = { ...edit, location: source?.location ?? edit.location };
    const references = source?.references ?? [];
    const comparable = refreshed?.config
      ? references
      : inherited
        ? references.filter(({ target }) => target.kind === "resource" || planner.ready(target)?.deferred)
        : references.filter(({ target }) => planner.ready(target)?.deferred);
    const cause = comparable.find((reference) => hasMoved(planner, step, reference));
    if (!cause) return here;
    const of = nameOf(planner, cause);
    const unedited = valueAt(tracing.withOldInputs, path);
    const isEdited =
      references.some((reference) => isNew(planner, step, reference)) ||
      !couldBe(type, unedited, valueAt(refreshed?.config ?? null, path));
    if (isEdited) return { ...here, follows: of };
    if (isComplete(unedited)) return { kind: "consequence", of };
    const through = references.find(({ target }) => target.kind === "data" && target.address !== of)?.target.address;
    return { kind: "consequence", of, through, mayBeEdited: true };
  }
  if (settlement?.retried.some((retried) => overlaps(path, retried))) return { kind: "retry" };
  // A set is shown as one change. Drift in it must not pass as the undoing of a settled member.
  const isOnlyUndone = settlement?.undone.some(
    (undone) => overlaps(path, undone.path) && !undone.beside.some((other) => overlaps(path, other)),
  );
  if (isOnlyUndone) return { kind: "undone" };
  if (!refreshed || !isKnown(valueAt(plan.attributes, path))) return { kind: "provider" };
  // A replacement starts afresh, so an unset value that changes there has not drifted.
  return hasDrifted || (step.action === "update" && isProgramsOwn) ? { kind: "drift" } : { kind: "provider" };
}

/** The change that a value follows from, wholly or in part. */
export function causeOf(origin: Origin): string | undefined {
  if (origin.kind === "consequence") return origin.of;
  return origin.kind === "edit" ? origin.follows : undefined;
}

/** Whether a reference gives another value than it did at the last apply. */
function hasMoved(planner: Planner, { refreshed }: ResourceStep, { target, path }: Reference): boolean {
  const outcome = planner.ready(target);
  if (!outcome) return false;
  const now = valueAt(outcome.value.value, path);
  // Nothing is stored of a data source, so any change in what refers to one is laid at its door.
  if (!outcome.step) return target.kind === "data" || !isKnown(now);
  const { upgraded, live } = outcome.step;
  if (!upgraded) return refreshed?.dependencies.includes(target.address) === true;
  return !equal("dynamic", now, valueAt(expose(live.block, upgraded.config, upgraded.attributes, []).value, path));
}

/** Whether it is to a resource that was not there to refer to at the last apply. */
function isNew(planner: Planner, { refreshed }: ResourceStep, { target }: Reference): boolean {
  const step = planner.ready(target)?.step;
  return step !== undefined && !step.upgraded && !refreshed?.dependencies.includes(target.address);
}

function nameOf(planner: Planner, { target }: Reference): string {
  const outcome = planner.ready(target);
  const changing = planner.scopes
    .sample(outcome?.dependencies ?? [])
    .find((address) => planner.stepAt(address)?.action !== "none");
  return target.kind === "resource" ? target.address : (changing ?? target.address);
}
