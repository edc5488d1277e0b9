import { relative } from "node:path";
import type { ProviderSchemas } from "../../providers/provider.ts";
import {
  type Entry,
  type Output,
  objectKey,
  type ProviderRef,
  type ResourceRecord,
  type State,
} from "../../state/model.ts";
import { otherStatesIn, type Translated } from "../../state/ownership/projects.ts";
import { Addresses, type InstancePath, keyText } from "../../terraform/addresses.ts";
import { terraformPackage } from "../../terraform/builtin/provider.ts";
import { TERRAFORM_PROVIDER } from "../../terraform/builtin/source.ts";
import type { ModuleTree } from "../../terraform/config/tree.ts";
import { blockAt, Moves } from "../../terraform/moves.ts";
import { providerNeeds } from "../../terraform/requirements.ts";
import { ambientVariables } from "../../terraform/root/ambient.ts";
import { parseAlias } from "../../terraform/state/addresses.ts";
import { SecretTexts } from "../../terraform/state/secret-texts.ts";
import { placeFor, resultOf, writeAll } from "../finish.ts";
import { type ImportResult, providerKey } from "../model.ts";
import { withAllSecrets } from "../secrets.ts";
import type { Session } from "../session.ts";
import { instanceAlias } from "../translate/declarations.ts";
import { translateConfiguration } from "../translate/program.ts";
import type { Configuration } from "./configuration.ts";
import { requireOwnValues } from "./workspaces.ts";

/** Objects under the addresses that a running configuration gives them. */
export interface Estate extends Pick<State, "resources" | "outputs"> {
  /** They are the stack's own, made or taken over while the configuration was its program. */
  readonly isOwn: boolean;
}

const IN_CONFIGURATION = new Addresses();
const IN_PROGRAM = new Addresses([]);

/** Whether the configuration describes these objects, and the user's program declares either all of its blocks or none. */
export function canTranslate(session: Session, { tree, missing }: Configuration, { resources }: Estate): boolean {
  const { existing } = session;
  const moves = new Moves(tree);
  const paths = [...resources.values()]
    .map(({ address }) => currentPath(tree, moves, address))
    .filter((path) => blockAt(tree, path));
  // A block that an earlier import wrote may have been taken out of the program since.
  const isWritten = (path: InstancePath) =>
    existing !== undefined &&
    (existing.declaresBlock(path[0]?.block ?? "") || session.wasDropped(IN_PROGRAM.format(path)));
  const declared = new Set(paths.map(isWritten));
  return missing.length === 0 && declared.size === 1;
}

/** Writes the configuration as a program, and its objects under the addresses that they have there. No provider is configured. */
export async function importTranslated(
  session: Session,
  configuration: Configuration,
  estate: Estate,
): Promise<ImportResult> {
  const { tree } = configuration;
  const { existing, workspace, connections } = session;
  const providers = await providersOf(session, configuration, estate);
  const moves = new Moves(tree);
  const pathOf = (address: string) => currentPath(tree, moves, address);
  const all = await withAllSecrets(
    estate,
    async ({ provider, type }) => providers.get(provider.source)?.schemas.get("resource", type)?.block,
  );
  const hasCarriedOn =
    !estate.isOwn && session.hasApplied(all.map(({ address }) => IN_PROGRAM.format(pathOf(address))));
  const kept = all.filter((record) => {
    const path = pathOf(record.address);
    const isDoomed = record.deposed !== undefined || !blockAt(tree, path);
    if (isForgotten(tree, path) || (isDoomed && hasCarriedOn)) return false;
    return estate.isOwn || !session.hasLeft(objectKey({ address: IN_PROGRAM.format(path), deposed: record.deposed }));
  });
  const records = await session.each(kept, async (stored) => {
    const path = pathOf(stored.address);
    const isDeclared = blockAt(tree, path) !== undefined;
    const record: ResourceRecord = {
      ...stored,
      address: IN_PROGRAM.format(path),
      provider: providerInProgram(stored.provider),
      dependencies: stored.dependencies.map((address) => IN_PROGRAM.format(pathOf(address))),
      protect: (!stored.deposed && tree.config.resources.get(path[0]?.block ?? "")?.preventDestroy) || undefined,
      declaredIn: undefined,
    };
    const isPresent = !estate.isOwn && session.holds(record);
    (isPresent ? session.present : session.imported).push(objectKey(record));
    const warn = (message: string) => session.warnings.push({ address: record.address, message });
    if (record.deposed) warn(`The next apply deletes its deposed object ${record.deposed}.`);
    else if (!isDeclared)
      warn("The configuration no longer declares it, so the next apply deletes it, as Terraform's would.");
    else if (record.tainted) warn("It is tainted, so the next apply replaces it.");
    const isApplied = isPresent && session.state.resources.get(objectKey(record))?.config !== undefined;
    return isApplied ? [] : [record];
  });

  const blocks = new Set(
    kept.map(({ address }) =>
      pathOf(address)
        .map(({ block }) => block)
        .join("."),
    ),
  );
  const translate = (functionName?: string) =>
    translateConfiguration({
      configuration,
      directory: workspace.directory,
      providers,
      functionName,
      secretTexts: new SecretTexts(all, estate.outputs),
      given: (provider) => connections.given.get(providerKey(provider)),
      isDeclared: (provider) =>
        existing?.providers.some((each) => providerKey(each) === providerKey(provider)) === true,
      isStored: (address) => blocks.has(address),
    });
  const isWritten =
    (existing && kept.length === 0) ||
    kept.some(({ address }) => existing?.declaresBlock(pathOf(address)[0]?.block ?? ""));
  if (isWritten) requireOwnValues(session, configuration);
  session.noteTranslation(translationNote(session, configuration));
  const place = isWritten ? undefined : await placeFor(session, (functionName) => translate(functionName).text);
  const program = place && { ...place, ...translate(place.functionName) };
  const parameters = "The program is there already. Give this stack's parameters the values that its variables had.";
  session.warnings.push(...configuration.warnings, ...(program?.warnings ?? [{ message: parameters }]));

  const put = (record: ResourceRecord): Entry => ({ op: "put", record });
  // While a record says that it is adopted, no plan deletes it for want of a program, or of the call to its function.
  const entries: Entry[] = [
    ...(estate.isOwn ? [...estate.resources.values()] : []).map(
      ({ address, deposed }): Entry => ({ op: "remove", id: { address, deposed } }),
    ),
    ...records.flat().map((record) => put({ ...record, adopted: record.adopted || record.inherited })),
  ];
  if (estate.isOwn) entries.push(...withoutGivenVariables(session.state, configuration));
  if (!existing || session.state.resources.size === 0)
    entries.push({ op: "outputs", outputs: withNulls(tree, estate.outputs) });
  await writeAll(session, entries, program);
  if (!program?.functionName) await session.record(records.flat().map(put));
  return resultOf(session, program);
}

