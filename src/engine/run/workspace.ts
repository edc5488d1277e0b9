import { basename } from "node:path";
import type { OutputSource, ParamData } from "../../program/api.ts";
import type { LoadedProgram } from "../../program/load.ts";
import type { ProcessWatch } from "../../program/supervisor.ts";
import type { Environment, PluginCatalog } from "../../providers/provider.ts";
import type { StateAccess } from "../../state/access.ts";
import type { Output, ResourceRecord } from "../../state/model.ts";
import { CONFIGURATION_NAME } from "../../terraform/root/folder.ts";
import type { FolderState } from "../../terraform/state/folder-state.ts";

/** Another stack in one of the project's stores. */
export interface OtherStack {
  readonly name: string;
  /** From the program's folder: the Terraform configurations that it was imported from. */
  readonly importedFrom?: readonly string[];
  /** With those of other types for the same kind of object, and less those that are sealed with a key that is not at hand. */
  recordsOf(type: string): Promise<readonly ResourceRecord[]>;
}

/** One stack of one program, with everything that a run needs from outside. It holds no open resources. */
export interface Workspace {
  /** The program's folder. Providers run in it, and the acceptance and lock files live in it. */
  readonly directory: string;
  /** Absent when the program was given as an object. */
  readonly programFile?: string;
  /** The program is the Terraform files in its folder. `programFile` is then where a TypeScript one would be. */
  readonly isConfiguration?: boolean;
  /** The cluster spec that the program was made from, if it was. */
  readonly specFile?: string;
  readonly stackName: string;
  /** No stack was named, and Terraform has this workspace selected in the folder. */
  readonly isSelectedByTerraform?: boolean;
  /** Given for this run. They win over the environment. */
  readonly params: Readonly<Record<string, ParamData>>;
  /** From the project file. The environment wins over them. */
  readonly stackParams: Readonly<Record<string, ParamData>>;
  readonly env: Environment;
  /** @deprecated For the engine itself. Callers should only pass the workspace on. */
  readonly state: StateAccess;
  /** @deprecated For the engine itself. Callers should only pass the workspace on. */
  loadProgram(processWatch?: ProcessWatch): Promise<LoadedProgram>;
  /**
   * The caller closes it.
   * @deprecated For the engine itself. Callers should only pass the workspace on.
   */
  openPlugins(onProgress: (message: string) => void): Promise<PluginCatalog>;
  /** @deprecated For the engine itself. Callers should only pass the workspace on. */
  outputsOf(source: OutputSource): Promise<Readonly<Record<string, Output>>>;
  /** @deprecated For the engine itself. Callers should only pass the workspace on. */
  otherStacks?(): Promise<readonly OtherStack[]>;
  /** @deprecated For the engine itself. Callers should only pass the workspace on. */
  openSecrets?(): Promise<ReadonlyMap<string, string>>;
  /** @deprecated For the engine itself. Callers should only pass the workspace on. */
  onModule?(source: string, shape: string): void;
  /** @deprecated For the engine itself. Callers should only pass the workspace on. */
  readonly upgradesModules?: boolean;
  /**
   * For a folder of Terraform files: what Terraform's own state holds for this stack.
   * @deprecated For the engine itself. Callers should only pass the workspace on.
   */
  terraformState?(pulled?: string): Promise<FolderState>;
}

export function programName({ specFile, programFile, isConfiguration }: Workspace): string | undefined {
  if (isConfiguration) return CONFIGURATION_NAME;
  const file = specFile ?? programFile;
  return file && basename(file);
}
