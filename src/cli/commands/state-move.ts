import { resolve } from "node:path";
import type { Command } from "commander";
import { safeLine } from "../../report/text.ts";
import { StillpointError } from "../../values/problem.ts";
import { shellWord } from "../../values/shell-word.ts";
import type { CliContext } from "../context.ts";
import { withExamples } from "../options.ts";
import { type EditFlags, lockFor, openForEdit, withEditOptions } from "./state-locking.ts";

interface Flags extends EditFlags {
  readonly toStack?: string;
  readonly toProject?: string;
  readonly as?: string;
  readonly cancel?: boolean;
}

export function registerStateMove(state: Command, context: CliContext): void {
  const command = withEditOptions(state.command("move"))
    .description("give a resource or a scope another address, or move it to another stack or project")
    .argument("<address...>", "FROM and TO; or, with --to-stack or --to-project, the addresses and scopes to move")
    .option("--to-stack <name>", "the stack to move them to (default: the same name)")
    .option("--to-project <folder>", "the project to move them to (default: this one)")
    .option("--as <address>", "the address or scope that one of them gets there")
    .option("--cancel", "undo a move between these stacks that was cut short")
    .option("--yes", "changes nothing, since a move never asks")
    .action((addresses: string[], flags: Flags) =>
      ((flags.toStack ?? flags.toProject) === undefined ? rename : moveOut)(context, addresses, flags),
    );
  withExamples(command, [
    ["state move jobs orders", "Rename a scope"],
    ["state move database --stack prod --to-project ../data", "Hand a scope over to another project's prod stack"],
  ]);
}

async function rename(context: CliContext, [from, to, extra]: string[], flags: Flags): Promise<void> {
  if (from === undefined || to === undefined || extra !== undefined || flags.as !== undefined || flags.cancel)
    throw new StillpointError(
      "Give the old address and the new one, or a destination with --to-stack or --to-project.",
    );
  const { editState, moving } = await import("../../engine/commands/state-edits/edits.ts");
  const { workspace, standing } = await openForEdit(context, flags);
  const { moves } = await editState(workspace.state, lockFor(context, "state move", flags), (now) => {
    const edit = moving(now, from, to);
    standing.requireOwn(now, edit.moves.keys());
    return edit;
  });
  for (const [old, address] of moves) context.print(safeLine(`Moved ${old} to ${address}.`));
}

async function moveOut(context: CliContext, selectors: string[], flags: Flags): Promise<void> {
  const { program, toStack, toProject, as, cancel } = flags;
  if (as !== undefined && selectors.length > 1)
    throw new StillpointError("--as is for one address or scope at a time.");
  const { moveBetweenStacks } = await import("../../engine/commands/transfer/between-stacks.ts");
  const { workspace: source, standing } = await openForEdit(context, flags);
  const options = { as, program, stack: source.stackName, "to-project": toProject, "to-stack": toStack };
  const words = Object.entries(options).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, value]));
  const command = ["stillpoint", "state", "move", ...selectors, ...words].map(shellWord).join(" ");
  const { moves, warnings, isAbandoned, stack, location, acceptanceFile } = await moveBetweenStacks(
    source,
    { stack: toStack, project: toProject === undefined ? undefined : resolve(context.cwd, toProject) },
    { selectors, as, cancel, command, check: (now, addresses) => standing.requireOwn(now, addresses) },
    lockFor(context, "state move", flags),
  );
  context.report("warning", warnings);
  if (isAbandoned) return context.print("The move could not be undone. Both stacks can be used again.");
  if (moves.length === 0) return context.print(cancel ? "The move was cancelled." : "That has been moved already.");
  if (cancel) context.note("The move had gone too far to be cancelled, and has been finished.");
  for (const [from, to] of moves) context.print(safeLine(`Moved ${from}${to === from ? "" : `, as ${to}`}.`));
  context.print(safeLine(`They are now in the stack ${stack}, at ${location}. Move their declarations too.`));
  if (acceptanceFile) context.print(safeLine(`Their acceptances were copied to ${acceptanceFile}. Commit it.`));
}
