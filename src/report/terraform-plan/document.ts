// A plan as `terraform show -json` prints it, for the tools that read that.

import { outputsOf } from "../../engine/planning/outputs.ts";
import type { Round } from "../../engine/planning/round.ts";
import { TERRAFORM_VERSION } from "../../providers/provider.ts";
import { qualifiedSource } from "../../providers/source-names.ts";
import type { Output } from "../../state/model.ts";
import { isScope } from "../../values/dependencies.ts";
import { indexBy } from "../../values/graph.ts";
import { inferType } from "../../values/schema.ts";
import { mergeSecrets } from "../../values/secrets.ts";
import { isKnown, MASKED, mapRecord, own } from "../../values/value.ts";
import { isPending } from "../summary.ts";
import { terraformAddress } from "./addresses.ts";
import { configurationOf } from "./configuration.ts";
import { objectsOf, type PlannedObject } from "./objects.ts";
import { sensitiveMarks, shownValue, unknownMarks } from "./values.ts";

type Outputs = Readonly<Record<string, Output>>;

export async function terraformPlanDocument(round: Round) {
  const { planner, plan, included } = round;
  const objects = await objectsOf(round);
  const [before, after] = equallyMasked(
    planner.state.outputs,
    (await outputsOf(planner, included, planner.lookup)).outputs,
  );
  const changed = new Set(plan.outputs.map(({ name }) => name));
  const drift = objects.flatMap(({ drifted, before: now, ...object }) =>
    drifted ? { ...headingOf(object), change: changeOf([now ? "update" : "delete"], drifted, now) } : [],
  );
  const prior = { outputs: outputValues(before), root_module: moduleOf(objects, "before") };
  return {
    format_version: "1.2",
    terraform_version: TERRAFORM_VERSION,
    variables: mapRecord(variablesOf(round), (variable) => ({ value: shownValue(variable) })),
    planned_values: { outputs: outputValues(after), root_module: moduleOf(objects, "after") },
    resource_drift: drift.length > 0 ? drift : undefined,
    resource_changes: objects.filter(({ actions }) => actions.length > 0).map(resourceChangeOf),
    output_changes: mapRecord({ ...before, ...after }, (_output, name) =>
      outputChangeOf(own(before, name), own(after, name), changed.has(name)),
    ),
    prior_state: plan.neverApplied
      ? undefined
      : { format_version: "1.0", terraform_version: TERRAFORM_VERSION, values: prior },
    configuration: await configurationOf(round, objects),
    timestamp: new Date().toISOString().replace(/\.\d+/, ""),
    applyable: isPending(plan),
    complete: plan.waiting.length === 0 && !plan.targets?.length && !plan.excludes?.length,
    errored: false,
  };
}

/** A parameter that is not secret itself is masked too once it has gone into a secret, such as a password. */
function variablesOf({ planner: { run } }: Round): Outputs {
  const params = [...run.program.params.values].map(([name, { value, isSecret }]) => [
    name,
    { value, secrets: isSecret ? [[]] : [] },
  ]);
  const variables: Outputs = run.loaded.configuration?.variables() ?? Object.fromEntries(params);
  return mapRecord(variables, ({ value, secrets }) => ({
    value,
    secrets: mergeSecrets(secrets, run.program.seenSecrets.findIn(value)),
  }));
}

function headingOf({ at, source }: Pick<PlannedObject, "at" | "source">) {
  const { address, modules, mode, type, name, index } = at;
  const module_address = modules.join(".") || undefined;
  return { address, module_address, mode, type, name, index, provider_name: qualifiedSource(source) };
}

function resourceChangeOf(object: PlannedObject) {
  const { actions, before, after, replacePaths, adopts, movedFrom, deposed, reason } = object;
  return {
    ...headingOf(object),
    previous_address: movedFrom && terraformAddress(movedFrom).address,
    deposed,
    change: {
      ...changeOf(actions, before, after),
      replace_paths: replacePaths?.length ? replacePaths : undefined,
      importing: adopts === undefined ? undefined : { id: adopts },
    },
    action_reason: reason,
  };
}

function changeOf(actions: readonly string[], before: Output | undefined, after: Output | undefined) {
  return {
    actions,
    before: before ? shownValue(before) : null,
    after: after ? shownValue(after) : null,
    after_unknown: after && !isKnown(after.value) ? unknownMarks(after) : {},
    before_sensitive: before ? sensitiveMarks(before) : false,
    after_sensitive: after ? sensitiveMarks(after) : false,
  };
}

function moduleOf(all: readonly PlannedObject[], side: "before" | "after", path: readonly string[] = []): object {
  const objects = all.filter((object) => object[side]);
  const resources = objects.flatMap(({ [side]: values, deposed, dependencies = [], ...object }) => {
    if (!values || object.at.modules.length > path.length) return [];
    const addresses = dependencies.filter((each) => !isScope(each)).map((each) => terraformAddress(each).address);
    return {
      ...headingOf(object),
      module_address: undefined,
      schema_version: object.schema.version,
      values: shownValue(values),
      sensitive_values: sensitiveMarks(values),
      depends_on: side === "before" && addresses.length > 0 ? addresses : undefined,
      deposed_key: deposed,
    };
  });
  const children = indexBy(objects, ({ at }) => at.modules.slice(path.length, path.length + 1));
  return {
    resources: resources.length > 0 ? resources : undefined,
    address: path.join(".") || undefined,
    child_modules:
      children.size > 0 ? [...children].map(([name, inner]) => moduleOf(inner, side, [...path, name])) : undefined,
  };
}

/** An output that has become secret, or has stopped being so, may still have the same value. */
function equallyMasked(before: Outputs, after: Outputs): [Outputs, Outputs] {
  const widened = (outputs: Outputs, others: Outputs) =>
    mapRecord(outputs, ({ value, secrets }, name) => ({
      value,
      secrets: mergeSecrets(secrets, own(others, name)?.secrets ?? []),
    }));
  return [widened(before, after), widened(after, before)];
}

function outputValues(outputs: Outputs) {
  return mapRecord(outputs, (output) => {
    const sensitive = output.secrets.length > 0;
    if (!isKnown(output.value)) return { sensitive };
    const value = shownValue(output) ?? null;
    return { sensitive, type: sensitive && value === MASKED ? "string" : inferType(value), value };
  });
}

function outputChangeOf(before: Output | undefined, after: Output | undefined, isChanged: boolean) {
  const action = !isChanged ? "no-op" : !before ? "create" : after ? "update" : "delete";
  const isSensitive = [before, after].some((output) => output?.secrets.length);
  return {
    ...changeOf([action], before, after),
    after_unknown: after && !isKnown(after.value) ? unknownMarks(after) : false,
    before_sensitive: isSensitive,
    after_sensitive: isSensitive,
  };
}
