// What managed and unmanaged node groups share.

import type { Dependency } from "../../index.ts";
import type { AwsContext, AwsResource } from "../aws/context.ts";
import {
  blockDeviceOf,
  declareKeyPair,
  METADATA_OPTIONS,
  SecurityGroup,
  type SshKey,
  tagSpecificationsOf,
  type Volume,
} from "../aws/machines.ts";
import type { Network, Subnet } from "../aws/network.ts";
import type { Role } from "../aws/roles.ts";
import { declareRole, trustService } from "../aws/roles.ts";
import { firstOf, ifSet, readNamedFile, type Text } from "../declare.ts";
import { type FieldPath, faultIf, refuseFaults, under } from "../faults.ts";
import type { AnyGroup } from "./node-options.ts";
import { policiesFor } from "./policies.ts";

export interface Surroundings {
  /** Of Kubernetes. */
  readonly version: Text;
  readonly cluster: AwsResource;
  readonly network: Network;
  readonly dependsOn: readonly Dependency[];
}

const ROOT_DEVICE = "/dev/xvda";
const PULL_POLICY = "AmazonEC2ContainerRegistryPullOnly";
const NODE_POLICIES = [
  "AmazonEKSWorkerNodePolicy",
  "AmazonEKS_CNI_Policy",
  PULL_POLICY,
  "AmazonSSMManagedInstanceCore",
];

/** With eksctl's defaults. */
export function sizesOf({ minSize, maxSize, desiredCapacity }: AnyGroup) {
  const min = minSize ?? desiredCapacity ?? 2;
  const desired = desiredCapacity ?? min;
  return { min_size: min, desired_size: desired, max_size: maxSize ?? Math.max(desired, 1) };
}

/** Between the two limits, the count at `path` is an autoscaler's to change. Only an edit of `desiredCapacity` sets it. */
export function countOptionsOf(group: AnyGroup, path: string) {
  const { min_size, max_size } = sizesOf(group);
  const paths = min_size < max_size ? [path] : [];
  return group.desiredCapacity === undefined ? { ignoreChanges: paths } : { ignoreDrift: paths, ignoreChanges: [] };
}

export function volumeOf(group: AnyGroup): Volume {
  return {
    device: group.amiFamily === "Bottlerocket" ? "/dev/xvdb" : ROOT_DEVICE,
    size: group.volumeSize ?? 80,
    type: group.volumeType,
    iops: group.volumeIOPS,
    throughput: group.volumeThroughput,
    encrypted: group.volumeEncrypted,
    key: group.volumeKmsKeyID,
  };
}

/** Bottlerocket keeps its system on a second disk, which is named only in order to encrypt it. */
function volumesOf(group: AnyGroup): Volume[] {
  const volume = volumeOf(group);
  const { device, type, encrypted, key } = volume;
  if (device === ROOT_DEVICE || !encrypted) return [volume];
  // EC2 does not boot from a hard disk.
  return [volume, { device: ROOT_DEVICE, type: type === "sc1" || type === "st1" ? "gp3" : type, encrypted, key }];
}

export function declareNodeRole(
  context: AwsContext,
  { name, iam = {} }: AnyGroup,
  kind: "managed" | "unmanaged",
): Pick<Role, "policies"> & { arn: Text; name?: Text } {
  if (iam.instanceRoleARN) return { arn: iam.instanceRoleARN, policies: [] };
  const { albIngress, ...flags } = iam.withAddonPolicies ?? {};
  const wanted = { ...flags, awsLoadBalancerController: flags.awsLoadBalancerController || albIngress };
  const { awsPolicies, inlinePolicies } = policiesFor(context, wanted, iam.attachPolicy);
  // As in eksctl, a list of the user's own leaves an unmanaged group able to pull images, as imageBuilder's policy does.
  const kept = kind === "unmanaged" && !flags.imageBuilder ? [PULL_POLICY] : [];
  return declareRole(context, "node", {
    purpose: `node-${name}`,
    name: iam.instanceRoleName,
    trust: trustService("ec2.amazonaws.com"),
    awsPolicies: [...(iam.attachPolicyARNs?.length ? kept : NODE_POLICIES), ...awsPolicies],
    policyArns: iam.attachPolicyARNs,
    inlinePolicies,
    permissionsBoundary: iam.instanceRolePermissionsBoundary,
  });
}

