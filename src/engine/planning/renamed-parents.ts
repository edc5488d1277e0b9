// What lies in an object moves with it when that is renamed, so a delete under the old name misses it.
import { isNamePath, namesGiven } from "../../knowledge/conventions/names.ts";
import { parsePath, valueAt } from "../../values/path.ts";
import type { Problem } from "../../values/problem.ts";
import { nameClaimed, nameHeldBy } from "../resource/same-object.ts";
import type { ResourceStep } from "../resource/steps.ts";
import type { Planner } from "./planner.ts";

export function isRenamedInPlace({ action, refreshed, declaration, live }: ResourceStep): boolean {
  if (action !== "update" || !refreshed?.config) return false;
  return nameHeldBy(refreshed) !== nameClaimed(declaration.type, live.config);
}

/**
 * The address of a parent that loses the name by which a replacement's old object lies in it, before that is deleted.
 * No order helps with create-first, since the new object needs the new name.
 */
export function renamedBeforeDelete(planner: Planner, step: ResourceStep | undefined): string | undefined {
  const { replacement, refreshed: old } = step ?? {};
  if (!step || !old || replacement?.order !== "create-first") return undefined;
  const paths = replacement.paths.map((path) => parsePath(path) ?? []).filter((path) => !isNamePath(path));
  const places = paths.map((path) => valueAt(old.attributes, path));
  return step.dependencies.find((address) => {
    const parent = planner.stepAt(address);
    if (!parent || parent.resourceType.ref.source !== old.provider.source || !isRenamedInPlace(parent)) return false;
    const kept = namesGiven(parent.live.config);
    return namesGiven(parent.refreshed?.config ?? {}).some((name) => places.includes(name) && !kept.includes(name));
  });
}

export function whyLeftBehind(parent: string): string {
  return `Its old object would be deleted after ${parent} is renamed. The delete uses the old name, so it may miss the object and leave it unmanaged.`;
}

export const TO_DELETE_FIRST = "To have it deleted first, apply this change without create-before-destroy.";

export function renamedParentWarnings(planner: Planner, step: ResourceStep): Problem[] {
  const parent = renamedBeforeDelete(planner, step);
  if (parent === undefined) return [];
  return [planner.run.problem({ message: whyLeftBehind(parent), detail: TO_DELETE_FIRST }, step.declaration)];
}
