import { needsAttention } from "../../../src/converge/model.ts";
import { type Case, isHarmless } from "./catalog.ts";
import type { Result } from "./trial.ts";

/** One thing that must hold of the cases that it applies to, given each apply's result. */
export interface Check {
  readonly title: string;
  readonly appliesTo: (each: Case) => boolean;
  readonly holds: (each: Case, results: readonly Result[]) => boolean;
}

type Difference = Result["differences"][number];

const canSettle = (each: Case) => !each.createFails;
const isRealFailure = (each: Case) => canSettle(each) && !isHarmless(each);
const isExplainable = (each: Case) => isHarmless(each) && !each.unexplained;

export function isQuiet(result: Result | undefined): boolean {
  return result !== undefined && result.actions.length + result.errors.length === 0;
}

/** The differences in the arguments that the case is about. Which of two rivals loses can be a race. */
function ownDifferences({ name, truth, diffs = [] }: Case, { differences }: Result): Difference[] {
  const argumentOf = (path: string) => path.split(/[.[]/)[0];
  // Beside a value that was lost, a case may name a true default. In a fight, what is not declared is the rival's.
  const declared = diffs.filter((diff) => diff.declared !== null || diff.planned !== undefined);
  const failures = truth === "fight" || declared.length === 0 ? diffs : declared;
  const isNamed = (found: Difference) =>
    failures.some(
      ({ address, path }) =>
        found.address === `${name}/${address}` &&
        (path === "" || found.path === "" || argumentOf(path) === argumentOf(found.path)),
    );
  return differences.filter((found) => isNamed(found) || (truth === "fight" && needsAttention(found)));
}

/** The failure is listed as open, and no part of it as fine. Or a further write is known to mend it, and has. */
function isHonest(each: Case, result: Result): boolean {
  const own = ownDifferences(each, result);
  return own.every(needsAttention) && (own.length > 0 || each.healsOnSecondApply === true);
}

/** The object is on the server but not in state, so the error must not say that nothing was done. */
function admitsCreate(error: string): boolean {
  return (
    /\bsent\b/.test(error) && /\bmay exist\b/.test(error) && !/\b(not|never|nothing was) (sent|created)\b/i.test(error)
  );
}

export const ENGINE_CHECKS: readonly Check[] = [
  { title: "The second plan is empty", appliesTo: canSettle, holds: (_, [first]) => isQuiet(first) },
  { title: "It is empty after a second apply", appliesTo: canSettle, holds: (_, [, second]) => isQuiet(second) },
  {
    title: "A real failure is listed at its own argument, or repaired",
    appliesTo: isRealFailure,
    holds: (each, results) => results.every((result) => isHonest(each, result)),
  },
  {
    title: "A harmless difference is explained with no accept",
    appliesTo: isExplainable,
    holds: (_, results) => results.every((result) => isQuiet(result) && !result.differences.some(needsAttention)),
  },
  {
    title: "One that no rule can explain is listed",
    appliesTo: (each) => each.unexplained !== undefined,
    holds: (each, results) => results.every((result) => ownDifferences(each, result).some(needsAttention)),
  },
  {
    title: "A create that the provider fails is said to have been sent",
    appliesTo: (each) => !canSettle(each),
    holds: (_, [first]) => first?.errors.some(admitsCreate) === true,
  },
];

/** `wrap` takes only what is settled out of a plan, and leaves the rest to the CLI. */
export const WRAP_CHECKS: readonly Check[] = [
  {
    title: "A harmless difference is out of the second plan",
    appliesTo: isExplainable,
    holds: (_, [first]) => isQuiet(first),
  },
  { title: "It stays out after a second apply", appliesTo: isExplainable, holds: (_, [, second]) => isQuiet(second) },
  {
    title: "A real failure stays in the plan until it is repaired",
    appliesTo: isRealFailure,
    holds: (each, [first, second]) => !isQuiet(first) && (each.healsOnSecondApply === true || !isQuiet(second)),
  },
  {
    title: "A create that the provider fails is an error, and stays planned",
    appliesTo: (each) => !canSettle(each),
    holds: (_, [first]) => first !== undefined && first.errors.length > 0 && first.actions.includes("create"),
  },
];

/** The titles of the checks that a case fails. */
export function failedChecks(checks: readonly Check[], each: Case, results: readonly Result[]): string[] {
  return checks.filter(({ appliesTo, holds }) => appliesTo(each) && !holds(each, results)).map(({ title }) => title);
}
