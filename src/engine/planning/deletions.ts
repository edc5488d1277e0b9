import { cloudName } from "../../knowledge/conventions/names.ts";
import { inputsOf } from "../../program/needs.ts";
import { type Intent, objectKey, type ResourceRecord } from "../../state/model.ts";
import { dependenciesCovering, dependencyEdges } from "../../values/dependencies.ts";
import { reachable } from "../../values/graph.ts";
import type { Problem } from "../../values/problem.ts";
import { shellWord } from "../../values/shell-word.ts";
import { addressesOf, recover } from "../resource/prior.ts";
import { mayYetAppear } from "../resource/reads.ts";
import { upgradeRecord } from "../resource/records.ts";
import { refreshOrFindRenamed } from "../resource/recovery/renamed.ts";
import { ObjectIndex } from "../resource/same-object.ts";
import { compareServers } from "../resource/settings.ts";
import { type DeleteStep, MustWait, type ResourceStep } from "../resource/steps.ts";
import type { Waiting } from "../run/model.ts";
import { Interrupted } from "../run/run.ts";
import type { Workspace } from "../run/workspace.ts";
import { awaitedAddresses } from "./expansions.ts";
import type { Ownership } from "./ownership.ts";
import type { Planner } from "./planner.ts";
import { markRenames } from "./renames.ts";
import { retentionTest, spareIfRetained } from "./retention.ts";
import { selectDeletions, unresolvedLaters } from "./selection.ts";
import type { SharedObjects } from "./shared-objects.ts";
import { StoredObjects } from "./stored.ts";

const REMOVED = 'its "removed" block says to leave the object as it is';

export interface Deletions {
  readonly steps: readonly DeleteStep[];
  readonly waiting: readonly (Waiting & { readonly isBlocked?: boolean })[];
  /** Interrupted creates that turn out to have made nothing. */
  readonly voided: readonly Intent[];
}

/** Plans the deletion of what state holds and the program no longer declares. On destroy, that is everything. */
export async function planDeletions(
  planner: Planner,
  steps: readonly ResourceStep[],
  ownership: Ownership,
  shared: SharedObjects,
): Promise<Deletions> {
  const { run, state, options } = planner;
  const resources = run.program.declarations.flatMap((each) =>
    each.kind === "resource" && !options.destroy ? [each] : [],
  );
  const declared = new Set(resources.flatMap((each) => addressesOf(run, each)));
  const records = [...state.resources.values()];
  const isAwaited = options.destroy ? () => false : awaitedAddresses(run.program);
  const isLeftOver = ({ address, deposed }: ResourceRecord | Intent) =>
    deposed !== undefined || !(declared.has(address) || isAwaited(address));
  const interrupted = [...state.pending.values()].filter(
    (intent) => intent.action === "create" && isLeftOver(intent) && !state.resources.has(objectKey(intent)),
  );
  const leftOver = [...records.filter(isLeftOver), ...interrupted].filter(ownership.mayOwn);
  if (leftOver.length === 0) return { steps: [], waiting: [], voided: [] };
  const replaced = steps.filter(({ action }) => action === "replace").map(({ declaration }) => declaration.address);
  const chosen = selectDeletions(
    planner,
    leftOver,
    replaced,
    records.filter((record) => !isLeftOver(record)),
  );

  const objects = new StoredObjects(planner);
  const isRetained = retentionTest(run);
  const found: DeleteStep[] = [];
  const waiting: Deletions["waiting"][number][] = chosen
    .filter((stored) => !ownership.owns(stored))
    .map((stored) => ({ address: stored.address, reason: ownership.whyNotDeleted(stored), isBlocked: true }));
  const voided: Intent[] = [];
  const planOne = (stored: ResourceRecord | Intent) =>
    objects.use(stored, async (resourceType, provider): Promise<DeleteStep | undefined> => {
      if ("attributes" in stored && run.program.deletionRuleAt(stored.address)?.forgets)
        return { resourceType, stored, refreshed: null, sparedBecause: REMOVED };
      // Until the end it stands as a deletion, so that it is held back like one, and a rename is noticed.
      if ("attributes" in stored && isRetained(stored))
        return { resourceType, stored, refreshed: await upgradeRecord(resourceType, stored), isRetained: true };
      if ("attributes" in stored) {
        const upgraded = await upgradeRecord(resourceType, stored);
        const read = await refreshOrFindRenamed(resourceType, upgraded, state, run.signal);
        return { resourceType, stored, refreshed: read ?? (mayYetAppear(upgraded) ? upgraded : null) };
      }
      const refreshed = await recover(run, state, provider, resourceType, stored);
      if (!refreshed) voided.push(stored);
      return refreshed && { resourceType, stored: refreshed, refreshed, isRetained: isRetained(refreshed) };
    });
  const planned = chosen.filter(ownership.owns).map((stored) =>
    planOne(stored).catch((error: unknown) => {
      if (error instanceof MustWait)
        waiting.push({ address: stored.address, reason: error.reason, isBlocked: error.isBlocked });
      else if (!(error instanceof Interrupted)) planner.problems.push(...run.problemsOf(error, objectKey(stored)));
    }),
  );
  const spareShared = sharedSparer(planner, steps);
  const isDeclared = (address: string) => options.destroy && run.program.find(address) !== undefined;
  for (const step of (await Promise.all(planned)).flatMap((each) => (each ? spareShared(each) : []))) {
    const { stored, refreshed, isRetained } = step;
    const { address } = stored;
    const isUnwanted = stored.restored && !isDeclared(address);
    const reason =
      refreshed &&
      !isRetained &&
      (isUnwanted ? onlyRestored(address, run.workspace) : await shared.objection(refreshed));
    if (reason) waiting.push({ address, reason, isBlocked: true });
    else found.push(step);
  }
  found.sort((a, b) => a.stored.address.localeCompare(b.stored.address, "en", { numeric: true }));
  markRenames(mayBeRenamed(planner, found), steps, run.workspace.specFile !== undefined);

  const heldBack = holdBack(planner, found, [...waiting, ...records.filter(({ address }) => isAwaited(address))]);
  const reason = "it may still be declared or needed by something that is waiting";
  return {
    steps: found.filter((step) => !heldBack(step)).map(spareIfRetained),
    waiting: [...waiting, ...found.filter(heldBack).map(({ stored }) => ({ address: stored.address, reason }))],
    voided,
  };
}

