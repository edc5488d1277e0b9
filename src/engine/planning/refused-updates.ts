import { skippedVersionOf } from "../../knowledge/conventions/version-steps.ts";
import type { Problem } from "../../values/problem.ts";
import type { ResourceStep } from "../resource/steps.ts";
import type { Run } from "../run/run.ts";

/** The updates that a provider has planned, and its service is known to refuse. */
export function refusedUpdates(run: Run, steps: readonly ResourceStep[]): Problem[] {
  return steps.flatMap(({ action, declaration, refreshed, plan }) => {
    const message =
      action === "update" && refreshed && skippedVersionOf(declaration.type, refreshed.attributes, plan.attributes);
    return message ? [run.problem({ message }, declaration)] : [];
  });
}
