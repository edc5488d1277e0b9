import type { Dependency, Ref } from "../../index.ts";
import { derive } from "../../index.ts";
import type { AwsContext, AwsResource } from "../aws/context.ts";
import { inside } from "../aws/context.ts";
import type { Tags, Text } from "../declare.ts";
import { ifSet, keyed } from "../declare.ts";
import { imagePathOf } from "./ami-type.ts";
import type { AccessEntry } from "./iam-options.ts";
import { placeGroup } from "./instance-types.ts";
import type { Surroundings } from "./node-groups.ts";
import { awsNameOf, countOptionsOf, declareNodeRole, declareTemplate, nodeNameOf, sizesOf } from "./node-groups.ts";
import type { AnyGroup, UnmanagedGroup } from "./node-options.ts";
import type { EksOptions } from "./options.ts";
import { unmanagedUserData } from "./user-data.ts";

const NODE_ENTRY = "EC2_LINUX";

const ALL_METRICS = ["MinSize", "MaxSize", "DesiredCapacity"]
  .concat(
    ["InService", "Pending", "Standby", "Terminating", "Total"].flatMap((each) => [
      `${each}Instances`,
      `${each}Capacity`,
    ]),
  )
  .map((each) => `Group${each}`);

/** A role has one access entry, though several groups may share it. EKS makes that of a managed group's role. */
export function entriesOfGivenRoles({
  nodeGroups = [],
  managedNodeGroups = [],
  accessConfig,
}: EksOptions): AccessEntry[] {
  const rolesOf = (groups: readonly AnyGroup[]) => groups.map(({ iam }) => iam?.instanceRoleARN);
  const taken = [
    ...rolesOf(managedNodeGroups),
    ...(accessConfig?.accessEntries ?? []).map((each) => each.principalARN),
  ];
  return [...new Set(rolesOf(nodeGroups))].flatMap((arn) =>
    typeof arn === "string" && !taken.includes(arn) ? [{ principalARN: arn, type: NODE_ENTRY }] : [],
  );
}

export async function declareUnmanagedGroup(
  parent: AwsContext,
  around: Surroundings & { readonly access: Dependency },
  group: UnmanagedGroup,
  index: number,
): Promise<Dependency> {
  const context = inside(parent, keyed("unmanaged-group", group.name));
  const path = ["nodeGroups", index];
  const { instancesDistribution: distribution, instanceSelector, asgMetricsCollection } = group;
  const { types, checkedTypes, subnetIds } = await placeGroup(
    context,
    around,
    group,
    distribution?.instanceTypes,
    path,
  );
  const { profile, ready } = declareIdentity(context, around.cluster, group);
  const template = declareTemplate(context, around, group, path, {
    image_id: group.ami ?? findImage(context, around.version, group, types),
    instance_type: checkedTypes[0],
    iam_instance_profile: { arn: profile.arn },
    user_data: unmanagedUserData(context.clusterName, around.cluster, group),
  });
  const { id, latest_version: version } = template;
  const { desired_size: desired, ...limits } = sizesOf(group);
  const settings = {
    name: awsNameOf(context, group),
    ...limits,
    desired_capacity: desired,
    vpc_zone_identifier: subnetIds,
    ...(distribution || instanceSelector
      ? { mixed_instances_policy: mixedPolicy({ launch_template_id: id, version }, types, distribution) }
      : { launch_template: { id, version } }),
    capacity_rebalance: distribution?.capacityRebalance,
    target_group_arns: group.targetGroupARNs ?? [],
    load_balancers: group.classicLoadBalancerNames ?? [],
    enabled_metrics: asgMetricsCollection?.flatMap(({ metrics }) => (metrics?.length ? metrics : ALL_METRICS)),
    tag: Object.entries(tagsOf(context, group)).map(([key, value]) => ({ key, value, propagate_at_launch: true })),
  };
  return context.aws.resource("aws_autoscaling_group", "main", settings, {
    dependsOn: [...around.dependsOn, around.access, ...ready],
    ...countOptionsOf(group, "desired_capacity"),
  });
}

/** The instance profile, and what must exist before a node can join. */
function declareIdentity(context: AwsContext, cluster: AwsResource, group: UnmanagedGroup) {
  const { aws, tags } = context;
  const role = declareNodeRole(context, group, "unmanaged");
  const profile = aws.resource("aws_iam_instance_profile", "node", { role: role.name ?? nameInArn(role.arn), tags });
  // A role that is given as text has its entry among the cluster's.
  const entry = { cluster_name: cluster.id, principal_arn: role.arn, type: NODE_ENTRY, tags };
  const entries = typeof role.arn === "string" ? [] : [aws.resource("aws_eks_access_entry", "node", entry)];
  return { profile, ready: [...role.policies, ...entries] };
}

function nameInArn(arn: Text): Text {
  const lastPart = (text: string) => text.slice(text.lastIndexOf("/") + 1);
  return typeof arn === "string" ? lastPart(arn) : derive(arn as Ref<string>, lastPart);
}

function findImage({ aws }: AwsContext, version: Text, { amiFamily }: UnmanagedGroup, types: readonly string[]): Text {
  const name = `/aws/service/eks/optimized-ami/${version}/${imagePathOf(amiFamily, types)}/recommended/image_id`;
  return aws.data("aws_ssm_parameter", "image", { name }).insecure_value;
}

function mixedPolicy(
  template: object,
  types: readonly string[],
  mix: UnmanagedGroup["instancesDistribution"] = {},
): object {
  return {
    launch_template: {
      launch_template_specification: template,
      override: types.map((type) => ({ instance_type: type })),
    },
    instances_distribution: {
      on_demand_base_capacity: mix.onDemandBaseCapacity ?? 0,
      on_demand_percentage_above_base_capacity: mix.onDemandPercentageAboveBaseCapacity ?? 100,
      spot_allocation_strategy: mix.spotAllocationStrategy,
      spot_instance_pools: mix.spotInstancePools,
      spot_max_price: ifSet(mix.maxPrice, String),
    },
  };
}

/** The cluster autoscaler finds its groups by the last two. */
function tagsOf(context: AwsContext, group: UnmanagedGroup): Tags {
  const { clusterName } = context;
  const discovery = {
    "k8s.io/cluster-autoscaler/enabled": "true",
    [`k8s.io/cluster-autoscaler/${clusterName}`]: "owned",
  };
  return {
    ...context.tags,
    Name: nodeNameOf(context, group),
    ...group.tags,
    [`kubernetes.io/cluster/${clusterName}`]: "owned",
    ...(group.iam?.withAddonPolicies?.autoScaler && discovery),
  };
}
