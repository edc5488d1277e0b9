import { indexBy } from "../../values/graph.ts";
import type { Problem } from "../../values/problem.ts";
import { ObjectIndex } from "../resource/same-object.ts";
import type { ResourceStep } from "../resource/steps.ts";
import type { Run } from "../run/run.ts";

/** With two owners, dropping either declaration would delete the other's object. */
export function adoptionProblems(run: Run, steps: readonly ResourceStep[]): Problem[] {
  if (!steps.some(({ adopts }) => adopts)) return [];
  const owners = new ObjectIndex(steps, ({ refreshed }) => refreshed);
  const adopters = steps.filter(({ adopts }) => adopts);
  return adopters.flatMap((adopter) => {
    const other = findOwner(adopter, owners);
    if (!other) return [];
    const message = `It adopts the object that ${other.declaration.address} manages. Keep one of the two.`;
    return [run.problem({ message }, adopter.declaration)];
  });
}

/** Of two that adopt one object, only the later one is at fault. */
function findOwner(adopter: ResourceStep, owners: ObjectIndex<ResourceStep>): ResourceStep | undefined {
  const alike = adopter.refreshed ? owners.matching(adopter.refreshed, "same", "unsure") : [];
  const own = alike.indexOf(adopter);
  return alike.find((step, index) => !step.adopts || index < own);
}

/** Two resources must not both take over one object. */
export function claimProblems(run: Run, steps: readonly ResourceStep[]): Problem[] {
  const claims = indexBy(steps, ({ stored }) => (stored ? [stored.address] : []));
  return [...claims].flatMap(([address, [first, second]]) =>
    first && second
      ? [
          run.problem(
            { message: `It is moved from ${address}, and so is ${first.declaration.address}.` },
            second.declaration,
          ),
        ]
      : [],
  );
}
