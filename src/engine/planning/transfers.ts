import type { Digest } from "../../converge/index.ts";
import { type ObjectId, objectKey, type State } from "../../state/model.ts";
import type { Problem } from "../../values/problem.ts";
import { shellWord } from "../../values/shell-word.ts";
import { own } from "../../values/value.ts";
import { addressesOf } from "../resource/prior.ts";
import { groupAsDeclared, type Identified } from "../resource/same-object.ts";
import type { DeleteStep, ResourceStep } from "../resource/steps.ts";
import type { Planner } from "./planner.ts";

const MARK_LENGTH = 16;

/** A program that has not caught up with a move between stacks would make the object twice, or delete it. */
export function transferProblems(
  { run, state, options }: Planner,
  steps: readonly ResourceStep[],
  deletions: readonly DeleteStep[],
): Problem[] {
  const { movedOut, movedIn } = state.notes ?? {};
  if (!movedOut && !movedIn) return [];
  if (options.destroy)
    return deletions.flatMap(({ stored, refreshed, sparedBecause }) =>
      refreshed || sparedBecause ? [] : (unseenArrival(state, stored) ?? []),
    );
  const remade = steps.flatMap(({ declaration, stored }) =>
    (stored ? [] : addressesOf(run, declaration)).flatMap((address) => {
      const place = own(movedOut ?? {}, address);
      if (place === undefined) return [];
      const message = `It has been moved to ${place}, but is still declared here.`;
      const detail = `Take it out of this program, or update your copy. To have a new one made, run \`stillpoint state forget ${shellWord(address)}\`.`;
      return run.problem({ message, detail }, declaration);
    }),
  );
  const dropped = deletions.flatMap(({ stored: { address, deposed } }) => {
    const place = own(movedIn ?? {}, address);
    if (place === undefined || deposed) return [];
    return {
      address,
      message: `It has been moved here from ${place}, but this program does not declare it yet.`,
      detail: `Declare it, or update your copy. Under another address, give it movedFrom: ${JSON.stringify(address)}.`,
    };
  });
  const unseen = steps.flatMap(({ stored, refreshed }) => (stored && !refreshed && unseenArrival(state, stored)) || []);
  return [...remade, ...dropped, ...unseen];
}

/** An id may be a secret, and notes are not sealed. */
export function objectMark(record: Identified, digest: Digest): string {
  return digest(groupAsDeclared(record)).slice(0, MARK_LENGTH);
}

/** Where a plan may reach what another stack now manages. */
export function transferWarnings(
  { run, state, knowledge }: Planner,
  steps: readonly ResourceStep[],
  deletions: readonly DeleteStep[],
): Problem[] {
  const { movedOut = {}, movedObjects } = state.notes ?? {};
  if (!movedObjects) return [];
  const adopted = steps.flatMap(({ declaration, adopts, refreshed }) => {
    const place = adopts && refreshed && own(movedObjects, objectMark(refreshed, knowledge.digest));
    if (!place) return [];
    const message = `It adopts an object with the id of one that was moved to ${place}.`;
    const detail = "If that stack still has it, either could delete it. Bring it back with `stillpoint state move`.";
    return run.problem({ message, detail }, declaration);
  });
  const going = [...deletions, ...steps.filter(({ replacement }) => replacement)];
  const endangering = going.flatMap(({ stored, refreshed }) => {
    const moved = stored?.partedFrom?.filter((address) => own(movedOut, address) !== undefined) ?? [];
    if (!stored || !refreshed || moved.length === 0) return [];
    const named = moved.map((address) => `${address}, now in ${own(movedOut, address)}`).join("; ");
    return {
      address: objectKey(stored),
      message: `It would be deleted, and may take along all or part of what was moved: ${named}.`,
      detail: "If one is part of the other, as a schema is of a database, move this too, or give it retainOnDelete.",
    };
  });
  return [...adopted, ...endangering];
}

/** A restored record of what another stack now manages. Whatever this one did to the object would be behind its back. */
export function restoredAfterMove(
  { run }: Planner,
  steps: readonly ResourceStep[],
  deletions: readonly DeleteStep[],
): Problem[] {
  const stack = `--stack ${run.workspace.stackName}`;
  return [...steps, ...deletions.filter(({ refreshed }) => refreshed)].flatMap(({ stored }) => {
    if (stored?.movedTo === undefined) return [];
    return {
      address: stored.address,
      message: `It has been moved to ${stored.movedTo}, and only a restore has brought its record back.`,
      detail:
        `To leave it to that stack, run \`stillpoint state forget ${shellWord(stored.address)} ${stack}\`.\n` +
        `If that stack no longer has it, take it back with \`stillpoint state claim ${stack}\`.`,
    };
  });
}

/** For an object that is not found. If it has just been moved here, the provider may only be looking elsewhere. */
export function unseenArrival({ notes }: State, { address, deposed }: ObjectId): Problem | undefined {
  const place = own(notes?.movedIn ?? {}, address);
  if (place === undefined || deposed) return undefined;
  return {
    address,
    message: `It has been moved here from ${place}, but this program's provider does not find it.`,
    detail: `Check the provider's settings. If it is really gone, run \`stillpoint state forget ${shellWord(address)}\`.`,
  };
}
