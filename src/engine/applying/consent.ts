import { selects } from "../../values/address.ts";
import type { Problem } from "../../values/problem.ts";
import { shellWord } from "../../values/shell-word.ts";
import { renamedBeforeDelete, TO_DELETE_FIRST, whyLeftBehind } from "../planning/renamed-parents.ts";
import type { Round } from "../planning/round.ts";
import { siblingPrograms } from "../planning/siblings.ts";
import { type ApplyOptions, type Change, renameAdvice } from "../run/model.ts";

/** The replacements and renames that nobody has agreed to, for a run with no person at the prompt. */
export function missingConsent({ plan, planner }: Round, { allowReplace = [], replace = [] }: ApplyOptions): Problem[] {
  const named = typeof allowReplace === "boolean" ? [] : allowReplace;
  const isAllowed = (address: string) =>
    allowReplace === true || named.some((selector) => selector === "*" || selects(selector, address));
  const hasOption = (address: string) => planner.stepAt(address)?.declaration.lifecycle.allowReplace === true;

  const siblings = siblingPrograms(planner);

  function objection(change: Change): string | undefined {
    const { address, action, replacement, renamedTo } = change;
    const owner = planner.state.resources.get(address)?.declaredIn;
    if (action === "delete" && owner !== undefined && siblings.includes(owner) && !isAllowed(address)) {
      return `It would be deleted, but ${owner} made it. To go ahead, pass --allow-replace ${shellWord(address)}.`;
    }
    if (renamedTo) {
      if (isAllowed(address) || isAllowed(renamedTo) || hasOption(renamedTo)) return undefined;
      const keep = `To keep it, ${renameAdvice(change)}.`;
      return `It would be deleted, and made again as ${renamedTo}. ${keep} To go ahead, pass --allow-replace ${shellWord(address)}.`;
    }
    if (!replacement || replace.includes(address) || named.includes(address) || hasOption(address)) return undefined;
    const parent = renamedBeforeDelete(planner, planner.stepAt(address));
    if (parent !== undefined)
      return `${whyLeftBehind(parent)} ${TO_DELETE_FIRST} To go ahead, allow it by name: --allow-replace ${shellWord(address)}`;
    const { paths, certain, tagsOnly, cause, triggeredBy } = replacement;
    if (isAllowed(address) && !tagsOnly) return undefined;
    const why =
      cause === "tainted" ? "its create failed" : `of ${triggeredBy ?? (paths.join(", ") || "the provider's plan")}`;
    const way = tagsOnly ? "Tags or labels alone force this, so it must be allowed by name:" : "To allow that, pass";
    return `It ${certain ? "would" : "may"} be replaced because ${why}. ${way} --allow-replace ${shellWord(address)}`;
  }

  return plan.changes.flatMap((change) => {
    const message = objection(change);
    return message ? [{ message, address: change.address, location: change.location }] : [];
  });
}
