import { validate } from "../engine/commands/validate.ts";
import type { Workspace } from "../engine/run/workspace.ts";
import { usesTypes, writeTypes } from "../program/types/folder.ts";
import { RecordingCatalog } from "../program/types/recording.ts";
import { scanProviders } from "../program/types/scan.ts";
import { builtin } from "../providers/builtin/provider.ts";
import { type CatalogOptions, openCatalog } from "../providers/install/catalog.ts";
import type { ProviderPackage } from "../providers/provider.ts";
import { normalizeSource } from "../providers/source-names.ts";
import { safeLine } from "../report/text.ts";
import { TERRAFORM_PROVIDER } from "../terraform/builtin/source.ts";
import { withInitializedProviders } from "../terraform/root/folder.ts";
import { type Problem, StillpointError } from "../values/problem.ts";
import type { CliContext } from "./context.ts";
import { problemsOf } from "./failure.ts";

interface SurveyOptions extends Pick<CatalogOptions, "upgrades"> {
  /** Write types even in a project that has had none. */
  readonly startTypes?: boolean;
}

/** Installs the plugin providers that a program uses, as far as they can be told, and renews their types. */
export async function surveyProviders(
  context: CliContext,
  workspace: Workspace,
  { upgrades, startTypes }: SurveyOptions,
): Promise<ProviderPackage[]> {
  const { directory, env, programFile, isConfiguration } = workspace;
  const catalog = await openCatalog({
    directory,
    env: isConfiguration && !upgrades ? withInitializedProviders(directory, env) : env,
    upgrades,
    onProgress: (text) => context.note(safeLine(text)),
  });
  const recording = new RecordingCatalog(catalog);
  const failures = new Set<Problem>();
  const find: typeof recording.find = (source, constraint) =>
    recording.find(source, constraint).catch((error: unknown) => {
      for (const problem of problemsOf(error)) failures.add(problem);
      throw error;
    });
  try {
    const openPlugins = async () => ({ find, close: async () => {} });
    const modules = new Map<string, string>();
    const onModule = (source: string, shape: string) => void modules.set(source, shape);
    const [fault] = await validate({ ...workspace, openPlugins, onModule }).then(() => [], problemsOf);
    // Running misses what follows an error, an awaited lookup or a branch that is not taken.
    for (const { source, constraint } of programFile && !isConfiguration ? await scanProviders(programFile) : []) {
      if (source === builtin.source || source === TERRAFORM_PROVIDER) continue;
      const isFound = recording.found.some((found) => found.source === normalizeSource(source));
      if (isFound && constraint === undefined) recording.addSpelling(source);
      else await find(source, constraint).catch(() => {});
    }
    if (startTypes || usesTypes(directory)) {
      await writeTypes(directory, recording.typed(), { prune: !fault && failures.size === 0, modules });
    }
    if (failures.size > 0) throw new StillpointError([...failures]);
    if (fault && isConfiguration) throw new StillpointError(fault);
    if (fault) {
      const caveat = "The program is not valid yet, so some providers may have been taken from its text.";
      const detail = [fault.detail, caveat].filter(Boolean).join("\n");
      context.report("warning", [{ ...fault, detail }]);
    }
    return recording.found;
  } finally {
    await catalog.close();
  }
}
