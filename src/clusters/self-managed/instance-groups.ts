import type { Dependency } from "../../index.ts";
import { type AwsContext, type AwsResource, inside } from "../aws/context.ts";
import { blockDeviceOf, METADATA_OPTIONS, type SshKey, tagSpecificationsOf } from "../aws/machines.ts";
import { idsOfSubnets, type Network } from "../aws/network.ts";
import { offeredTypes } from "../aws/offerings.ts";
import { aliasOf, keyed, type Text } from "../declare.ts";
import type { FieldPath } from "../faults.ts";
import { lifetimeOf, rootVolumeOf, sizesOf, withVolumeDefaults } from "./group-settings.ts";
import { instanceRefresh } from "./instance-refresh.ts";
import type { Kubeadm } from "./kubeadm/cluster.ts";
import { bootableType } from "./kubeadm/machine-types.ts";
import { type GroupKind, hasPublicAddress, isControlPlane, kindOf, subnetsOfGroup, usesKubeadm } from "./layout.ts";
import type { Attachment } from "./load-balancer.ts";
import type { InstanceGroup, SelfManagedOptions } from "./options.ts";
import { ownUserData, withAdditionalParts } from "./user-data.ts";

/** What the groups of one role share. */
export interface RoleResources {
  readonly securityGroupId?: Text;
  readonly profileArn?: Text;
  readonly attachment?: Attachment;
}

interface Surroundings extends Readonly<Record<GroupKind, RoleResources>> {
  readonly network: Network;
  readonly apiHost: Text;
  readonly key?: SshKey;
  readonly kubeadm?: Kubeadm;
  readonly dependsOn: readonly Dependency[];
}

/** One group, and all that declaring it takes. */
interface GroupInCluster {
  readonly context: AwsContext;
  readonly options: SelfManagedOptions;
  readonly around: Surroundings;
  readonly group: InstanceGroup;
  readonly path: FieldPath;
}

/**
 * Control plane groups roll one after another, so that etcd keeps its quorum. The nodes change only after them all.
 * Gives what must have ended for every machine to be current.
 */
export function declareInstanceGroups(parent: AwsContext, options: SelfManagedOptions, around: Surroundings) {
  const { enabled = true, warmupSeconds = 300, profile } = options.rollingUpdate ?? {};
  // It stays declared when rolling is turned off, since deleting its resources takes it.
  const refresher = parent.scope.provider(instanceRefresh, { alias: aliasOf(parent.scope), config: { profile } });
  const groups = options.instanceGroups.map((group, index): GroupInCluster => {
    const context = inside(parent, keyed("instance-group", group.name));
    return { context, options, around, group, path: ["instanceGroups", index] };
  });
  const rolled: Dependency[] = [];
  const launched: Dependency[] = [];
  const drains: Dependency[] = [];
  for (const stage of [true, false].map((first) => groups.filter(({ group }) => isControlPlane(group) === first))) {
    // Even with rolling off, no plan gives the nodes a version without giving it to the control plane.
    const earlier = [...around.dependsOn, ...rolled, ...(around.kubeadm ? launched : [])];
    const declared = stage.map((inCluster) => {
      const template = declareTemplate(inCluster);
      return { ...inCluster, template, scaling: declareScalingGroup(inCluster, template, earlier) };
    });
    launched.push(...declared.map(({ scaling }) => scaling));
    for (const { context, group, scaling } of declared) {
      if (around.kubeadm && group.role === "Node")
        drains.push(around.kubeadm.declareDrain(context.scope, group, scaling.arn));
    }
    for (const { context, group, template, scaling } of enabled ? declared : []) {
      const wanted = { group_arn: scaling.arn, launch_template: `${template.id}:${template.latest_version}` };
      if (around.kubeadm && usesKubeadm(options, group)) {
        // No member of etcd turns Ready before the others have started, and one node at a time is drained.
        rolled.push(around.kubeadm.declareRoll(context.scope, group, wanted, [...launched, ...rolled]));
        continue;
      }
      const refresh = context.scope
        .use(refresher)
        .resource("instance_refresh", "main", { ...wanted, warmup_seconds: warmupSeconds }, { dependsOn: [...rolled] });
      if (isControlPlane(group)) rolled.push(refresh);
    }
  }
  // A removed group is drained only after what depended on its drain, and so after the other groups are ready.
  return [...launched, ...rolled, ...drains];
}

