import { deferredReads } from "../../engine/planning/known-parts.ts";
import type { Round } from "../../engine/planning/round.ts";
import type { DeleteStep, ResourceStep } from "../../engine/resource/steps.ts";
import type { Replacement } from "../../engine/run/model.ts";
import type { ObjectDeclaration } from "../../program/declarations.ts";
import type { Output, ResourceRecord } from "../../state/model.ts";
import { type Path, parsePath } from "../../values/path.ts";
import { rebased } from "../../values/rebase.ts";
import type { Schema } from "../../values/schema.ts";
import { mergeSecrets, type Secrets, schemaSecrets, upToSecret } from "../../values/secrets.ts";
import { isKnown, mapRecord, type ObjectValue, UNKNOWN } from "../../values/value.ts";
import { type TerraformAddress, terraformAddress } from "./addresses.ts";

/** What a round has to say about one object. Its values still hold their secrets. */
export interface PlannedObject {
  readonly at: TerraformAddress;
  readonly source: string;
  readonly schema: Schema;
  readonly deposed?: string;
  /** Empty for a data source that has been read, and for an object that is gone already. */
  readonly actions: readonly string[];
  readonly reason?: string;
  readonly replacePaths?: readonly Path[];
  readonly movedFrom?: string;
  readonly adopts?: string;
  /** As state had it, where it has since changed outside. */
  readonly drifted?: Output;
  readonly before?: Output;
  readonly after?: Output;
  readonly dependencies?: readonly string[];
  readonly declared?: { readonly declaration: ObjectDeclaration; readonly config: Output };
}

const REPLACEMENT_REASONS = {
  values: "replace_because_cannot_update",
  tainted: "replace_because_tainted",
  requested: "replace_by_request",
};

export async function objectsOf(round: Round): Promise<PlannedObject[]> {
  const drifted = new Set(round.plan.drift.map(({ address }) => address));
  return [
    ...(await dataSourcesOf(round)),
    ...round.steps.map((step) => declaredObject(step, drifted.has(step.declaration.address))),
    ...round.deletions.steps.map((step) => leavingObject(step, round.plan.destroy)),
  ];
}

function declaredObject(step: ResourceStep, hasDrifted: boolean): PlannedObject {
  const { declaration, resourceType, live, stored, upgraded, refreshed, replacement, adopts, dependencies } = step;
  // What is secret on one side is masked on both, or the old value would give the new one away.
  const secrets = mergeSecrets(live.secrets, refreshed?.secrets ?? [], upgraded?.secrets ?? []);
  return {
    at: terraformAddress(declaration.address),
    source: resourceType.ref.source,
    schema: resourceType.schema,
    actions: replacement ? replacing(replacement) : [step.action === "none" ? "no-op" : step.action],
    reason: replacement && (replacement.triggeredBy ? "replace_by_triggers" : REPLACEMENT_REASONS[replacement.cause]),
    replacePaths: replacement?.paths.map((path) => upToSecret(secrets, parsePath(path) ?? [])),
    movedFrom: stored && stored.address !== declaration.address ? stored.address : undefined,
    adopts,
    drifted: hasDrifted ? attributesOf(upgraded, secrets) : undefined,
    before: attributesOf(refreshed, secrets),
    after: { value: plannedAttributes(step), secrets },
    dependencies,
    declared: { declaration, config: { value: live.config, secrets } },
  };
}

/** A settled difference plans no action, so both sides show what is really there. */
function plannedAttributes({ action, refreshed, settlement, plan, live }: ResourceStep): ObjectValue {
  if (action === "none" && refreshed) return refreshed.attributes;
  if (action !== "update" || !refreshed || !settlement) return plan.attributes;
  return rebased(live.block, plan.attributes, { from: settlement.prior, onto: refreshed.attributes });
}

function replacing({ order }: Replacement): string[] {
  return order === "create-first" ? ["create", "delete"] : ["delete", "create"];
}

function leavingObject({ resourceType, stored, refreshed, sparedBecause }: DeleteStep, destroy = false): PlannedObject {
  const secrets = mergeSecrets(schemaSecrets(resourceType.schema.block), stored.secrets, refreshed?.secrets ?? []);
  const isGone = !refreshed && !sparedBecause;
  return {
    at: terraformAddress(stored.address),
    source: resourceType.ref.source,
    schema: resourceType.schema,
    deposed: stored.deposed,
    actions: isGone ? [] : [refreshed ? "delete" : "forget"],
    reason: destroy || stored.deposed ? undefined : "delete_because_no_resource_config",
    drifted: isGone ? attributesOf(stored, secrets) : undefined,
    before: isGone ? undefined : attributesOf(refreshed ?? stored, secrets),
    dependencies: stored.dependencies,
  };
}

async function dataSourcesOf({ planner, included }: Round): Promise<PlannedObject[]> {
  const deferred = new Map((await deferredReads(planner, included)).map((read) => [read.declaration, read]));
  const objects = included.map(async (declaration): Promise<PlannedObject[]> => {
    const ready = planner.ready(declaration);
    if (declaration.kind !== "data" || !ready) return [];
    const schema = await planner.run.packages.schemaOf(declaration);
    const object = { at: terraformAddress(declaration.address), source: declaration.provider.source, schema };
    const read = deferred.get(declaration);
    if (!read) {
      const { value, attributes = value, secrets } = ready.value;
      const before = { value: attributes, secrets: mergeSecrets(secrets, schemaSecrets(schema.block)) };
      return [{ ...object, actions: [], before, declared: { declaration, config: before } }];
    }
    const { config, secrets } = read;
    const value = mapRecord(schema.block.fields, ({ computed }, name) => config[name] ?? (computed ? UNKNOWN : null));
    const declared = { declaration, config: { value: config, secrets } };
    const reason = isKnown(config) ? "read_because_dependency_pending" : "read_because_config_unknown";
    return [{ ...object, actions: ["read"], reason, after: { value, secrets }, declared }];
  });
  return (await Promise.all(objects)).flat();
}

function attributesOf(record: ResourceRecord | undefined, secrets: Secrets): Output | undefined {
  return record && { value: record.attributes, secrets };
}
