// One program serves all of a configuration's workspaces, though it is translated with the values of one.
import { toEngine } from "../../hcl/index.ts";
import { listSome } from "../../report/text.ts";
import { otherStatesIn } from "../../state/ownership/projects.ts";
import { holdsObjects } from "../../terraform/root/folder.ts";
import { DEFAULT_WORKSPACE, placeIn, stateAt } from "../../terraform/state/backends.ts";
import type { FolderState } from "../../terraform/state/folder-state.ts";
import { equal } from "../../values/equality.ts";
import { messageOf, type Problem, StillpointError } from "../../values/problem.ts";
import type { Session } from "../session.ts";
import type { Configuration } from "./configuration.ts";

/** A stack that joins a written program must not fall back on the first stack's values. */
export function requireOwnValues({ existing, state, workspace }: Session, configuration: Configuration): void {
  if (!existing || otherStatesIn(state).some(({ event }) => event === "import")) return;
  const names = [...configuration.tree.config.variables.values()].flatMap((variable) => {
    const fallback = existing.defaultInUse(variable.name);
    if (fallback === undefined) return [];
    const value = configuration.valueOf(variable);
    return value && equal("dynamic", toEngine(value).value, fallback) ? [] : [variable.name];
  });
  if (names.length === 0) return;
  throw new StillpointError({
    message: `The stack "${workspace.stackName}" would use the program's defaults for these parameters, and its variables do not have those values: ${names.join(", ")}.`,
    detail:
      "Nothing was imported. Set them for this stack in stillpoint.yaml, and import again with the --var and --var-file that Terraform was given.",
  });
}

/** Names those that are still to be imported. */
export async function otherWorkspaces(
  { workspace }: Session,
  folder: string,
  theirs: FolderState | undefined,
): Promise<Problem[]> {
  const { backend, place } = theirs ?? {};
  if (!backend || !place?.workspaces) return [];
  let names: string[];
  try {
    const first = await stateAt(placeIn(backend, DEFAULT_WORKSPACE, folder, workspace.env));
    const named = (await place.workspaces()).filter((name) => name !== DEFAULT_WORKSPACE).sort();
    names = [...(holdsObjects(first) ? [DEFAULT_WORKSPACE] : []), ...named].filter(
      (name) => name !== workspace.stackName,
    );
  } catch (error) {
    return [{ message: "Cannot tell whether Terraform has other workspaces.", detail: messageOf(error) }];
  }
  const stacks = names.length > 0 ? ((await workspace.otherStacks?.()) ?? []) : [];
  const left = names.filter((name) => !stacks.some((stack) => stack.name === name && stack.importedFrom?.length));
  if (left.length === 0) return [];
  return [
    {
      message: `Terraform has other workspaces, which are not imported: ${listSome(left, 20)}.`,
      detail: "For each, set its parameters in stillpoint.yaml, and import again with --stack NAME.",
    },
  ];
}
