import { checkVolume } from "../aws/machines.ts";
import type { Text } from "../declare.ts";
import type { Fault } from "../faults.ts";
import { checkExclusive, checkList, checkUnset, faultIf, under } from "../faults.ts";
import { isReservedLabel, RESERVED_LABEL } from "../node-labels.ts";
import { isArm } from "./ami-type.ts";
import { mebibytesOf, namedTypesOf } from "./instance-types.ts";
import { existingSubnets } from "./network.ts";
import { opensSsh, sizesOf, volumeOf } from "./node-groups.ts";
import type { AnyGroup, InstanceSelector, ManagedGroup, UnmanagedGroup } from "./node-options.ts";
import type { EksOptions, EksVpc } from "./options.ts";

/** The last Kubernetes 1.x for which AWS published AmazonLinux2 images. */
const LAST_AL2_MINOR = 32;
/** EC2 takes 16 KiB of user data, and the cluster's own settings need some of it. */
const MAX_COMMAND_BYTES = 13 * 1024;

const TEMPLATE_FIELDS = [
  ...["ami", "instanceType", "instanceSelector", "instanceName", "instancePrefix", "ssh", "securityGroups"],
  ...["volumeSize", "volumeType", "volumeIOPS", "volumeThroughput", "volumeEncrypted", "volumeKmsKeyID"],
  ...["preBootstrapCommands", "overrideBootstrapCommand", "disableIMDSv1", "disablePodIMDS"],
] as (keyof ManagedGroup)[];

export function checkName(name: string, longest: number): Fault[] {
  const isValid = /^[A-Za-z0-9][\w-]*$/.test(name) && name.length <= longest;
  return faultIf(!isValid, ["name"], `must be at most ${longest} letters, digits, hyphens and underscores.`);
}

/** What would keep a node group from being made, or its nodes from joining. */
export function checkNodes(options: EksOptions): Fault[] {
  const { managedNodeGroups = [], nodeGroups = [] } = options;
  const byName = ({ name }: AnyGroup) => name;
  const managedNames = managedNodeGroups.map(byName);
  return [
    ...checkList(["managedNodeGroups"], managedNodeGroups, byName, (group) => [
      ...checkGroup(group, group.instanceTypes, options),
      ...checkManaged(group),
    ]),
    ...checkList(["nodeGroups"], nodeGroups, byName, (group) => [
      ...faultIf(managedNames.includes(group.name), ["name"], "is also the name of a managed group."),
      ...checkGroup(group, group.instancesDistribution?.instanceTypes, options),
      ...checkUnmanaged(group),
    ]),
    ...checkWayToApi(options),
    ...checkBesideAutoMode(options),
  ];
}

function checkGroup(
  group: AnyGroup,
  listed: readonly string[] | undefined,
  { vpc = {}, metadata }: EksOptions,
): Fault[] {
  const { ssh = {}, iam = {} } = group;
  const { min_size: min, desired_size: desired, max_size: max } = sizesOf(group);
  const roleFields = [
    "instanceRoleName",
    "instanceRolePermissionsBoundary",
    "attachPolicyARNs",
    "attachPolicy",
    "withAddonPolicies",
  ] as const;
  return [
    ...checkName(group.name, 63),
    ...faultIf(
      min > desired || desired > max || max < 1,
      [],
      `needs minSize (${min}) <= desiredCapacity (${desired}) <= maxSize (${max}), and a maxSize of at least 1.`,
    ),
    ...faultIf(
      new Set(namedTypesOf(group, listed).map(isArm)).size > 1,
      ["instanceTypes"],
      "mixes Arm and x86 machines.",
    ),
    ...under(["instanceSelector"], group.instanceSelector ? checkSelector(group.instanceSelector) : []),
    ...checkExclusive(group, "availabilityZones", "subnets"),
    ...checkSubnetNames(group, vpc),
    ...checkVolume(volumeOf(group), { iops: "volumeIOPS", throughput: "volumeThroughput", key: "volumeKmsKeyID" }),
    ...under(["ssh"], checkExclusive(ssh, "publicKeyName", "publicKeyPath", "publicKey")),
    ...under(["ssh"], opensSsh(group) ? [] : checkUnset(ssh, ["sourceSecurityGroupIds"], "unless SSH is allowed")),
    ...faultIf(ssh.enableSsm === false, ["ssh", "enableSsm"], "cannot be false: every node has SSM."),
    ...under(["iam"], iam.instanceRoleARN ? checkUnset(iam, roleFields, "with instanceRoleARN") : []),
    ...checkImage(group, metadata.version),
  ];
}

