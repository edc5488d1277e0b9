// Every command asks these questions, so they load nothing of the language.
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { moduleFilesIn } from "../../hcl/module-files.ts";
import type { Environment } from "../../providers/provider.ts";
import { ifPresent } from "../../state/files.ts";
import type { TerraformState } from "../../state/terraform.ts";
import { dataFolder } from "../sources/data-folder.ts";

/** Stands in state for the name of the program's file. */
export const CONFIGURATION_NAME = "*.tf";

export const RETIRE =
  "To stay with Stillpoint, move Terraform's state away, or remove the backend block and .terraform/terraform.tfstate.";

export const INITIALIZE =
  "Run `tofu init` with the -backend-config that Terraform is given, if any. If nothing has been applied there, remove the backend block.";

export function holdsConfiguration(folder: string): boolean {
  return Boolean(ifPresent(() => moduleFilesIn(folder))?.length);
}

/** Adds the providers that `tofu init` has installed to those that need no download. */
export function withInitializedProviders(directory: string, env: Environment): Environment {
  const folder = join(dataFolder(directory, env), "providers");
  if (!existsSync(folder)) return env;
  return { ...env, STILLPOINT_PLUGIN_DIR: [env.STILLPOINT_PLUGIN_DIR, folder].filter(Boolean).join(delimiter) };
}

/** The workspace that Terraform would use in this folder, if one has been chosen. */
export function selectedWorkspace(directory: string, env: Environment): string | undefined {
  const chosen = () => ifPresent(() => readFileSync(join(dataFolder(directory, env), "environment"), "utf8").trim());
  return env.TF_WORKSPACE || chosen() || undefined;
}

export function holdsObjects(state: TerraformState | undefined): boolean {
  return state?.resources.some(({ mode, instances }) => mode === "managed" && instances.length > 0) === true;
}