function onlyRestored(address: string, { stackName }: Workspace): string {
  return (
    "it had been let go, and only a restore has brought its record back, so it is not deleted. Declare it, " +
    `let it go with \`stillpoint state forget ${shellWord(address)} --stack ${stackName}\`, ` +
    `or allow its deletion with \`stillpoint state claim --stack ${stackName}\``
  );
}

/** An object that a declared resource manages too is not deleted. Only the leftover record of it is dropped. */
function sharedSparer({ warnings }: Planner, steps: readonly ResourceStep[]): (step: DeleteStep) => DeleteStep {
  const staying = steps.filter(({ action, adopts }) => !adopts && (action === "none" || action === "update"));
  const owners = new ObjectIndex(staying, ({ refreshed }) => refreshed);
  return (step) => {
    const object = step.refreshed;
    if (!object) return step;
    const [sure] = owners.matching(object, "same");
    // Another tool doomed it, perhaps under a second provider that reaches the object that is in use.
    const isInherited = step.stored.deposed !== undefined && step.stored.config === undefined;
    const owner = sure ?? (isInherited ? owners.matching(object, "unsure", "elsewhere")[0] : undefined);
    if (!owner) {
      const [twin] = owners.matching(object, "elsewhere");
      if (
        twin &&
        compareServers(object.attributes, object.provider.settings, twin.resourceType.ref.settings) !== "different"
      )
        warnings.push(mayBeTwins(step.stored, twin));
      return step;
    }
    const sparedBecause = `${owner.declaration.address} ${sure ? "manages" : "has its id, and may manage"} the same object`;
    warnings.push({
      address: objectKey(step.stored),
      message: `It is only dropped from state, since ${sparedBecause}.`,
      ...(!sure && { detail: "If it is another object, delete it yourself." }),
    });
    return { ...step, refreshed: null, sparedBecause };
  };
}

function mayBeTwins(stored: ResourceRecord, { declaration }: ResourceStep): Problem {
  const address = objectKey(stored);
  return {
    address,
    message: `It would be deleted, and ${declaration.address} has its id, through another provider configuration.`,
    detail: `If both reach the same server, that is one object. To keep it, run \`stillpoint state forget ${shellWord(address)}\`.`,
  };
}

/** What a waiting `later` may declare again is not renamed just because something new has its arguments. */
function mayBeRenamed(planner: Planner, found: readonly DeleteStep[]): DeleteStep[] {
  const inputs = unresolvedLaters(planner).flatMap((later) => inputsOf(planner.run.program, later));
  const awaited = new Set(
    inputs
      .flatMap((input) => [input.address, ...(planner.ready(input)?.dependencies ?? [])])
      .flatMap(dependenciesCovering),
  );
  return found.filter(
    ({ stored }) => cloudName(stored.attributes) || !stored.dependencies.some((address) => awaited.has(address)),
  );
}

/** Tells which deletions must wait for a later round. */
function holdBack(
  planner: Planner,
  found: readonly DeleteStep[],
  waiting: readonly Pick<Waiting, "address">[],
): (step: DeleteStep) => boolean {
  const { state, options, outcomes } = planner;
  const mayBeDeclared = ({ stored, renamedTo }: DeleteStep) => hasLaters && !stored.deposed && !renamedTo;
  const hasLaters = !options.destroy && unresolvedLaters(planner).length > 0;
  const unsettled = [
    ...[...outcomes].filter(([, { status }]) => status === "waiting").map(([{ address }]) => address),
    ...waiting.flatMap(({ address }) => address ?? []),
    ...found.filter(mayBeDeclared).map(({ stored }) => stored.address),
  ];
  const needed = reachable(
    unsettled,
    dependencyEdges([...state.resources.values(), ...state.pending.values()].filter(({ deposed }) => !deposed)),
  );
  // Deleted after its namesake is created, a renamed object would take that with it.
  return ({ stored, refreshed, renamedTo }) => refreshed !== null && !renamedTo && needed.has(stored.address);
}
