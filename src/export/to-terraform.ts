import type { Verdict } from "../converge/index.ts";
import { inspect } from "../engine/commands/inspect.ts";
import { plan } from "../engine/commands/plan.ts";
import { UNSENT } from "../engine/resource/write-only.ts";
import type { RunOptions } from "../engine/run/model.ts";
import type { Workspace } from "../engine/run/workspace.ts";
import { objectKey, type State } from "../state/model.ts";
import { formatPath } from "../values/path.ts";
import { type Problem, StillpointError } from "../values/problem.ts";
import { upToSecret } from "../values/secrets.ts";
import { Descriptions } from "./configuration-state.ts";
import { STATE_FILE, VARIABLES_FILE, writeFolder } from "./folder.ts";
import { render } from "./render.ts";

export interface ExportOptions extends RunOptions {
  readonly out: string;
  /** Replace the files of an earlier export. */
  readonly force?: boolean;
}

/** A difference that Stillpoint has settled, and that Terraform will plan on every run. */
export interface ReturningDifference {
  readonly address: string;
  readonly path: string;
  readonly verdict: Verdict;
}

export interface ExportResult {
  readonly files: readonly string[];
  readonly resourceCount: number;
  /** The variables that the user must set. */
  readonly variables: readonly string[];
  readonly differences: readonly ReturningDifference[];
  readonly warnings: readonly Problem[];
}

/** Writes the stack as Terraform's configuration and state. The stack itself stays as it is. */
export async function exportTerraform(workspace: Workspace, options: ExportOptions): Promise<ExportResult> {
  if (workspace.isConfiguration)
    throw new StillpointError(
      "This program is Terraform's own files already. To go back, use `stillpoint state export FILE`.",
    );
  const descriptions = new Descriptions();
  const [rendered, state] = await inspect(
    workspace,
    { ...options, beforeUse: descriptions.beforeUse },
    async (stack) => [await render(stack, options.out, descriptions), stack.state] as const,
  );
  const outlook =
    rendered.state === undefined ? { differences: [], warnings: [] } : await firstPlan(workspace, state, options);
  const files = await writeFolder(options.out, rendered, Boolean(options.force));
  const inTheClear = files.filter((name) => name === STATE_FILE || name === VARIABLES_FILE);
  const caution = {
    message: `Secrets are in the clear in ${inTheClear.join(" and ")}. Keep them out of version control.`,
  };
  return {
    files,
    resourceCount: rendered.resourceCount,
    variables: rendered.unsaved,
    differences: outlook.differences.map(({ address, path, verdict }) => ({ address, path, verdict })),
    warnings: [...rendered.warnings, ...outlook.warnings, ...(inTheClear.length > 0 ? [caution] : [])],
  };
}

/** What Terraform's first plan will show. Only a plan finds the differences that need no receipt. */
async function firstPlan(workspace: Workspace, state: State, options: RunOptions) {
  try {
    const { changes, differences } = await plan(workspace, options);
    const pending = changes.filter(({ action }) => action !== "move");
    const warnings = pending.map(
      ({ address, deposed, action }): Problem => ({
        address: objectKey({ address, deposed }),
        message: `Its ${action} is pending, so Terraform will plan it too.`,
      }),
    );
    const unsent = differences
      .filter(({ rule }) => rule === UNSENT)
      .map(
        ({ address, path, advice }): Problem => ({
          address,
          message: `${path} was edited and has not been sent, which Terraform will not show.`,
          detail: advice,
        }),
      );
    return { differences: differences.filter(({ rule }) => rule !== UNSENT), warnings: [...warnings, ...unsent] };
  } catch (error) {
    if (!(error instanceof StillpointError) || options.signal?.aborted) throw error;
    const differences = [...state.resources.values()].flatMap(({ address, receipts, secrets }) =>
      receipts.map(
        ({ path, verdict }): ReturningDifference => ({ address, path: formatPath(upToSecret(secrets, path)), verdict }),
      ),
    );
    const message = "The stack cannot be planned now, so only the differences in its state are listed.";
    return { differences, warnings: [{ message, detail: error.message }] };
  }
}