export function awsNameOf({ clusterName }: AwsContext, group: AnyGroup): string {
  return `${clusterName}.${group.name}`;
}

export function nodeNameOf(context: AwsContext, group: AnyGroup): string {
  const { instancePrefix, instanceName = awsNameOf(context, group) } = group;
  return instancePrefix === undefined ? instanceName : `${instancePrefix}-${instanceName}`;
}

export function opensSsh({ ssh = {} }: AnyGroup): boolean {
  return ssh.allow ?? Boolean(ssh.publicKeyName ?? ssh.publicKeyPath ?? ssh.publicKey);
}

/** The cluster's tags are kept out of it: any change to a managed group's template replaces every node. */
export function declareTemplate(
  context: AwsContext,
  { cluster, network }: Surroundings,
  group: AnyGroup,
  path: FieldPath,
  more: object,
): AwsResource {
  const name = awsNameOf(context, group);
  const key = sshKeyOf(context, name, group, [...path, "ssh"]);
  const { disableIMDSv1 = true, disablePodIMDS = false } = group;
  return context.aws.resource("aws_launch_template", "main", {
    name,
    key_name: key?.name,
    vpc_security_group_ids: [
      firstOf(cluster.vpc_config).cluster_security_group_id,
      ...(opensSsh(group) ? [declareSshAccess(context, network, name, group)] : []),
      ...(group.securityGroups?.attachIDs ?? []),
    ],
    block_device_mappings: volumesOf(group).map(blockDeviceOf),
    metadata_options: {
      ...METADATA_OPTIONS,
      ...(disablePodIMDS ? { http_put_response_hop_limit: 1 } : !disableIMDSv1 && { http_tokens: "optional" }),
    },
    tag_specifications: tagSpecificationsOf({ Name: nodeNameOf(context, group), ...group.tags, ...key?.tags }),
    ...more,
  });
}

function sshKeyOf(context: AwsContext, name: string, { ssh = {} }: AnyGroup, path: FieldPath): SshKey | undefined {
  if (ssh.publicKeyName) return { name: ssh.publicKeyName };
  if (ssh.publicKey) return declareKeyPair(context, name, ssh.publicKey, [...path, "publicKey"]);
  const file = ssh.publicKeyPath ?? (ssh.allow ? "~/.ssh/id_rsa.pub" : undefined);
  const field = [...path, "publicKeyPath"];
  return ifSet(file, (given) => declareKeyPair(context, name, readNamedFile(context.scope, given, field), field));
}

function declareSshAccess(context: AwsContext, { vpcId, cidr }: Network, name: string, group: AnyGroup): Text {
  const access = new SecurityGroup(context, "ssh", { name, description: "SSH to the nodes", vpcId });
  const sources = group.ssh?.sourceSecurityGroupIds?.map((id) => ({ key: id, group: id }));
  access.allowIn(22, sources ?? [group.privateNetworking ? { key: "vpc", cidr } : "0.0.0.0/0"]);
  return access.id;
}

/** A subnet that is given only by its id has no zone here. */
export function subnetsOf(
  { subnets }: Network,
  group: AnyGroup,
  path: FieldPath,
): readonly Pick<Subnet, "id" | "zone">[] {
  const kind = group.privateNetworking ? "private" : "public";
  const usable = subnets.filter(({ isPublic }) => isPublic === (kind === "public"));
  const none = `has no ${kind} subnet to run in. Set privateNetworking to ${kind === "public"}, or add one to vpc.subnets.`;
  if (group.subnets) {
    const find = (given: Text) => [...usable, ...subnets].find(({ name }) => name === given);
    return group.subnets.map((given) => find(given) ?? { id: given });
  }
  const { availabilityZones: zones } = group;
  const isIn = (zone: string) => (subnet: Subnet) => subnet.zone === zone;
  const missing = zones?.flatMap((zone, index) =>
    faultIf(!usable.some(isIn(zone)), ["availabilityZones", index], `is a zone with no ${kind} subnet.`),
  );
  refuseFaults(under(path, missing ?? faultIf(usable.length === 0, [], none)));
  return zones?.flatMap((zone) => usable.filter(isIn(zone))) ?? usable;
}
