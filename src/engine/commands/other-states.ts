// Watches the Terraform states that a stack was imported from or exported to.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { OtherState } from "../../state/ownership/projects.ts";
import { readTerraformState } from "../../state/terraform.ts";
import { RETIRE } from "../../terraform/root/folder.ts";
import { type FolderState, readFolderState } from "../../terraform/state/folder-state.ts";
import { messageOf, type Problem, StillpointError } from "../../values/problem.ts";
import type { Workspace } from "../run/workspace.ts";

export async function movedStates(workspace: Workspace, others: readonly OtherState[]): Promise<Problem[]> {
  const found = await Promise.all(others.map((other) => ifMoved(workspace, other)));
  return found.flat();
}

async function ifMoved(workspace: Workspace, other: OtherState): Promise<Problem[]> {
  const since = other.event === "import" ? "it was imported" : "the stack was handed back";
  try {
    const { name, state } = (await read(workspace, other)) ?? {};
    if (!state || state.exported_from || state.lineage !== other.lineage || state.serial <= other.serial) return [];
    return [
      {
        message: `Two tools are managing the same objects: Terraform's state in ${name} has changed since ${since}.`,
        detail: `Neither knows what the other has made or deleted, so stop using one.\n${RETIRE}`,
      },
    ];
  } catch (error) {
    if (!(error instanceof StillpointError)) throw error;
    const message = `Cannot tell whether Terraform has been run since ${since}.`;
    return [{ message, detail: `${messageOf(error)}\n${RETIRE}` }];
  }
}

async function read(workspace: Workspace, { folder, file }: OtherState) {
  const { directory, env } = workspace;
  const place = folder ?? file;
  const path = resolve(directory, place ?? "");
  if (place === undefined || !existsSync(path)) return undefined;
  if (folder === undefined) return { name: place, state: await readTerraformState(place, directory, env) };
  return stateWithoutVariables(workspace, path);
}

export function stateWithoutVariables({ stackName, env }: Workspace, path: string): Promise<FolderState> {
  const noVariables = { params: {}, stackParams: {}, settings: [], trustsInit: true };
  return readFolderState({ directory: path, cwd: path, stackName, env, ...noVariables });
}
