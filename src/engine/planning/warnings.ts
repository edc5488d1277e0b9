import { objectKey } from "../../state/model.ts";
import type { Problem } from "../../values/problem.ts";
import { distinctProblems } from "../../values/problem.ts";
import type { ResourceStep } from "../resource/steps.ts";
import type { Run } from "../run/run.ts";
import { overwrittenRivals } from "./overwritten-rivals.ts";
import type { Planner } from "./planner.ts";
import { renamedParentWarnings } from "./renamed-parents.ts";
import { siblingWarnings } from "./siblings.ts";

export function warningsOf(planner: Planner, steps: readonly ResourceStep[]): Problem[] {
  return distinctProblems([
    ...planner.run.program.warnings,
    ...interruptions(planner),
    ...siblingWarnings(planner),
    ...protectionWarnings(planner.run, steps),
    ...idleMoves(planner, steps),
    ...steps.flatMap((step) => rivalWarnings(planner, step)),
    ...steps.flatMap((step) => renamedParentWarnings(planner, step)),
    ...planner.warnings,
    ...planner.providerWarnings.takeForPlan(),
  ]);
}

function interruptions({ state }: Planner): Problem[] {
  return [...state.pending.values()].map((intent) => ({
    address: objectKey(intent),
    message: `Its ${intent.action}, begun at ${intent.startedAt}, has no recorded outcome: it was interrupted, got no clear answer, or is still running.`,
  }));
}

/** Protection changes no object, so it is not among the changes, yet it takes an apply. */
function protectionWarnings(run: Run, steps: readonly ResourceStep[]): Problem[] {
  return steps.flatMap(({ declaration, stored }) => {
    const { protect } = declaration.lifecycle;
    if (!stored || protect === undefined || protect === (stored.protect ?? false)) return [];
    const message = protect ? "Its protection is stored by the next apply." : "Applying this lifts its protection.";
    return [run.problem({ message }, declaration)];
  });
}

/** A rival that a receipt still names has its notice, and one that changes or goes may no longer want its value. */
function rivalWarnings(planner: Planner, step: ResourceStep): Problem[] {
  return [...overwrittenRivals(planner, step)].flatMap(([rival, [argument]]) => {
    const isNamed = step.settlement?.undone.some(({ changedBy }) => changedBy === rival);
    if (isNamed || planner.stepAt(rival)?.action !== "none") return [];
    const message = `This update takes out of ${argument} what ${rival} declares. To keep it, declare it here too.`;
    return [planner.run.problem({ message }, step.declaration)];
  });
}

function idleMoves({ run, state }: Planner, steps: readonly ResourceStep[]): Problem[] {
  return steps.flatMap(({ declaration, stored }) => {
    const taken = stored ? undefined : declaration.lifecycle.movedFrom.find((address) => state.resources.has(address));
    if (!taken) return [];
    return [
      run.problem(
        { message: `It is not moved from ${taken}, because that is still declared. Apply the move first.` },
        declaration,
      ),
    ];
  });
}