function checkSelector({ memory, gpus = 0 }: InstanceSelector): Fault[] {
  return [
    ...faultIf(memory && !mebibytesOf(memory), ["memory"], "must be a size such as 4GiB."),
    ...faultIf(gpus > 0, ["gpus"], "can only be 0, since EC2 cannot be asked for a count. Name the types instead."),
  ];
}

function checkImage(group: AnyGroup, version: string | undefined): Fault[] {
  const { ami, amiFamily, preBootstrapCommands = [], overrideBootstrapCommand: override = "" } = group;
  if (amiFamily === "Bottlerocket") {
    const fields = ["ami", "preBootstrapCommands", "overrideBootstrapCommand"] as const;
    return fields.flatMap((field) => faultIf(group[field], [field], "is not supported on Bottlerocket."));
  }
  const isAl2 = amiFamily === "AmazonLinux2";
  return [
    ...faultIf(
      typeof ami === "string" && !ami.startsWith("ami-"),
      ["ami"],
      "must be an image's id. Leave it out for AWS's own.",
    ),
    ...faultIf(ami && !amiFamily, ["ami"], "needs amiFamily, to say how its nodes join."),
    ...faultIf(
      isAl2 && !ami && !(Number(version?.split(".")[1]) <= LAST_AL2_MINOR),
      ["amiFamily"],
      `needs an ami of your own, or a metadata.version up to 1.${LAST_AL2_MINOR}: AWS has no later AmazonLinux2 image.`,
    ),
    ...faultIf(
      override && !isAl2 && !override.includes("NodeConfig"),
      ["overrideBootstrapCommand"],
      "must be a NodeConfig document on AmazonLinux2023. Put shell commands in preBootstrapCommands.",
    ),
    ...faultIf(
      Buffer.byteLength([...preBootstrapCommands, override].join("")) > MAX_COMMAND_BYTES,
      [],
      `has more than ${MAX_COMMAND_BYTES / 1024} KiB of bootstrap commands, which is all that EC2 leaves room for.`,
    ),
  ];
}

function checkManaged(group: ManagedGroup): Fault[] {
  const { updateConfig, launchTemplate, nodeRepairConfig: repair = { enabled: false } } = group;
  const version = launchTemplate?.version;
  return [
    ...checkExclusive(group, "instanceType", "instanceTypes", "instanceSelector"),
    ...checkExclusive(group, "ami", "releaseVersion"),
    ...(group.ami ? checkKubeletText(group) : []),
    ...(launchTemplate ? checkUnset(group, TEMPLATE_FIELDS, "with launchTemplate") : []),
    ...faultIf(
      typeof version === "string" && !/^[1-9]\d*$/.test(version),
      ["launchTemplate", "version"],
      "must be a number from 1.",
    ),
    ...faultIf(
      updateConfig &&
        (updateConfig.maxUnavailable === undefined) === (updateConfig.maxUnavailablePercentage === undefined),
      ["updateConfig"],
      "needs either maxUnavailable or maxUnavailablePercentage.",
    ),
    ...under(
      ["nodeRepairConfig"],
      [
        ...checkExclusive(repair, "maxUnhealthyNodeThresholdCount", "maxUnhealthyNodeThresholdPercentage"),
        ...checkExclusive(repair, "maxParallelNodesRepairedCount", "maxParallelNodesRepairedPercentage"),
      ],
    ),
  ];
}

