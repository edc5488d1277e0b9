// In a folder of .tf files, Terraform may have the state. Stillpoint looks at it until it is taken over, and then watches it.
import type { StateReader } from "../../state/access.ts";
import type { State } from "../../state/model.ts";
import { otherStatesIn, takenOverIn } from "../../state/ownership/projects.ts";
import type { TerraformState } from "../../state/terraform.ts";
import { holdsObjects, INITIALIZE, RETIRE } from "../../terraform/root/folder.ts";
import type { FolderState } from "../../terraform/state/folder-state.ts";
import { messageOf, type Problem, StillpointError } from "../../values/problem.ts";
import { DEFAULT_STACK } from "../project/project-file.ts";
import type { Workspace } from "../run/workspace.ts";

type Own = Pick<State, "lineage" | "projects"> & {
  readonly resources: ReadonlyMap<string, unknown>;
  readonly pending: ReadonlyMap<string, unknown>;
};

/** Whether Stillpoint's own state says nothing yet of what exists. */
export function isBlank(own: Own): boolean {
  return own.resources.size + own.pending.size === 0 && !takenOverIn(own);
}

/** The stack's own state, or else Terraform's. Nothing is written to either. */
export async function stateToLookAt(workspace: Workspace, warn: (problem: Problem) => void): Promise<StateReader> {
  const { state: access, terraformState } = workspace;
  if (terraformState) access.workingCopy?.holdEmptyNote();
  const own = await access.read();
  if (terraformState && isBlank(own.state))
    return { ...own, state: (await lookAtTerraform(workspace, own.state, warn)) ?? own.state };
  for (const problem of await doubtsAbout(workspace, own.state)) warn(problem);
  return own;
}

/** For a stack whose own state is blank. Undefined when Terraform has nothing either. */
export async function lookAtTerraform(
  workspace: Workspace,
  own: Own,
  warn: (problem: Problem) => void,
): Promise<State | undefined> {
  const { workingCopy } = workspace.state;
  const theirs = await workspace.terraformState?.();
  const { state } = theirs ?? {};
  if (!theirs || !state || !(holdsObjects(state) || (own.lineage === "" && Object.keys(state.outputs).length > 0))) {
    if (theirs?.unreadable && !state) warn(outOfReach(workspace, theirs));
    else if (theirs?.isUncertain) warn(notInitialized(theirs));
    else if (own.lineage === "") workingCopy?.noteEmpty();
    return undefined;
  }
  const copy = theirs.unreadable ? `, as a copy pulled from the "${theirs.unreadable}" backend` : "";
  workingCopy?.say(`Reading Terraform's state from ${theirs.name}${copy}. It is not changed.`);
  const { inheritedState } = await import("../../terraform/state/records.ts");
  return inheritedState(state, theirs.config);
}

/** For a command that writes. It throws while the objects are Terraform's, and gives what to warn of. */
export async function requireTakenOver(workspace: Workspace, own: Own): Promise<Problem[]> {
  const unclear = unclearStack(workspace, own);
  if (unclear) throw new StillpointError(unclear);
  if (!workspace.terraformState || !isBlank(own)) return doubtsAbout(workspace, own);
  const theirs = await workspace.terraformState();
  if (theirs.unreadable) throw new StillpointError(outOfReach(workspace, theirs));
  if (theirs.isUncertain) throw new StillpointError(notInitialized(theirs));
  if (!holdsObjects(theirs.state)) return [];
  throw new StillpointError({
    message: `Terraform manages this stack, through ${theirs.name}. Until it is taken over, Stillpoint only looks.`,
    detail: `To take it over, run \`${takeOver(workspace)}\`. To go back later, use \`stillpoint state export FILE\`.`,
  });
}

/** Whether Terraform has written anything to `theirs` that the stack does not know of. */
export function hasMoved(theirs: TerraformState, own: Own): boolean {
  const taken = takenOverIn(own);
  if (theirs.exported_from === own.lineage) return false;
  if (taken?.lineage === theirs.lineage) return theirs.serial > taken.serial;
  // A state that began as the stack's export counts even when Terraform has destroyed all that it held.
  return holdsObjects(theirs) || theirs.lineage === own.lineage;
}

