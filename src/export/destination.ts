import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { Workspace } from "../engine/run/workspace.ts";
import { type Backend, DEFAULT_WORKSPACE, placeIn } from "../terraform/state/backends.ts";
import type { FolderState } from "../terraform/state/folder-state.ts";
import { type Problem, StillpointError } from "../values/problem.ts";

const NO_BACKEND: Backend = { type: "local", config: {} };

/** Refuses a file from which another workspace would take this one's objects. Gives what to warn of. */
export function checkDestination(
  file: string,
  { directory, stackName, env }: Workspace,
  theirs: FolderState | undefined,
): Problem[] {
  const fileOf = (backend: Backend, workspace: string) =>
    real(placeIn(backend, workspace, directory, env).file ?? directory);
  const local = theirs?.backend?.type === "local" ? theirs.backend : undefined;
  const target = real(file);
  const own = local && fileOf(local, stackName);
  if (target === own) return [];
  const advice = own
    ? `The workspace "${stackName}" reads ${relative(real(directory), own)}. Export to that.`
    : "Export to a file such as back.json, and send it with `tofu state push`.";
  // Under any backend, `init` offers to move the local files into it.
  const reader = [DEFAULT_WORKSPACE, basename(dirname(target))].find(
    (workspace) =>
      workspace !== stackName && [local ?? NO_BACKEND, NO_BACKEND].some((each) => fileOf(each, workspace) === target),
  );
  if (reader !== undefined)
    throw new StillpointError({
      message: `${relative(real(directory), target)} is the state of the workspace "${reader}", which would take the objects of "${stackName}" for its own.`,
      detail: advice,
    });
  const push = `Until you run \`tofu state push ${relative(directory, file)}\` in the workspace "${stackName}", it knows nothing that Stillpoint has done.`;
  const place = own ?? (theirs && !theirs.unreadable ? theirs.name : "its backend");
  return [{ message: `Terraform does not read this file. It reads ${place}.`, detail: push }];
}

/** Links are followed as far as the path exists. */
function real(path: string): string {
  const whole = resolve(path);
  return existsSync(whole) ? realpathSync(whole) : join(real(dirname(whole)), basename(whole));
}