/** Cloud labels are kept out of it: any change to a template replaces every instance. */
function declareTemplate({ context, options, around, group, path }: GroupInCluster): AwsResource {
  const { securityGroupId, profileArn } = around[kindOf(group)];
  const kubeadm = usesKubeadm(options, group) ? around.kubeadm : undefined;
  const member = kubeadm?.members.get(group.name);
  const image = findImage(context, group.image);
  const name = `${group.name}.${context.clusterName}`;
  const volumes = (group.volumes ?? []).map(withVolumeDefaults);
  const zones = [...new Set(subnetsOfGroup(options, group).map(({ zone }) => zone))];
  const { maxPrice, mixedInstancesPolicy: mixed } = group;
  const [offered = group.machineType] = offeredTypes(
    context,
    mixed ? [group.machineType, ...mixed.instances] : [group.machineType],
    zones,
    path,
  );
  const { httpTokens = "required", httpPutResponseHopLimit } = group.instanceMetadata ?? {};
  // With one hop, pods cannot take the machine's role, which reads the cluster's keys.
  const hops = httpPutResponseHopLimit ?? (kubeadm ? 1 : METADATA_OPTIONS.http_put_response_hop_limit);
  const settings = {
    name,
    image_id: image.id,
    instance_type: kubeadm ? bootableType(context, group, offered, image, path) : offered,
    instance_market_options:
      maxPrice && !mixed ? { market_type: "spot", spot_options: { max_price: maxPrice } } : undefined,
    key_name: around.key?.name,
    user_data: kubeadm
      ? withAdditionalParts(kubeadm.bootScriptOf(group), group, path)
      : ownUserData(context.scope, group, around.apiHost, path),
    iam_instance_profile: { arn: group.iam?.profile ?? profileArn },
    block_device_mappings: [rootVolumeOf(group, image.root_device_name), ...volumes].map(blockDeviceOf),
    network_interfaces: [
      member
        ? { network_interface_id: member.interfaceId, device_index: 0, delete_on_termination: false }
        : {
            associate_public_ip_address: hasPublicAddress(options, group),
            delete_on_termination: true,
            security_groups: [securityGroupId, ...(group.additionalSecurityGroups ?? [])],
          },
    ],
    metadata_options: { ...METADATA_OPTIONS, http_tokens: httpTokens, http_put_response_hop_limit: hops },
    monitoring: group.detailedInstanceMonitoring ? { enabled: true } : undefined,
    tag_specifications: tagSpecificationsOf({ Name: name, ...around.key?.tags }),
  };
  return context.aws.resource("aws_launch_template", "main", settings, { dependsOn: kubeadm?.ready });
}

function declareScalingGroup(
  inCluster: GroupInCluster,
  template: AwsResource,
  dependsOn: readonly Dependency[],
): AwsResource {
  const { context, options, around, group } = inCluster;
  const name = `${group.name}.${context.clusterName}`;
  const tags = { Name: name, ...context.tags, ...group.cloudLabels };
  const subnets = subnetsOfGroup(options, group);
  const settings = {
    name,
    ...sizesOf(group),
    // A template that names a network interface has its subnet already, and AWS then takes only a zone.
    ...(around.kubeadm?.members.has(group.name)
      ? { availability_zones: subnets.map(({ zone }) => zone) }
      : { vpc_zone_identifier: idsOfSubnets(around.network, subnets) }),
    ...launchOf(group, template),
    suspended_processes: group.suspendProcesses,
    protect_from_scale_in: group.instanceProtection,
    max_instance_lifetime: lifetimeOf(group),
    ...attachmentOf(group, around[kindOf(group)].attachment),
    tag: Object.entries(tags).map(([key, value]) => ({ key, value, propagate_at_launch: true })),
  };
  // This keeps the count, or brings it within new limits. Otherwise the provider would wait for the old one.
  const ignoreChanges = ["desired_capacity"];
  const kubeadm = group.role === "Node" ? around.kubeadm : undefined;
  const scaleIn = kubeadm?.declareScaleIn(
    context.scope,
    group,
    { group_name: name, template_arn: template.arn },
    dependsOn,
  );
  return context.aws.resource("aws_autoscaling_group", "main", settings, {
    dependsOn: scaleIn ? [...dependsOn, scaleIn] : dependsOn,
    ignoreChanges,
  });
}

function launchOf(
  { mixedInstancesPolicy: mixed, maxPrice }: InstanceGroup,
  { id, latest_version: version }: AwsResource,
) {
  if (!mixed) return { launch_template: { id, version } };
  const launch_template = {
    launch_template_specification: { launch_template_id: id, version },
    override: mixed.instances.map((instance_type) => ({ instance_type })),
  };
  const instances_distribution = {
    on_demand_base_capacity: mixed.onDemandBase,
    on_demand_percentage_above_base_capacity: mixed.onDemandAboveBase,
    spot_allocation_strategy: mixed.spotAllocationStrategy,
    spot_instance_pools: mixed.spotInstancePools,
    spot_max_price: maxPrice,
  };
  return { mixed_instances_policy: { launch_template, instances_distribution } };
}

function attachmentOf({ externalLoadBalancers: external }: InstanceGroup, own?: Attachment): Attachment | undefined {
  if (!external) return own;
  return {
    load_balancers: [...(own?.load_balancers ?? []), ...external.flatMap((each) => each.loadBalancerName ?? [])],
    target_group_arns: [...(own?.target_group_arns ?? []), ...external.flatMap((each) => each.targetGroupArn ?? [])],
  };
}

/** Even an id is looked up, for the name of its root device. */
function findImage({ aws }: AwsContext, image: Text) {
  const [, owner, name] = (typeof image === "string" && /^([^/]+)\/(.+)$/.exec(image)) || [];
  const query = owner
    ? { owners: [owner], most_recent: true, filter: [{ name: "name", values: [name] }] }
    : { filter: [{ name: "image-id", values: [image] }] };
  return aws.data("aws_ami", "image", { ...query, include_deprecated: true });
}
