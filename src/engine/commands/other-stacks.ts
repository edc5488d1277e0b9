import pLimit from "p-limit";
import { mayShareObjects } from "../../knowledge/conventions/other-names.ts";
import type { Environment } from "../../providers/provider.ts";
import { otherStatesIn } from "../../state/ownership/projects.ts";
import { atMost } from "../../state/patience.ts";
import { isSealed, openRecord } from "../../state/sealing.ts";
import { indexBy } from "../../values/graph.ts";
import { StillpointError } from "../../values/problem.ts";
import { listedSettings, type Project, STACK_NAME, type StackSettings } from "../project/project-file.ts";
import { openStackState } from "../project/stacks.ts";
import type { OtherStack } from "../run/workspace.ts";

const PARALLEL_READS = 8;
/** A firewall may well keep a preview's job from production's store, and then nothing answers. */
const OTHER_STORE_MS = 3000;

/** The other stacks in every store of the project. A role may be kept from reading them, so what cannot be read is passed over. */
export async function readOtherStacks(
  directory: string,
  project: Project,
  own: StackSettings,
  env: Environment,
): Promise<OtherStack[]> {
  const listed = [...(project.stacks?.keys() ?? [])].map((listing) => listedSettings(project, listing).store);
  const stores = new Set([own.store, project.store ?? own.store, ...listed]);
  return (await Promise.all([...stores].map((store) => stacksIn(store, directory, own, env)))).flat();
}

async function stacksIn(store: string, directory: string, own: StackSettings, env: Environment): Promise<OtherStack[]> {
  const stateOf = (name: string) => openStackState(directory, { name, store, params: {} }, env);
  const read = async (name: string): Promise<OtherStack> => {
    const state = stateOf(name);
    const replay = await state.readSealed();
    const byType = indexBy([...replay.contents.resources.values()], ({ type }) => [type]);
    return {
      name,
      importedFrom: otherStatesIn(replay).flatMap(({ event, folder, translated }) =>
        event === "import" ? (translated?.folder ?? folder ?? []) : [],
      ),
      async recordsOf(type) {
        const records = [...byType].flatMap(([other, ofType]) => (mayShareObjects(type, other) ? ofType : []));
        const keys = records.some(isSealed) ? await state.keysOf(replay).catch(passOver) : undefined;
        return records.flatMap((record) => openRecord(record, keys ? [keys] : []) ?? []);
      },
    };
  };
  let listed: readonly string[] = [];
  const list = async () => {
    listed = await stateOf(own.name).connected((connection) => connection.store.listStacks());
  };
  await (store === own.store ? list().catch(passOver) : atMost(OTHER_STORE_MS, list()));
  // In another store, a stack of this name is an earlier copy of this one.
  const names = listed.filter((name) => name !== own.name && STACK_NAME.test(name));
  const limit = pLimit(PARALLEL_READS);
  const stacks = await Promise.all(names.sort().map((name) => limit(() => read(name).catch(passOver))));
  return stacks.filter((stack) => stack !== undefined);
}

function passOver(error: unknown): undefined {
  if (!(error instanceof StillpointError)) throw error;
}
