import { attributesOf, type Block, type Expression, toEngine } from "../../hcl/index.ts";
import { readTerraformState, type TerraformState } from "../../state/terraform.ts";
import { messageOf, type Problem, StillpointError } from "../../values/problem.ts";
import { type ObjectValue, UNKNOWN } from "../../values/value.ts";
import type { ModuleConfig } from "../config/model.ts";
import { readModule } from "../config/read-module.ts";
import { StaticValues } from "../config/static-values.ts";
import { once } from "../instances/nodes.ts";
import { holdsObjects } from "../root/folder.ts";
import { RootVariables, type VariableSources } from "../root/variables.ts";
import type { Surroundings } from "../surroundings.ts";
import { type Backend, filePlace, isReadable, placeIn, type StatePlace, stateAt } from "./backends.ts";
import { editedSettings, initializedBackend, notInitialized } from "./initialized.ts";

export type FolderSources = Surroundings &
  VariableSources & {
    /** For watching a state whose lineage is known, with none of the variables that the block may use. */
    readonly trustsInit?: boolean;
  };

/** What Terraform knows of a folder's stack, which is the workspace of the same name. */
export interface FolderState {
  readonly config: ModuleConfig;
  /** Absent when there is none, or when it cannot be reached. */
  readonly state?: TerraformState;
  readonly name: string;
  /** Names the backend if Stillpoint cannot read it. `state` is then a pulled copy. */
  readonly unreadable?: string;
  /** No objects were found where the block says, but `init` has not run, so -backend-config may name another place. */
  readonly isUncertain?: boolean;
  /** Absent for a copy. */
  readonly backend?: Backend;
  readonly place?: StatePlace;
}

/** `pulled` is a file or an S3 object that stands in for the backend. */
export async function readFolderState(sources: FolderSources, pulled?: string): Promise<FolderState> {
  const { directory, stackName, env, cwd } = sources;
  const config = readModule(directory);
  const at = async (place: StatePlace) => ({ config, place, name: place.name, state: await stateAt(place) });
  if (pulled !== undefined) {
    const place = pulled.startsWith("s3://") ? undefined : filePlace(pulled, cwd);
    return { config, place, name: pulled, state: await readTerraformState(pulled, cwd, env) };
  }
  const { backend: block } = config;
  const type = block ? (block.labels[0] ?? block.type) : "local";
  const recorded = initializedBackend(sources);
  if (!isReadable(type)) return { ...(await at(filePlace("terraform.tfstate", directory))), unreadable: type };
  const within = async (backend: Backend) => ({ ...(await at(placeIn(backend, stackName, directory, env))), backend });
  // `init` records the block together with what -backend-config added to it.
  if (block && recorded?.type === type) {
    const edited = sources.trustsInit ? [] : editedSettings(settingsIn(block, config, sources, true), recorded);
    if (edited.length > 0) throw notInitialized(edited.join(", "));
    return within(recorded);
  }
  const configured = await within({ type, config: block ? settingsIn(block, config, sources) : {} });
  // Until `init` has run again, a state is still in the backend that the configuration has left.
  const left = recorded ?? { type: "local", config: {} };
  if (holdsObjects(configured.state) || !(block || recorded)) return configured;
  const empty = { ...configured, isUncertain: block !== undefined };
  if (!isReadable(left.type)) return empty;
  const earlier = await within(left);
  if (!holdsObjects(earlier.state)) return empty;
  // The record may have been copied with another folder, whose state that is.
  if (recorded && !sources.trustsInit) throw notInitialized(`it was "${recorded.type}"`);
  return earlier;
}

/** With `mayLack`, a setting whose variables have no values is unknown: only a plan is given them. */
function settingsIn({ body }: Block, config: ModuleConfig, sources: FolderSources, mayLack = false): ObjectValue {
  const variables = once(() => new RootVariables(config.variables, sources));
  const statics = new StaticValues(config, sources.directory, (each) => variables().valueFor(each), sources);
  const settingOf = (expression: Expression) => {
    try {
      return toEngine(statics.evaluate(expression)).value;
    } catch (error) {
      if (mayLack && error instanceof StillpointError) return UNKNOWN;
      throw error;
    }
  };
  return Object.fromEntries(
    [...attributesOf(body).values()].map(({ name, expression }) => [name, settingOf(expression)]),
  );
}

/** A run that holds the lock may be making objects which its state does not have yet. Gives what to warn of. */
export async function requireUnlocked({ name, place }: Pick<FolderState, "name" | "place">): Promise<Problem[]> {
  const unsure = (detail: string) => [{ message: `Cannot tell whether Terraform is at work on ${name}.`, detail }];
  const lock = await place?.lock().catch((error: unknown) => ({ unseen: messageOf(error) }));
  if (lock === undefined) return [];
  if ("unseen" in lock) return unsure(`${lock.unseen}\nIf it is, wait for it, and import again.`);
  throw new StillpointError({
    message: `Terraform holds the lock of ${name}, so that state may lack what it is making.`,
    detail: `Wait for it to finish. ${lock.ifStale}`,
  });
}
