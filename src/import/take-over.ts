import { isBlank } from "../engine/commands/beside-terraform.ts";
import { withLock } from "../engine/commands/locking.ts";
import { Ownership } from "../engine/planning/ownership.ts";
import { mayBeSame } from "../engine/resource/same-object.ts";
import type { LockingOptions } from "../engine/run/model.ts";
import { type Run, withRun } from "../engine/run/run.ts";
import type { Workspace } from "../engine/run/workspace.ts";
import { type ProviderDeclaration, providerAddress } from "../program/declarations.ts";
import { type Entry, objectKey, type ResourceRecord } from "../state/model.ts";
import { takenOverIn, withNotes } from "../state/ownership/projects.ts";
import { INITIALIZE } from "../terraform/root/folder.ts";
import { requireUnlocked } from "../terraform/state/folder-state.ts";
import { inheritedState } from "../terraform/state/records.ts";
import { frozenOutputs } from "../terraform/state/taken-over.ts";
import { type Problem, StillpointError } from "../values/problem.ts";
import { withAllSecrets } from "./secrets.ts";
import { checkCopy } from "./terraform/copies.ts";

export interface TakeOverOptions extends LockingOptions {
  /** A state file or `s3://bucket/key`. The default is the configuration's backend. */
  readonly file?: string;
  /** Replaces a state that the stack has already. It is given what that would forget, and throws to refuse. */
  readonly replace?: (forgotten: readonly string[]) => Promise<void>;
}

export interface TakeOverResult {
  readonly from: string;
  readonly objects: number;
  /** This very state had been taken over before, so nothing was written. */
  readonly wasDone: boolean;
  readonly warnings: readonly Problem[];
}

/** Makes Terraform's state the stack's own. It reads and writes nothing in a cloud, and leaves Terraform's files alone. */
export async function takeOver(workspace: Workspace, options: TakeOverOptions): Promise<TakeOverResult> {
  const { name: from, config, state: theirs, warnings } = await sourceOf(workspace, options.file);
  const inherited = inheritedState(theirs, config);
  const records = await withRun(workspace, options, async (run) => {
    // Checked as by `validate`, so that what Stillpoint cannot run is refused now, and no variable is needed.
    run.program.needsSecrets = false;
    await run.declare();
    return withAllSecrets(inherited, blockFinder(run));
  });
  const takenOver = { lineage: theirs.lineage, serial: theirs.serial };
  workspace.state.workingCopy?.holdEmptyNote();
  return withLock(workspace, "state import", options, async (writer) => {
    const { state } = writer;
    const result = { from, objects: records.length, warnings };
    const earlier = takenOverIn(state);
    if (!options.replace && earlier?.lineage === takenOver.lineage && earlier.serial === takenOver.serial)
      return { ...result, wasDone: true };
    const held = [...state.resources.values(), ...state.pending.values()];
    if (!isBlank(state)) {
      if (!options.replace)
        throw new StillpointError({
          message: `This stack has a state of its own already, at ${workspace.state.location}.`,
          detail: "To replace it with Terraform's, add --force. `stillpoint state restore` can undo that.",
        });
      const isKept = (record: ResourceRecord) => {
        const successor = inherited.resources.get(objectKey(record));
        return successor !== undefined && mayBeSame(successor, record);
      };
      await options.replace([...new Set(held.filter((each) => "action" in each || !isKept(each)).map(objectKey))]);
    }
    const { identity } = await Ownership.of(
      workspace,
      { ...state, resources: new Map(), pending: new Map() },
      undefined,
    );
    if (identity) writer.actAs?.(withNotes(identity, { takenOver, otherStates: undefined }));
    await writer.record(
      ...held.map(
        ({ address, deposed, ...rest }): Entry => ({
          op: "action" in rest ? "end" : "remove",
          id: { address, deposed },
        }),
      ),
      ...records.map((record): Entry => ({ op: "put", record })),
      { op: "outputs", outputs: inherited.outputs },
    );
    return { ...result, wasDone: false };
  });
}

async function sourceOf({ terraformState, stackName }: Workspace, file: string | undefined) {
  if (!terraformState)
    throw new StillpointError({
      message: "`state import` is for a folder of .tf files, and the program here is not one.",
      detail: "To bring Terraform's objects into a TypeScript program, use `stillpoint import terraform`.",
    });
  const found = await terraformState(file);
  const { state, name, unreadable } = found;
  if (unreadable)
    throw new StillpointError({
      message: `Stillpoint cannot read the "${unreadable}" backend.`,
      detail: "Run `tofu state pull > pulled.tfstate`, then `stillpoint state import pulled.tfstate`.",
    });
  const doubts = await requireUnlocked(found);
  if (found.isUncertain)
    throw new StillpointError({
      message: `Terraform has no objects for the workspace "${stackName}" in ${name}.`,
      detail: INITIALIZE,
    });
  if (!state) throw new StillpointError(`Terraform has no state for the workspace "${stackName}" in ${name}.`);
  const current = file === undefined ? undefined : await terraformState().catch(() => undefined);
  return {
    ...found,
    state,
    warnings: [...doubts, ...(await checkCopy(state, name, current)), ...frozenOutputs(state)],
  };
}

function blockFinder({ program, packages }: Run) {
  const declared = program.declarations.filter((each) => each.kind === "provider");
  const providers = new Map(declared.map((each) => [each.source, each]));
  return async ({ provider: { source }, type }: ResourceRecord) => {
    const provider = providers.get(source) ?? bareProvider(source);
    providers.set(source, provider);
    return (await packages.open(provider)).schemas.get("resource", type)?.block;
  };
}

function bareProvider(source: string): ProviderDeclaration {
  const args = { kind: "literal", value: {} } as const;
  return { kind: "provider", address: providerAddress({ source }), source, args, dependsOn: [], site: {} };
}
