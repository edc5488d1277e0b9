import type { Dependency } from "../../index.ts";
import type { AwsContext } from "../aws/context.ts";
import { inside } from "../aws/context.ts";
import { ifSet, keyed } from "../declare.ts";
import type { FieldPath } from "../faults.ts";
import { isReservedLabel, RESERVED_LABEL } from "../node-labels.ts";
import { amiTypeOf } from "./ami-type.ts";
import { placeGroup } from "./instance-types.ts";
import type { Surroundings } from "./node-groups.ts";
import { countOptionsOf, declareNodeRole, declareTemplate, sizesOf } from "./node-groups.ts";
import type { ManagedGroup } from "./node-options.ts";
import { managedUserData } from "./user-data.ts";

const TAINT_EFFECTS = { NoSchedule: "NO_SCHEDULE", PreferNoSchedule: "PREFER_NO_SCHEDULE", NoExecute: "NO_EXECUTE" };

export async function declareManagedGroup(
  parent: AwsContext,
  around: Surroundings,
  group: ManagedGroup,
  index: number,
): Promise<Dependency> {
  const context = inside(parent, keyed("node-group", group.name));
  const path = ["managedNodeGroups", index];
  const { cluster } = around;
  const { launchTemplate, instanceSelector, ami } = group;
  // A template of the user's own names the type, unless the group lists several.
  const listed = group.instanceTypes ?? (launchTemplate && []);
  const { types, checkedTypes, subnetIds } = await placeGroup(context, around, group, listed, path);
  // Only a warning, as the first release took these. Where the user data is ours, they are refused.
  for (const key of Object.keys(group.labels ?? {}).filter(isReservedLabel))
    context.scope.warn(`The label ${key} of the group ${group.name} ${RESERVED_LABEL} eksctl refuses it.`);
  const role = declareNodeRole(context, group, "managed");
  const template = launchTemplate
    ? findTemplate(context, launchTemplate)
    : declareOwnTemplate(context, around, group, path);
  const settings = {
    cluster_name: cluster.id,
    node_group_name: group.name,
    node_role_arn: role.arn,
    subnet_ids: subnetIds,
    // EKS refuses a version and a type of image where the template names an image, as the user's own may.
    ...(!ami &&
      (!launchTemplate || group.amiFamily) && {
        version: cluster.version,
        ami_type: amiTypeOf(group.amiFamily, types),
      }),
    release_version: group.releaseVersion,
    instance_types: types.length > 0 ? checkedTypes : undefined,
    capacity_type: group.spot ? "SPOT" : "ON_DEMAND",
    scaling_config: sizesOf(group),
    launch_template: { id: template.id, version: template.version },
    labels: group.labels,
    taint: group.taints?.map(({ key, value, effect }) => ({ key, value, effect: TAINT_EFFECTS[effect] })),
    update_config: ifSet(group.updateConfig, (config) => ({
      max_unavailable: config.maxUnavailable,
      max_unavailable_percentage: config.maxUnavailablePercentage,
    })),
    node_repair_config: ifSet(group.nodeRepairConfig, repairSettings),
    tags: { ...context.tags, ...group.tags },
  };
  const { ignoreDrift, ignoreChanges } = countOptionsOf(group, "scaling_config[0].desired_size");
  return context.aws.resource("aws_eks_node_group", "main", settings, {
    dependsOn: [...around.dependsOn, ...role.policies],
    ignoreDrift,
    // Other types replace the group. That is for an edit of the selector to cause, and not a type that AWS has added.
    ignoreChanges: [...ignoreChanges, ...(instanceSelector ? ["instance_types", "ami_type"] : [])],
    replaceTriggeredBy: instanceSelector && template.choice,
  });
}

function declareOwnTemplate(context: AwsContext, around: Surroundings, group: ManagedGroup, path: FieldPath) {
  const { instanceSelector: selector, amiFamily } = group;
  const { id, latest_version, description } = declareTemplate(context, around, group, path, {
    description: ifSet(selector, ({ vCPUs, memory, gpus, cpuArchitecture }) =>
      JSON.stringify({ vCPUs, memory, gpus, cpuArchitecture, amiFamily }),
    ),
    image_id: group.ami,
    user_data: managedUserData(around.cluster, group),
  });
  return { id, version: latest_version, choice: [description] };
}

function findTemplate({ aws }: AwsContext, { id, version }: NonNullable<ManagedGroup["launchTemplate"]>) {
  return { id, version: version ?? aws.data("aws_launch_template", "main", { id }).default_version, choice: [] };
}

function repairSettings(config: NonNullable<ManagedGroup["nodeRepairConfig"]>): object {
  return {
    enabled: config.enabled,
    max_unhealthy_node_threshold_count: config.maxUnhealthyNodeThresholdCount,
    max_unhealthy_node_threshold_percentage: config.maxUnhealthyNodeThresholdPercentage,
    max_parallel_nodes_repaired_count: config.maxParallelNodesRepairedCount,
    max_parallel_nodes_repaired_percentage: config.maxParallelNodesRepairedPercentage,
    node_repair_config_overrides: config.nodeRepairConfigOverrides?.map((override) => ({
      node_monitoring_condition: override.nodeMonitoringCondition,
      node_unhealthy_reason: override.nodeUnhealthyReason,
      min_repair_wait_time_mins: override.minRepairWaitTimeMins,
      repair_action: override.repairAction,
    })),
  };
}
