import type { Plan } from "../engine/run/model.ts";
import { shellWord } from "../values/shell-word.ts";
import { safeLine } from "./text.ts";

/** Which stack a plan is for, and what it leaves out. Empty when the plan does not say. */
export function describeScope({ stack, destroy, targets = [], excludes = [] }: Plan): string {
  const limits = [
    ...targets.map((selector) => `--target ${shellWord(selector)}`),
    ...excludes.map((selector) => `--exclude ${shellWord(selector)}`),
  ];
  const sentences = [
    stack !== undefined && `Stack: ${stack}${destroy ? " (destroy)" : ""}`,
    limits.length > 0 && `Limited by ${limits.join(" ")}, so other changes may be pending`,
  ];
  return safeLine(sentences.filter(Boolean).join(". "));
}
