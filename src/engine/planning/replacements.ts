import { IDENTIFIER, TRIGGER } from "../../knowledge/conventions/names.ts";
import { sourceAt } from "../../program/expression.ts";
import type { ResourceRecord } from "../../state/model.ts";
import { objectKey } from "../../state/model.ts";
import { isScope } from "../../values/dependencies.ts";
import { reachable } from "../../values/graph.ts";
import { parsePath } from "../../values/path.ts";
import type { Problem } from "../../values/problem.ts";
import { shellWord } from "../../values/shell-word.ts";
import { ObjectIndex } from "../resource/same-object.ts";
import type { DeleteStep, ResourceStep } from "../resource/steps.ts";
import type { Planner } from "./planner.ts";

/**
 * The replaced resources that this one lives in or is attached to, as a subnet is in its VPC.
 * A cloud will not delete those while this one exists, so it cannot wait to see whether their ids change.
 */
export function anchorsOf({ declaration, replacement }: ResourceStep, stepAt: Planner["stepAt"]): ResourceStep[] {
  const forcing = (replacement?.paths ?? []).filter((path) => !TRIGGER.test(path));
  const references = forcing.flatMap((path) => sourceAt(declaration.args, parsePath(path) ?? [])?.references ?? []);
  return references.flatMap(({ target, path }) => {
    const parent = stepAt(target.address);
    const isSameCloud = parent?.declaration.provider.source === declaration.provider.source;
    return parent?.replacement && isSameCloud && IDENTIFIER.test(String(path.at(-1))) ? [parent] : [];
  });
}

/** Settles the order and certainty of replacements that depend on each other. `steps` has dependencies first. */
export function reviseReplacements(planner: Planner, steps: readonly ResourceStep[]): void {
  const stepAt = (address: string) => planner.stepAt(address);
  const scopesDone = new Set<string>();
  const stepsOnce = (dependency: string): readonly (ResourceStep | undefined)[] => {
    if (!isScope(dependency)) return [stepAt(dependency)];
    if (scopesDone.has(dependency)) return [];
    scopesDone.add(dependency);
    return planner.scopes.stepsIn(dependency);
  };
  // Terraform passes `create_before_destroy` on to all that a resource depends on, whether or not the resource changes.
  const passing = steps.filter(
    ({ declaration: { args, lifecycle } }) => args.kind === "computed" && lifecycle.createBeforeDestroy,
  );
  const below = (step: ResourceStep) => step.dependencies.flatMap(stepsOnce).filter((each) => each !== undefined);
  for (const step of reachable(passing, below))
    if (step.replacement) step.replacement = { ...step.replacement, order: "create-first" };
  scopesDone.clear();
  for (const step of steps.toReversed()) {
    if (step.replacement?.order !== "create-first") continue;
    // The old object outlives the creation of the new one, so what it stands on must too.
    const parents = step.replacement.certain ? step.dependencies.flatMap(stepsOnce) : anchorsOf(step, stepAt);
    for (const parent of parents) {
      if (parent?.replacement) parent.replacement = { ...parent.replacement, order: "create-first" };
    }
  }
  for (const step of steps) {
    if (!step.replacement || step.replacement.certain) continue;
    const goesFirst = ({ replacement }: ResourceStep) => replacement?.certain && replacement.order === "delete-first";
    const isSure = ({ action, replacement }: ResourceStep) => action === "create" || replacement?.certain;
    if (anchorsOf(step, stepAt).some(goesFirst) || step.renewals?.some(isSure))
      step.replacement = { ...step.replacement, certain: true };
  }
}

function isProtected(planner: Planner, { address, protect }: ResourceRecord): boolean {
  const declaration = planner.run.program.find(address);
  return ((declaration?.kind === "resource" ? declaration.lifecycle.protect : undefined) ?? protect) === true;
}

/** What the plan would destroy, but must not. */
export function destructionProblems(
  planner: Planner,
  steps: readonly ResourceStep[],
  deletions: readonly DeleteStep[],
): Problem[] {
  const { run, options } = planner;
  const lift = "To allow that, declare it with protect: false.";
  const replaced = steps.flatMap(({ declaration, replacement, refreshed }) => {
    if (!replacement || !refreshed || !isProtected(planner, refreshed)) return [];
    const cause = replacement.paths.length > 0 ? ` because of ${replacement.paths.join(", ")}` : "";
    return [
      run.problem(
        { message: `It is protected, but ${replacement.certain ? "would" : "may"} be replaced${cause}. ${lift}` },
        declaration,
      ),
    ];
  });
  const adopters = new ObjectIndex(steps, ({ adopts, refreshed }) => (adopts ? refreshed : undefined));
  const deleted = deletions.flatMap(({ stored, refreshed }) => {
    if (!refreshed || stored.deposed) return [];
    const adopter = adopters.matching(refreshed, "same", "unsure", "elsewhere")[0]?.declaration;
    const move =
      adopter?.args.kind === "computed"
        ? `Use a "moved" block from ${stored.address}`
        : `Give that movedFrom: ${JSON.stringify(stored.address)}`;
    const remedy =
      adopter?.type === stored.type
        ? `${move} instead.`
        : `Run \`stillpoint state forget ${shellWord(stored.address)}\` first.`;
    const complaints = [
      isProtected(planner, stored) &&
        `It is protected, but would be deleted. ${lift} Apply that before you drop the declaration.`,
      adopter && `It would be deleted, yet ${adopter.address} adopts the same object. ${remedy}`,
      stored.adopted &&
        !stored.config &&
        !options.destroy &&
        "It was imported, but the program does not declare it, so it would be deleted. Call the generated code from the program, or use `stillpoint state forget`.",
    ];
    return complaints.flatMap((message) => (message ? [{ message, address: objectKey(stored) }] : []));
  });
  return [...replaced, ...deleted];
}
