import type { Command } from "commander";
import type { Workspace } from "../../engine/run/workspace.ts";
import type { ProviderPackage } from "../../providers/provider.ts";
import { normalizeSource } from "../../providers/source-names.ts";
import { FORMAT } from "../../report/plan-json.ts";
import { StillpointError, suggestion } from "../../values/problem.ts";
import type { CliContext } from "../context.ts";
import { collect, type JsonFlags, jsonOption, type StackFlags, withExamples, withProgram } from "../options.ts";
import { anyWorkspaceOf } from "../workspace.ts";

export function registerProviders(cli: Command, context: CliContext): void {
  const providers = cli.command("providers").description("install and upgrade the program's providers");

  const install = withProgram(providers.command("install").description("install and list them, without planning"));
  withExamples(install, [["providers install", "Fill the cache ahead of time"]])
    .addOption(jsonOption())
    .action(async (program: string | undefined, flags: StackFlags & JsonFlags) => {
      const { surveyProviders } = await import("../provider-survey.ts");
      list(context, await surveyProviders(context, await anyWorkspaceOf(context, program, flags), {}), flags);
    });

  const upgrade = withProgram(
    providers.command("upgrade").description("lock the newest providers and modules that it allows"),
  );
  withExamples(upgrade, [["providers upgrade --only hashicorp/aws", "Upgrade one provider"]])
    .option("--only <source>", "upgrade only this provider (repeatable)", collect)
    .addOption(jsonOption())
    .action(async (program: string | undefined, flags: StackFlags & JsonFlags & { only?: string[] }) => {
      const workspace = await anyWorkspaceOf(context, program, flags);
      list(context, await upgradeProviders(context, workspace, flags.only?.map(normalizeSource)), flags);
    });
}

async function upgradeProviders(context: CliContext, workspace: Workspace, only: readonly string[] | undefined) {
  const { surveyProviders } = await import("../provider-survey.ts");
  const { updateLocks, withOnlyVersions } = await import("../../providers/install/lock-file.ts");
  const upgrades = (source: string) => only?.includes(source) ?? true;
  const found = await surveyProviders(context, { ...workspace, upgradesModules: !only }, { upgrades });
  const sources = found.map(({ source }) => source);
  const unused = only?.find((source) => !sources.includes(source));
  if (unused) throw new StillpointError(`The program does not use ${unused}.${suggestion(unused, sources)}`);
  const upgraded = found.filter(({ source }) => upgrades(source));
  await updateLocks(workspace.directory, (locks) => withOnlyVersions(locks, upgraded));
  return found;
}

function list(context: CliContext, found: readonly ProviderPackage[], { json }: JsonFlags): void {
  const providers = found.map(({ source, version }) => ({ source, version }));
  if (json) context.printJson({ format: FORMAT, providers });
  else if (providers.length === 0) context.note("The program uses no plugin providers.");
  else for (const { source, version } of providers) context.print(`${source} ${version}`);
}
