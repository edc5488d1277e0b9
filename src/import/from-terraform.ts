import { existsSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { hasMoved } from "../engine/commands/beside-terraform.ts";
import type { Workspace } from "../engine/run/workspace.ts";
import type { VariableSetting } from "../program/params.ts";
import type { Output, ResourceRecord } from "../state/model.ts";
import { takenOverIn } from "../state/ownership/projects.ts";
import { readTerraformState, type TerraformState } from "../state/terraform.ts";
import { TERRAFORM_PROVIDER } from "../terraform/builtin/source.ts";
import { CONFIGURATION_NAME, holdsObjects, INITIALIZE, RETIRE } from "../terraform/root/folder.ts";
import { parseAlias } from "../terraform/state/addresses.ts";
import { filePlace } from "../terraform/state/backends.ts";
import { type FolderState, readFolderState, requireUnlocked } from "../terraform/state/folder-state.ts";
import { objectsOf } from "../terraform/state/objects.ts";
import { inheritedState } from "../terraform/state/records.ts";
import { frozenOutputs } from "../terraform/state/taken-over.ts";
import { messageOf, StillpointError } from "../values/problem.ts";
import type { Type } from "../values/schema.ts";
import { Dynamic, mapRecord } from "../values/value.ts";
import { type ImportOptions, type ImportResult, providerKey } from "./model.ts";
import { type Session, withSession } from "./session.ts";
import { Configuration } from "./terraform/configuration.ts";
import { checkCopy } from "./terraform/copies.ts";
import { settingsOf } from "./terraform/provider-settings.ts";
import { canTranslate, type Estate, importTranslated, providerInProgram } from "./terraform/translated.ts";
import { importValues } from "./terraform/untranslated.ts";
import { otherWorkspaces } from "./terraform/workspaces.ts";

export interface TerraformImportOptions extends ImportOptions {
  /** The folder from which `source` and `configuration` are found. */
  readonly cwd: string;
  /** The folder of the root module. The default is the state file's own. */
  readonly configuration?: string;
  /** What the state was applied with, beyond the files and the environment that Terraform reads by itself. */
  readonly variables?: readonly VariableSetting[];
  /** False writes the objects' values instead, with no module calls, loops or parameters. */
  readonly translate?: boolean;
}

/**
 * Takes over the objects of a Terraform state, and writes their program. It neither reads nor writes them in the cloud.
 * With no `source`, they are those that the stack has from the same configuration, or else those in its backend.
 */
export async function importTerraform(
  workspace: Workspace,
  source: string | undefined,
  options: TerraformImportOptions,
): Promise<ImportResult> {
  const given = source === undefined ? undefined : await readTerraformState(source, options.cwd, workspace.env);
  const folder = configurationFolder(source, workspace, options);
  const configuration = await Configuration.load(folder, workspace, options);
  workspace.state.workingCopy?.holdEmptyNote();
  const start = async (session: Session) => {
    const own = ownEstate(session, source);
    const inFolder = { folder: relative(workspace.directory, folder) || "." };
    if (own && options.translate !== false && canTranslate(session, configuration, own)) {
      const theirs = await requireCurrent(session, folder, options);
      await requireSamePlaces(session, configuration, theirs?.state ?? { resources: [] }, own);
      session.warnings.push(...(await otherWorkspaces(session, folder, theirs)));
      // An export of a stack that Terraform never had carries the stack's own lineage.
      session.takeFrom({
        ...(takenOverIn(session.state) ?? { lineage: session.state.lineage, serial: 0 }),
        ...inFolder,
      });
      return importTranslated(session, configuration, own);
    }
    if (own)
      throw new StillpointError([
        { message: "The stack's objects came from a configuration, and only a translation of it can carry them over." },
        ...configuration.missing,
      ]);
    const state = given ?? (await stateInBackend(session, folder, options));
    if (!holdsObjects(state)) throw new StillpointError(`${source ?? "Terraform's state"} holds no resources.`);
    const place = source === undefined ? undefined : await placeOfCopy(session, state, source, folder, options);
    session.takeFrom({ lineage: state.lineage, serial: state.serial, ...(place ?? inFolder) });
    session.warnings.push(...frozenOutputs(state));
    if (options.translate !== false && objectsOf(state).failures.length === 0) {
      const estate = {
        ...inheritedState(state, configuration.tree.config),
        outputs: typedOutputs(state),
        isOwn: false,
      };
      if (canTranslate(session, configuration, estate)) {
        await requireSamePlaces(session, configuration, state, estate);
        return importTranslated(session, configuration, estate);
      }
    }
    return importValues(session, state, configuration);
  };
  return withSession(workspace, options, start, isFromConfiguration);
}

/** A stack that was taken over or handed back lacks whatever Terraform has done since. */
async function requireCurrent(
  { workspace, state: own, warnings }: Session,
  directory: string,
  { cwd, variables: settings = [] }: TerraformImportOptions,
): Promise<FolderState | undefined> {
  const theirs = await readFolderState({ ...workspace, directory, cwd, settings }).catch((error: unknown) => {
    if (!(error instanceof StillpointError)) throw error;
    warnings.push({ message: "Cannot tell whether Terraform has a newer state.", detail: messageOf(error) });
    return undefined;
  });
  if (!theirs) return undefined;
  if (theirs.unreadable)
    warnings.push({
      message: `The stack's own state is imported. If Terraform has written to its "${theirs.unreadable}" backend since, that is left out.`,
    });
  warnings.push(...(await requireUnlocked(theirs)));
  if (theirs.state && hasMoved(theirs.state, own))
    throw new StillpointError({
      message: `Terraform's state in ${theirs.name} has changes that this stack's own lacks.`,
      detail: `To carry on from Terraform's, run \`stillpoint state import --force\` first.\n${RETIRE}`,
    });
  return theirs;
}

/** Checks a named state against the folder's own. Gives where to watch it, unless that is the folder's backend. */
async function placeOfCopy(
  session: Session,
  copy: TerraformState,
  source: string,
  directory: string,
  { cwd, variables: settings = [] }: TerraformImportOptions,
): Promise<{ file?: string } | undefined> {
  const { workspace, warnings } = session;
  // A file may be given just because the backend is out of reach.
  const current = await readFolderState({ ...workspace, directory, cwd, settings }).catch(() => undefined);
  if (!source.startsWith("s3://")) await requireUnlocked({ name: source, place: filePlace(source, cwd) });
  warnings.push(...(await checkCopy(copy, source, current)), ...(await otherWorkspaces(session, directory, current)));
  if (current?.state?.lineage === copy.lineage) return undefined;
  return source.startsWith("s3://") ? {} : { file: relative(workspace.directory, resolve(cwd, source)) };
}

/** A program that was translated for another workspace has that one's values as its defaults. */
async function requireSamePlaces(
  { connections }: Session,
  configuration: Configuration,
  state: Pick<TerraformState, "resources">,
  { resources }: Estate,
): Promise<void> {
  const used = new Map([...resources.values()].map(({ provider }) => [providerKey(provider), provider]));
  for (const provider of used.values()) {
    if (provider.source === TERRAFORM_PROVIDER) continue;
    const name = providerInProgram(provider);
    const declared = { source: provider.source, ...(provider.alias ? parseAlias(provider.alias) : { calls: [] }) };
    await connections.requireSamePlace(name, () =>
      settingsOf(declared, configuration, state, (version) => connections.settingsSchema(name, version)),
    );
  }
}

function isFromConfiguration({ declaredIn, inherited, adopted }: ResourceRecord): boolean {
  return declaredIn === CONFIGURATION_NAME || (inherited === true && !adopted);
}

function ownEstate({ state, existing }: Session, source: string | undefined): Estate | undefined {
  const records = [...state.resources.values()];
  const isOwn =
    records.some(({ declaredIn }) => declaredIn === CONFIGURATION_NAME) ||
    (takenOverIn(state) && (!existing || records.every(isFromConfiguration)));
  if (!isOwn) return undefined;
  if (source !== undefined)
    throw new StillpointError({
      message: "The stack has the configuration's objects already, and its own state may be newer than that one.",
      detail: "Run `stillpoint import terraform` with no state, to move the stack itself to TypeScript.",
    });
  if (state.pending.size > 0) throw new StillpointError("A write to this stack was interrupted. Run `apply` first.");
  return { ...state, isOwn: true };
}

async function stateInBackend(session: Session, directory: string, { cwd, variables = [] }: TerraformImportOptions) {
  const { workspace, warnings } = session;
  const found = await readFolderState({ ...workspace, directory, cwd, settings: variables });
  const { name, state, unreadable } = found;
  warnings.push(...(await requireUnlocked(found)));
  if (unreadable)
    throw new StillpointError(
      `Stillpoint cannot read the "${unreadable}" backend. Name a file that \`tofu state pull\` has written.`,
    );
  if (found.isUncertain)
    throw new StillpointError({ message: `Terraform has no objects in ${name}.`, detail: INITIALIZE });
  if (!state) throw new StillpointError(`Terraform has no state in ${name}. Name a state file.`);
  warnings.push(...(await otherWorkspaces(session, directory, found)));
  return state;
}

/** A program may give a set's members in another order. */
function typedOutputs({ outputs }: TerraformState): Record<string, Output> {
  return mapRecord(outputs, ({ value, type, sensitive }) => ({
    value: JSON.stringify(type ?? null).includes('["set"') ? new Dynamic(type as Type, value) : value,
    secrets: sensitive ? [[]] : [],
  }));
}

function configurationFolder(
  source: string | undefined,
  workspace: Workspace,
  { cwd, configuration }: TerraformImportOptions,
): string {
  if (configuration === undefined) {
    if (source === undefined) return workspace.directory;
    // Terraform keeps the state of a named workspace two folders down.
    return source.startsWith("s3://")
      ? cwd
      : dirname(resolve(cwd, source)).replace(/[\\/]terraform\.tfstate\.d[\\/][^\\/]+$/, "");
  }
  if (!existsSync(resolve(cwd, configuration))) throw new StillpointError(`There is no folder ${configuration}.`);
  return resolve(cwd, configuration);
}
