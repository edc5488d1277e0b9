// The part that tells which resource refers to which. It is made from evaluated arguments, since a program has no HCL.

import type { Round } from "../../engine/planning/round.ts";
import { evaluateArguments, secretsOf } from "../../engine/resource/arguments.ts";
import { LOCATION_SETTINGS } from "../../knowledge/conventions/names.ts";
import type { ProviderDeclaration } from "../../program/declarations.ts";
import { type Reference, sourceAt } from "../../program/expression.ts";
import { qualifiedSource } from "../../providers/source-names.ts";
import { withoutKey } from "../../values/address.ts";
import { fingerprint } from "../../values/equality.ts";
import { indexBy } from "../../values/graph.ts";
import { formatPath, type Path, valueAt } from "../../values/path.ts";
import { isSingle } from "../../values/proposed.ts";
import type { Block } from "../../values/schema.ts";
import { mask } from "../../values/secrets.ts";
import { childrenOf, isKnown, MASKED, type Value } from "../../values/value.ts";
import { terraformAddress } from "./addresses.ts";
import type { PlannedObject } from "./objects.ts";

/** One instance of a resource, with its arguments masked. */
interface Instance extends Pick<PlannedObject, "at" | "schema"> {
  readonly declaration: Required<PlannedObject>["declared"]["declaration"];
  readonly config: Value;
}

export async function configurationOf(round: Round, objects: readonly PlannedObject[]) {
  const instances = objects.flatMap(({ at, schema, declared }): Instance[] =>
    declared ? [{ at, schema, ...declared, config: mask(declared.config.value, declared.config.secrets) }] : [],
  );
  const providers = [...new Set(instances.map(({ declaration }) => declaration.provider))];
  const described = providers.map(async (provider) => [keyOf(provider), await providerOf(round, provider)]);
  return { provider_config: Object.fromEntries(await Promise.all(described)), root_module: moduleOf(instances, 0) };
}

function localName({ source }: ProviderDeclaration): string {
  return source.slice(source.lastIndexOf("/") + 1);
}

function keyOf(provider: ProviderDeclaration): string {
  return provider.alias === undefined ? localName(provider) : `${localName(provider)}.${provider.alias}`;
}

/** Only the settings that prices depend on. Any other may be a credential that no schema marks. */
async function providerOf({ planner: { run, lookup } }: Round, provider: ProviderDeclaration) {
  const { config: block } = (await run.packages.open(provider)).schemas;
  const args = await evaluateArguments(run, provider, block, lookup);
  const settings = mask(args.config, secretsOf(block, args));
  const places = LOCATION_SETTINGS.flatMap((name) => {
    const value = valueAt(settings, [name]);
    return typeof value === "string" ? [[name, { constant_value: value }]] : [];
  });
  return {
    name: localName(provider),
    full_name: qualifiedSource(provider.source),
    alias: provider.alias,
    version_constraint: provider.version,
    expressions: places.length > 0 ? Object.fromEntries(places) : undefined,
  };
}

function moduleOf(instances: readonly Instance[], depth: number): object {
  const own = indexBy(instances, ({ at }) => (at.modules.length === depth ? [at.resource] : []));
  const called = indexBy(instances, ({ at }) => at.modules.slice(depth, depth + 1).map(withoutKey));
  const calls = [...called].map(([name, inner]) => [
    name.slice("module.".length),
    { module: moduleOf(inner, depth + 1) },
  ]);
  return {
    resources: own.size > 0 ? [...own.values()].flatMap(resourceOf) : undefined,
    module_calls: calls.length > 0 ? Object.fromEntries(calls) : undefined,
  };
}

function resourceOf(instances: readonly Instance[]): object[] {
  return instances.slice(0, 1).map(({ at: { resource, mode, type, name }, schema, declaration }) => ({
    ...{ address: resource, mode, type, name },
    provider_config_key: keyOf(declaration.provider),
    expressions: expressionsOf(instances, schema.block, []),
    schema_version: schema.version,
  }));
}

function expressionsOf(instances: readonly Instance[], block: Block, parent: Path): object {
  const entries = Object.entries(block.fields).map(([name, { nested }]) => {
    const path = [...parent, name];
    if (nested?.kind !== "block") return [name, expressionOf(instances, path)];
    const value = valueAt(instances[0]?.config ?? null, path);
    if (childrenOf(value).length === 0) return [name, undefined];
    if (isSingle(nested)) return [name, expressionsOf(instances, nested.block, path)];
    const members = childrenOf(value).map(([step]) => [step, expressionsOf(instances, nested.block, [...path, step])]);
    return [name, nested.nesting === "map" ? Object.fromEntries(members) : members.map(([, member]) => member)];
  });
  return Object.fromEntries(entries);
}

/** A constant only where every instance has that value, and otherwise what they refer to. */
function expressionOf(instances: readonly Instance[], path: Path): object | undefined {
  const values = instances.map(({ config }) => valueAt(config, path));
  const sources = instances.map(({ declaration }) => sourceAt(declaration.args, path));
  const [first = null] = values;
  if (values.every((value) => value === null) || sources.every((source) => !source)) return undefined;
  const references = instances.flatMap((instance, index) =>
    (sources[index]?.references ?? []).flatMap((reference) => namesOf(reference, instance)),
  );
  if (references.length > 0) return { references: [...new Set(references)] };
  const isConstant = isKnown(first) && new Set(values.map((value) => fingerprint("dynamic", value))).size === 1;
  return isConstant && first !== MASKED ? { constant_value: first } : {};
}

/** Terraform lists a reference with each of its shorter forms, and has none from one module into another. */
function namesOf({ target, path }: Reference, from: Instance): string[] {
  if (target.kind === "later" || target.kind === "computed") return [];
  const { modules, instance, resource } = terraformAddress(target.address);
  if (modules.join(".") !== from.at.modules.join(".")) return [];
  return [...path.slice(0, 1).map((step) => instance + formatPath(["_", step]).slice(1)), instance, resource];
}
