import { leftRunningBy } from "../../knowledge/conventions/left-running.ts";
import type { Problem } from "../../values/problem.ts";
import { shellWord } from "../../values/shell-word.ts";
import type { DeleteStep, ResourceStep } from "../resource/steps.ts";

/** The deletions that leave software running, in something that stays, and take away what it uses. */
export function leftWithoutMeans(steps: readonly ResourceStep[], deletions: readonly DeleteStep[]): Problem[] {
  const deleted = deletions.flatMap(({ refreshed }) => refreshed ?? []);
  return deleted.flatMap((object) => {
    const left = leftRunningBy(object);
    const used = left && deleted.find(left.uses);
    if (!used || !steps.some(({ refreshed, replacement }) => refreshed && !replacement && left.runsIn(refreshed)))
      return [];
    return {
      address: object.address,
      message: `Deleting it leaves its software running, which uses ${used.address}, and that would be deleted too.`,
      detail: `Keep it declared, or first apply it with another ${left.argument} or none. To go ahead, delete it first, with --target ${shellWord(object.address)}.`,
    };
  });
}
