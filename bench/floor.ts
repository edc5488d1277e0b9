// The least that a job can cost: only its provider calls, ten at a time, with no program, graph, journal or output.
import { readFileSync } from "node:fs";
import pLimit from "p-limit";
import { releaseOptimiserIfLarge, restrainOptimiser } from "../src/cli/optimiser.ts";
import { openCatalog } from "../src/providers/install/catalog.ts";
import type { RemoteObject } from "../src/providers/provider.ts";
import { conform } from "../src/values/conform.ts";
import { proposedState } from "../src/values/proposed.ts";
import type { ObjectValue } from "../src/values/value.ts";

export interface FloorJob {
  readonly source: string;
  readonly version: string;
  readonly settings: ObjectValue;
  readonly records: readonly (RemoteObject & { readonly type: string; readonly config: ObjectValue })[];
}

restrainOptimiser();
const [file = "", command] = process.argv.slice(2);
const { source, version, settings, records }: FloorJob = JSON.parse(readFileSync(file, "utf8"));
releaseOptimiserIfLarge(records.length);
const catalog = await openCatalog({ directory: process.cwd(), env: process.env, onProgress: () => undefined });
const found = await catalog.find(source, version);
const [schemas, provider] = await Promise.all([found.schemas(), found.start()]);
await provider.configure(conform(schemas.config, settings, []).config);

async function planFrom(prior: RemoteObject | null, type: string, config: ObjectValue) {
  const proposed = proposedState(
    schemas.get("resource", type)?.block ?? { fields: {} },
    prior?.attributes ?? null,
    config,
  );
  return (await provider.plan(type, { prior, proposed, config })).value;
}

async function callsFor({ type, config, ...stored }: FloorJob["records"][number]): Promise<void> {
  let object: RemoteObject = stored;
  if (command === "apply") {
    await provider.validate("resource", type, config);
    object =
      (await provider.apply(type, { prior: null, planned: await planFrom(null, type, config), config })).object ??
      object;
  }
  await planFrom((await provider.read(type, object)).value, type, config);
}

const limit = pLimit(10);
await Promise.all(records.map((record) => limit(() => callsFor(record))));
await provider.close();
await catalog.close();
