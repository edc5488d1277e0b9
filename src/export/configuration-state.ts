// The state of a folder of .tf files, in Terraform's terms.

import type { Planner } from "../engine/planning/planner.ts";
import { throwProblems, withPlanner } from "../engine/planning/round.ts";
import { storedRecordOf } from "../engine/resource/prior.ts";
import type { RunOptions } from "../engine/run/model.ts";
import { withRun } from "../engine/run/run.ts";
import type { Workspace } from "../engine/run/workspace.ts";
import { convert, fromEngine, toEngine, ValueError } from "../hcl/index.ts";
import type { ProviderLock } from "../hcl/lock-file.ts";
import type { ObjectDeclaration } from "../program/declarations.ts";
import { targetsIn } from "../program/needs.ts";
import { qualifiedSource } from "../providers/source-names.ts";
import type { Output, ProviderRef, ResourceRecord, State } from "../state/model.ts";
import { Addresses, type InstancePath } from "../terraform/addresses.ts";
import { Typed } from "../terraform/instances/nodes.ts";
import { parseAlias, quoteKey } from "../terraform/state/addresses.ts";
import { membersAmong } from "../values/dependencies.ts";
import { ANY, isWithin } from "../values/path.ts";
import { StillpointError } from "../values/problem.ts";
import { blockType, type Type } from "../values/schema.ts";
import { writeOnlyPatterns } from "../values/secrets.ts";
import { concretePaths } from "./select.ts";
import type { ExportedObject, ExportedOutput } from "./state-file.ts";

type Description = Pick<ExportedObject, "type" | "marks" | "createBeforeDestroy">;

/** What Terraform's state records and Stillpoint's does not. Terraform plans an update where it differs. */
export interface Described {
  /** By the address in state. */
  readonly resources: ReadonlyMap<string, Description>;
  readonly outputs: ReadonlyMap<string, { readonly type: Type; readonly sensitive: boolean }>;
}

const ADDRESSES = new Addresses();

/** Evaluates the configuration with the objects as the state holds them. Only data sources are read. */
export function describeConfiguration(workspace: Workspace, options: RunOptions): Promise<Described> {
  const descriptions = new Descriptions();
  const fromState = { ...options, fromState: true, beforeUse: descriptions.beforeUse };
  return withRun(workspace, options, async (run) =>
    withPlanner(run, await workspace.state.read(), fromState, async (planner) => {
      const resources = await descriptions.all(planner);
      throwProblems(planner);
      const outputs = Object.entries(run.program.outputs).flatMap(([name, expression]) => {
        const found = expression.kind === "reference" && planner.lookup(expression.target, []);
        return found instanceof Typed
          ? [[name, { type: found.hcl.type, sensitive: found.hcl.marks !== 0 }] as const]
          : [];
      });
      return { resources, outputs: new Map(outputs) };
    }),
  );
}

/** Describes the resources that Terraform's language declares. */
export class Descriptions {
  readonly #found = new Map<string, Description>();

  /** A resource's marks come from its arguments, so those are evaluated before anything uses it. */
  readonly beforeUse = async (planner: Planner, declaration: ObjectDeclaration): Promise<void> => {
    for (const [address, description] of await describe(planner, declaration)) this.#found.set(address, description);
  };

  async all(planner: Planner): Promise<Described["resources"]> {
    const { declarations } = planner.run.program;
    // Working out a `count` adds to the declarations.
    for (let done = 0; done < declarations.length; ) {
      const batch = declarations.slice(done);
      done += batch.length;
      const needed = batch.filter(({ kind }) => kind === "computed" || kind === "resource");
      await Promise.all(needed.map((each) => planner.demand(each)));
    }
    return this.#found;
  }
}

async function describe(planner: Planner, declaration: ObjectDeclaration): Promise<[string, Description][]> {
  const { run, state, lookup } = planner;
  const { args, lifecycle } = declaration;
  const record = storedRecordOf(run, state, declaration);
  if (!record || args.kind !== "computed") return [];
  await Promise.all(targetsIn(args).map((target) => planner.demand(target)));
  const { block } = await run.packages.schemaOf(declaration);
  const type = blockType(block);
  const { secrets } = await args.compute(run.evaluator.contextOf(lookup));
  const marks = secrets
    .filter((pattern) => !writeOnlyPatterns(block).some((unstored) => isWithin(pattern, unstored)))
    .flatMap((pattern) => (pattern.includes(ANY) ? concretePaths(type, record.attributes, pattern) : [pattern]));
  return [[record.address, { type, marks, createBeforeDestroy: lifecycle.createBeforeDestroy === true }]];
}

export function configurationObjects(state: State, described: Described, locks: readonly ProviderLock[]) {
  const records = [...state.resources.values()];
  const membersOf = membersAmong(records.map(({ address }) => address));
  const objects = records.map((record): ExportedObject => {
    const blocks = record.dependencies.flatMap(membersOf).map((address) => blockOf(pathOf(address)));
    return objectAt(pathOf(record.address), record, described.resources, providerText(record.provider, locks), blocks);
  });
  const outputs = Object.entries(state.outputs).map(([name, output]) => outputOf(name, output, described));
  return { objects, outputs };
}

export function objectAt(
  path: InstancePath,
  record: ResourceRecord,
  described: Described["resources"],
  provider: string,
  dependencies: readonly string[],
): ExportedObject {
  const { block = "", key } = path.at(-1) ?? {};
  const modules = path.slice(0, -1).map((step) => step.block + quoteKey(step.key));
  return {
    record,
    module: modules.join(".") || undefined,
    name: block.slice(record.type.length + 1),
    key,
    provider,
    dependencies: [...new Set(dependencies)].sort(),
    ...((!record.deposed && described.get(record.address)) || undescribed(record)),
  };
}

/** A state's dependencies name blocks, with no keys. */
export function blockOf(path: InstancePath): string {
  return path.map(({ block }) => block).join(".");
}

function pathOf(address: string): InstancePath {
  const path = ADDRESSES.parse(address);
  if (path?.slice(0, -1).every(({ block }) => block.startsWith("module."))) return path;
  throw new StillpointError({ address, message: "A TypeScript program made it, so it has no address in Terraform." });
}

/** Terraform marks whole arguments again when it next plans. Until then these keep the secrets out of its output. */
function undescribed({ secrets, attributes }: ResourceRecord): Description {
  const names = new Set(secrets.flatMap(([name]) => (name === undefined ? Object.keys(attributes) : [name])));
  return { type: "dynamic", marks: [...names].map((name) => [name]), createBeforeDestroy: false };
}

/** Without a lock file to say which registry is meant, OpenTofu takes Terraform's in a state for its own. */
export function providerText(
  { source, alias = "" }: Pick<ProviderRef, "source" | "alias">,
  locks: readonly ProviderLock[] = [],
): string {
  const address = locks.find((lock) => lock.source === source)?.address ?? qualifiedSource(source);
  const { calls, alias: name, key } = parseAlias(alias);
  const parts = [...calls.map((call) => `module.${call}`), `provider["${address}"]`, name];
  return parts.filter(Boolean).join(".") + quoteKey(key);
}

/** The value is the one that was last applied, which an edited configuration's type may no longer fit. */
function outputOf(name: string, { value, secrets }: Output, described: Described): ExportedOutput {
  const { type: wanted, sensitive = secrets.length > 0 } = described.outputs.get(name) ?? {};
  let typed = fromEngine(value, "dynamic");
  try {
    if (wanted) typed = convert(typed, wanted);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
  }
  return { name, value: toEngine(typed).value, type: typed.type, sensitive };
}