/** So that a later run can tell when Terraform's own sources say something new. */
function translationNote({ workspace, digest, state, existing }: Session, { folder, tree }: Configuration): Translated {
  const names = [...tree.config.variables.keys()];
  const ambient = ambientVariables(folder, workspace.env, names);
  const digests = names.map((name) => {
    const found = ambient.get(name);
    return [name, found ? digest(found.text) : ""];
  });
  const earlier = otherStatesIn(state).find(({ translated }) => translated)?.translated;
  const required = earlier?.required ?? names.filter((name) => existing?.isGiven(name));
  return { folder: relative(workspace.directory, folder) || ".", variables: Object.fromEntries(digests), required };
}

/** What the last apply was given with `--var` is now the program's default, or the stack's parameter. */
function withoutGivenVariables({ notes }: State, { variables }: Configuration): Entry[] {
  const left = notes?.givenParams?.filter((name) => !variables.has(name)) ?? [];
  if (left.length === (notes?.givenParams?.length ?? 0)) return [];
  return [{ op: "notes", notes: { ...notes, givenParams: left.length > 0 ? left : undefined } }];
}

async function providersOf({ connections, workspace }: Session, configuration: Configuration, { resources }: Estate) {
  const used = [...providerNeeds(configuration.tree).values()].filter(({ isUsed }) => isUsed);
  const sources = new Set(
    [...used, ...[...resources.values()].map(({ provider }) => provider)].map(({ source }) => source),
  );
  const opened = [...sources].map(async (source): Promise<[string, { version: string; schemas: ProviderSchemas }]> => {
    const found =
      source === TERRAFORM_PROVIDER
        ? terraformPackage({ ...workspace, noteSecret: () => undefined })
        : await connections.packageOf({ source }, configuration.versionOf(source));
    return [source, { version: found.version, schemas: await found.schemas() }];
  });
  return new Map(await Promise.all(opened));
}

/** Where `moved` blocks take an object, and the move that adding or dropping `count` implies. */
function currentPath(tree: ModuleTree, moves: Moves, address: string): InstancePath {
  const parsed = IN_CONFIGURATION.parse(address) ?? [];
  // A run that was cut short has written the program's addresses already.
  const stored = parsed.slice(0, -1).every(({ block }) => block.startsWith("module."))
    ? parsed
    : (IN_PROGRAM.parse(address) ?? []);
  const path = moves.later(stored).at(-1) ?? stored;
  return path.map((step, depth) => {
    const block = blockAt(tree, path.slice(0, depth + 1));
    if (!block || (step.key ?? 0) !== 0 || block.repetition?.kind === "for_each") return step;
    return { block: step.block, key: block.repetition?.kind === "count" ? 0 : undefined };
  });
}

/** The root module's `removed` blocks are not in the program, so what they would forget is forgotten now. */
function isForgotten({ config }: ModuleTree, path: InstancePath): boolean {
  return config.removals.some(
    ({ from, destroys }) => !destroys && from.every(({ block }, depth) => path[depth]?.block === block),
  );
}

export function providerInProgram(provider: ProviderRef): ProviderRef {
  if (provider.alias === undefined) return provider;
  const { calls, alias, key } = parseAlias(provider.alias);
  if (calls.length === 0) return { ...provider, alias: key === undefined ? alias : instanceAlias(alias ?? "", key) };
  return { ...provider, alias: [calls.join("/"), alias].filter(Boolean).join(".") + keyText(key) };
}

/** Terraform stores no output whose value is null, and a program does. */
function withNulls({ config }: ModuleTree, outputs: Readonly<Record<string, Output>>): Record<string, Output> {
  const absent = [...config.outputs.keys()].map((name) => [name, { value: null, secrets: [] }]);
  return { ...Object.fromEntries(absent), ...outputs };
}
