import type { Declaration } from "../../program/declarations.ts";
import type { Output, ResourceRecord, State } from "../../state/model.ts";
import { equal } from "../../values/equality.ts";
import type { Block } from "../../values/schema.ts";
import { mask, mergeSecrets } from "../../values/secrets.ts";
import { isEmpty, own, type Value } from "../../values/value.ts";
import type { DeleteStep, ResourceStep } from "../resource/steps.ts";
import type { Change, Drift, Forgetting, OutputChange, Read, ValueChange } from "../run/model.ts";
import { addKnownParts, deferredReads } from "./known-parts.ts";
import { argumentsWithOldInputs } from "./last-applied.ts";
import { causeOf, originOf, type Tracing } from "./origins.ts";
import type { Planner } from "./planner.ts";
import { valueChanges, wholeObject } from "./value-changes.ts";

/** Undefined when there is nothing to do. */
export async function describeStep(planner: Planner, step: ResourceStep): Promise<Change | undefined> {
  const { declaration, stored, refreshed, adopts, replacement } = step;
  const { address, type } = declaration;
  const movedFrom = stored && refreshed && stored.address !== address ? stored.address : undefined;
  const action = step.action !== "none" ? step.action : adopts ? "adopt" : movedFrom && "move";
  if (!action) return undefined;
  const location = planner.run.program.locate(declaration.site);
  const withOldInputs = await argumentsWithOldInputs(planner, step);
  const planned = valuesOf({ planner, step, edit: { kind: "edit", location }, withOldInputs });
  const object = { ...step.live, planned: step.plan.attributes, withOldInputs };
  const values = await addKnownParts(planner, declaration, object, planned);
  const follows = [...new Set(values.flatMap(({ origin }) => causeOf(origin) ?? []))];
  return {
    address,
    type,
    action,
    location,
    values,
    replacement,
    follows,
    movedFrom,
    adopts,
    vanished: (stored && !refreshed && !planner.options.toRemake?.includes(address)) || undefined,
  };
}

function valuesOf(tracing: Tracing): ValueChange[] {
  const { step, edit } = tracing;
  const { action, live, refreshed, settlement, plan } = step;
  const { block, config, secrets } = live;
  if (action === "none") return [];
  if (!refreshed) {
    const source = step.stored ? ({ kind: "drift" } as const) : edit;
    return wholeObject(block, plan.attributes, secrets, "after", ([name = ""]) =>
      isEmpty(config[name] ?? null) ? { kind: "provider" } : source,
    );
  }
  return valueChanges({
    block,
    before: settlement?.prior ?? refreshed.attributes,
    after: plan.attributes,
    secrets,
    forcing: settlement?.action === "replace" ? settlement.proposal.replacePaths : [],
    originOf: (path, type) => originOf(tracing, path, type),
  });
}

export async function describeReads(planner: Planner, included: readonly Declaration[]): Promise<Read[]> {
  const reads = (await deferredReads(planner, included)).map(async ({ declaration, ...object }) => {
    const { address, type, site } = declaration;
    const { block, config, secrets } = object;
    const given = wholeObject(block, config, secrets, "after", () => ({ kind: "edit" }));
    const values = await addKnownParts(planner, declaration, { ...object, planned: config }, given);
    return { address, type, location: planner.run.program.locate(site), values };
  });
  return Promise.all(reads);
}

export function describeDeletion({
  resourceType,
  stored,
  refreshed,
  renamedTo,
  scopeMove,
  needsMovedBlock,
  isInSpec,
}: DeleteStep): Change | undefined {
  if (!refreshed) return undefined;
  const { address, type, deposed } = stored;
  const values = wholeObject(resourceType.schema.block, refreshed.attributes, refreshed.secrets, "before", () => ({
    kind: "edit",
  }));
  return {
    address,
    type,
    action: "delete",
    values,
    follows: [],
    deposed,
    renamedTo,
    scopeMove,
    needsMovedBlock,
    isInSpec,
  };
}

export function describeForgetting({ stored, refreshed, sparedBecause }: DeleteStep): Forgetting | undefined {
  const { address, type, deposed } = stored;
  return refreshed ? undefined : { address, type, deposed, reason: sparedBecause ?? "it no longer exists" };
}

/** Undefined when the object is as state has it. */
export function describeDrift(
  block: Block,
  upgraded: ResourceRecord,
  refreshed: ResourceRecord | null | undefined,
): Drift | undefined {
  const { address } = upgraded;
  if (!refreshed) return { address, gone: true, values: [] };
  const secrets = mergeSecrets(upgraded.secrets, refreshed.secrets);
  const changes = valueChanges({
    block,
    before: upgraded.attributes,
    after: refreshed.attributes,
    secrets,
    originOf: () => ({ kind: "drift" }),
  });
  const values = changes.filter(({ before, after }) => !isEmpty([before, after]));
  return values.length > 0 ? { address, gone: false, values } : undefined;
}

type Outputs = Readonly<Record<string, Output>>;

export function describeOutputs({ outputs: before, resources }: State, after: Outputs): OutputChange[] {
  // Terraform does not mark the copies of a secret, and finding one is no change to what it stored.
  const isFromTerraform = [...resources.values()].some(({ inherited }) => inherited);
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((name) => {
    const [from, to] = [own(before, name), own(after, name)];
    const isNewlySecret = !isFromTerraform && from?.secrets.length === 0 && to !== undefined && to.secrets.length > 0;
    if (from && to && !isNewlySecret && equal("dynamic", from.value, to.value)) return [];
    const secrets = mergeSecrets(from?.secrets ?? [], to?.secrets ?? []);
    const shown = (output?: Output): Value | undefined => output && mask(output.value, secrets);
    return [{ name, before: shown(from), after: shown(to) }];
  });
}