/** What to warn of before the stack's own state is relied on. */
export async function doubtsAbout(workspace: Workspace, own: Own): Promise<Problem[]> {
  const unclear = unclearStack(workspace, own);
  if (unclear) return [unclear];
  const inFolder = workspace.terraformState ? await rivalry(workspace, own) : [];
  const others = otherStatesIn(own);
  if (inFolder.length > 0 || others.length === 0) return inFolder;
  const { movedStates } = await import("./other-states.ts");
  return movedStates(workspace, others);
}

/** Terraform's selection speaks for a TypeScript program only where the stack was imported from that workspace. */
function unclearStack({ isSelectedByTerraform, isConfiguration, stackName }: Workspace, own: Own): Problem | undefined {
  if (!isSelectedByTerraform || isConfiguration || otherStatesIn(own).some(({ event }) => event === "import"))
    return undefined;
  return {
    message: `Terraform has the workspace "${stackName}" selected, but the stack "${stackName}" was not imported from it.`,
    detail: `Import it with \`stillpoint import terraform\`, or name the stack that you mean: --stack ${stackName}, or --stack ${DEFAULT_STACK}.`,
  };
}

async function rivalry(workspace: Workspace, own: Own): Promise<Problem[]> {
  let theirs: FolderState | undefined;
  try {
    theirs = await workspace.terraformState?.();
  } catch (error) {
    if (!(error instanceof StillpointError)) throw error;
    if (!takenOverIn(own)) return [];
    const message = "Cannot tell whether Terraform has been run since this stack was taken over.";
    return [{ message, detail: `${messageOf(error)}\n${RETIRE}` }];
  }
  const isHandedBack = otherStatesIn(own).some(({ event }) => event === "export");
  if (!theirs?.state || !hasMoved(theirs.state, own))
    return theirs?.unreadable && isHandedBack ? [handedOutOfReach(workspace, theirs)] : [];
  const since = isHandedBack ? "the stack was handed back" : takenOverIn(own) && "Stillpoint took it over";
  const event = since ? `has changed since ${since}` : "also holds objects for this stack";
  const again = `To carry on from Terraform's state and drop Stillpoint's, run \`${takeOver(workspace)} --force\`.`;
  return [
    {
      message: `Two tools are managing the same objects: Terraform's state in ${theirs.name} ${event}.`,
      detail: `Neither knows what the other has made or deleted, so stop using one.\n${again}\n${RETIRE}`,
    },
  ];
}

function handedOutOfReach(workspace: Workspace, { unreadable }: FolderState): Problem {
  return {
    message: `This stack was handed back to Terraform, whose "${unreadable}" backend Stillpoint cannot read. Its own state may be out of date.`,
    detail: `To carry on with Stillpoint, run \`tofu state pull > pulled.tfstate\`, then \`${takeOver(workspace)} pulled.tfstate --force\`.`,
  };
}

function outOfReach(workspace: Workspace, { unreadable }: FolderState): Problem {
  return {
    message: `Terraform may have state for this stack in its "${unreadable}" backend, which Stillpoint cannot read. Without it, everything would be created a second time.`,
    detail:
      "Fetch it with `tofu state pull > pulled.tfstate`. Then look with `stillpoint plan --terraform-state pulled.tfstate`,\n" +
      `or take over with \`${takeOver(workspace)} pulled.tfstate\`. If nothing has been applied there, remove the block.`,
  };
}

function notInitialized({ name }: FolderState): Problem {
  return {
    message: `Terraform has no objects in ${name}, but its backend is not initialized here, so its state may be elsewhere. Everything would then be created a second time.`,
    detail: INITIALIZE,
  };
}

function takeOver({ stackName }: Workspace): string {
  return `stillpoint state import${stackName === DEFAULT_STACK ? "" : ` --stack ${stackName}`}`;
}
