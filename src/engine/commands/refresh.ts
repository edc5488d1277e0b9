import { isDeepStrictEqual } from "node:util";
import { type Entry, objectKey, type ResourceRecord } from "../../state/model.ts";
import { StillpointError } from "../../values/problem.ts";
import { describeDrift } from "../planning/describe.ts";
import { Ownership } from "../planning/ownership.ts";
import { throwProblems, withPlanner } from "../planning/round.ts";
import { StoredObjects } from "../planning/stored.ts";
import { unseenArrival } from "../planning/transfers.ts";
import { checkWhereabouts, type Sighting } from "../planning/whereabouts.ts";
import { isAwaitedCreate } from "../resource/reads.ts";
import { isKnownGone, isSameRecord, upgradeRecord } from "../resource/records.ts";
import { refreshOrFindRenamed } from "../resource/recovery/renamed.ts";
import { MustWait } from "../resource/steps.ts";
import type { Drift, LockingOptions } from "../run/model.ts";
import { Interrupted, withRun } from "../run/run.ts";
import { comesFrom, droppingStaleOutputs, warnOfOutputs } from "../run/stale-outputs.ts";
import type { Workspace } from "../run/workspace.ts";
import { withOwnStack } from "./locking.ts";
import { checkTranslation } from "./translated-program.ts";

/** Reads every object in state and stores what it finds. It writes nothing to a provider, and makes no receipts. */
export async function refresh(workspace: Workspace, options: LockingOptions = {}): Promise<Drift[]> {
  return (await refreshState(workspace, options)).drift;
}

/** `newSettings` counts the records that now hold other provider settings. */
export function refreshState(
  workspace: Workspace,
  options: LockingOptions,
): Promise<{ drift: Drift[]; newSettings: number }> {
  return withRun(workspace, options, (run) =>
    withOwnStack(run, "refresh", options, (journal) =>
      withPlanner(run, journal, { ...options, fromState: true }, async (planner) => {
        await checkTranslation(planner);
        const objects = new StoredObjects(planner);
        const entries: Entry[] = [];
        const sightings: Sighting[] = [];
        let newSettings = 0;
        const read = (stored: ResourceRecord) =>
          objects.use(stored, async (resourceType) => {
            const upgraded = await upgradeRecord(resourceType, stored);
            const refreshed = await refreshOrFindRenamed(resourceType, upgraded, journal.state, run.signal);
            // It is no news, and to forget it would have it made a second time.
            if (!refreshed && (isKnownGone(stored) || isAwaitedCreate(stored))) return undefined;
            const unseen = refreshed ? undefined : unseenArrival(journal.state, stored);
            if (unseen) throw new StillpointError(unseen);
            sightings.push({ stored, fate: refreshed ? "read" : "missing" });
            if (!refreshed) entries.push({ op: "remove", id: { address: stored.address, deposed: stored.deposed } });
            else if (!isSameRecord(stored, refreshed)) entries.push({ op: "put", record: refreshed });
            if (refreshed && !isDeepStrictEqual(stored.provider.settings ?? {}, refreshed.provider.settings ?? {}))
              newSettings += 1;
            return describeDrift(resourceType.schema.block, upgraded, refreshed);
          });
        // Another project's providers may be set up for another account, where its objects would seem to be gone.
        const ownership = await Ownership.of(workspace, journal.state, run.program);
        for (const problem of ownership.warnings()) run.emit({ event: "warning", problem });
        const reads = [...journal.state.resources.values()].filter(ownership.owns).map((stored) =>
          read(stored).catch((error: unknown): undefined => {
            if (error instanceof MustWait)
              run.emit({
                event: "warning",
                problem: { address: objectKey(stored), message: `Not read: ${error.reason}.` },
              });
            else if (!(error instanceof Interrupted))
              planner.problems.push(...run.problemsOf(error, objectKey(stored)));
          }),
        );
        const drift = await Promise.all(reads);
        const { errors, warnings } = checkWhereabouts(planner, sightings);
        throwProblems(planner, errors);
        for (const problem of warnings) run.emit({ event: "warning", problem });
        const hadOutputs = Object.keys(journal.state.outputs);
        if (entries.length > 0) await droppingStaleOutputs(run, journal, true).record(...entries);
        const found = drift.filter((each) => each !== undefined);
        const changed = new Set(found.map(({ address }) => address));
        const isKept = (name: string) => Object.hasOwn(journal.state.outputs, name);
        warnOfOutputs(
          run,
          hadOutputs.filter((name) => !isKept(name)),
          hadOutputs.filter((name) => isKept(name) && comesFrom(run, name, changed)),
        );
        return { drift: found, newSettings };
      }),
    ),
  );
}