function checkUnmanaged(group: UnmanagedGroup): Fault[] {
  const { instancesDistribution: mix, instanceSelector } = group;
  const { spotAllocationStrategy = "lowest-price", onDemandPercentageAboveBaseCapacity: percentage = 0 } = mix ?? {};
  return [
    ...checkExclusive(group, "instanceType", "instanceSelector"),
    ...checkExclusive(group, "instanceType", "instancesDistribution"),
    ...checkKubeletText(group),
    ...under(
      ["instancesDistribution"],
      [
        ...faultIf(
          mix && Boolean(mix.instanceTypes) === Boolean(instanceSelector),
          [],
          "needs either instanceTypes or the group's instanceSelector.",
        ),
        ...faultIf(percentage > 100, ["onDemandPercentageAboveBaseCapacity"], "must be at most 100."),
        ...(mix && spotAllocationStrategy !== "lowest-price"
          ? checkUnset(mix, ["spotInstancePools"], `with ${spotAllocationStrategy}`)
          : []),
      ],
    ),
  ];
}

/** These go onto kubelet's command line, where anything else would stop the node, or run as a command. */
function checkKubeletText({ labels = {}, taints = [] }: AnyGroup): Fault[] {
  const isBad = (key: string, value: Text = "") =>
    !/^[\w./-]+$/.test(key) || (typeof value === "string" && !/^[\w.-]*$/.test(value));
  const message = "may hold only letters, digits, dots, hyphens and underscores, and a slash in its key.";
  return [
    ...Object.entries(labels).flatMap(([key, value]) => faultIf(isBad(key, value), ["labels", key], message)),
    ...Object.keys(labels).flatMap((key) => faultIf(isReservedLabel(key), ["labels", key], RESERVED_LABEL)),
    ...taints.flatMap(({ key, value }, index) => faultIf(isBad(key, value), ["taints", index], message)),
  ];
}

function checkSubnetNames({ subnets = [] }: AnyGroup, vpc: EksVpc): Fault[] {
  const names = existingSubnets(vpc).map(({ name }) => name);
  return subnets.flatMap((given, index) =>
    faultIf(
      typeof given === "string" && !given.startsWith("subnet-") && !names.includes(given),
      ["subnets", index],
      "is neither a subnet's id nor a name in vpc.subnets.",
    ),
  );
}

/** The routes and addresses of a VPC that exists are not known here, so only a new one is checked. */
function checkWayToApi({ vpc = {}, managedNodeGroups = [], nodeGroups = [], ...options }: EksOptions): Fault[] {
  const { subnets, nat, clusterEndpoints, publicAccessCIDRs: allowed } = vpc;
  if (subnets || clusterEndpoints?.privateAccess) return [];
  const groups = [...managedNodeGroups, ...nodeGroups];
  const hasFargate = Boolean(options.fargateProfiles?.length);
  const remedy = "Set vpc.clusterEndpoints.privateAccess to true";
  return [
    ...faultIf(
      (groups.length > 0 || hasFargate || options.autoModeConfig?.enabled) && allowed && !allowed.includes("0.0.0.0/0"),
      ["vpc", "publicAccessCIDRs"],
      `would keep the nodes from reaching the API. ${remedy}.`,
    ),
    ...faultIf(
      nat?.gateway === "Disable" && (hasFargate || groups.some(({ privateNetworking }) => privateNetworking)),
      ["vpc", "nat"],
      `leaves private nodes with no route to the API. Use a NAT gateway. Or: ${remedy}, and add VPC endpoints for EC2, ECR, S3 and STS.`,
    ),
  ];
}

/** A cluster that is created in Auto Mode has no network add-ons, since its own nodes have them built in. */
function checkBesideAutoMode({
  autoModeConfig,
  managedNodeGroups = [],
  nodeGroups = [],
  addons = [],
}: EksOptions): Fault[] {
  const missing = ["vpc-cni", "kube-proxy", "coredns"].filter((needed) => !addons.some(({ name }) => name === needed));
  const hasGroups = managedNodeGroups.length + nodeGroups.length > 0;
  const message = `starts no network for node groups. Add ${missing.join(", ")} to addons.`;
  return faultIf(autoModeConfig?.enabled && hasGroups && missing.length > 0, ["autoModeConfig"], message);
}
