import { planRound, type Round, withPlanner } from "../planning/round.ts";
import type { Plan, PlanOptions } from "../run/model.ts";
import { withRun } from "../run/run.ts";
import type { Workspace } from "../run/workspace.ts";
import { stateToLookAt } from "./beside-terraform.ts";
import { checkTranslation } from "./translated-program.ts";

/** Says what `apply` would do in its first round. It takes no lock, and writes nothing. */
export function plan(workspace: Workspace, options: PlanOptions = {}): Promise<Plan> {
  return withPlan(workspace, options, async (round) => round.plan);
}

/** Gives `use` the plan's steps, secrets and all, while its providers are still running. */
export function withPlan<T>(workspace: Workspace, options: PlanOptions, use: (round: Round) => Promise<T>): Promise<T> {
  return withRun(workspace, options, async (run) => {
    const reader = await stateToLookAt(workspace, (problem) => run.program.warnings.push(problem));
    return withPlanner(run, reader, options, async (planner) => {
      await checkTranslation(planner);
      const round = await planRound(planner, 1);
      run.emit({ event: "planned", plan: round.plan });
      return use(round);
    });
  });
}
