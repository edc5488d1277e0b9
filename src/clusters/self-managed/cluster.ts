import type { Ref, Scope } from "../../index.ts";
import { type AwsContext, awsContext } from "../aws/context.ts";
import { declareKeyPair, type Peer, SecurityGroup, type SshKey } from "../aws/machines.ts";
import { declareNetwork, type Network } from "../aws/network.ts";
import { declareRole, trustService } from "../aws/roles.ts";
import { type AnyProvider, asReference, ifSet, readNamedFile, type Text } from "../declare.ts";
import { refuseFaults } from "../faults.ts";
import { checkSelfManaged } from "./check.ts";
import { declareRecord } from "./dns.ts";
import { declareInstanceGroups, type RoleResources } from "./instance-groups.ts";
import { declareKubeadm, declareKubeadmProvider, type KubeadmAccess } from "./kubeadm/cluster.ts";
import { declareMembers, type Member } from "./kubeadm/members.ts";
import {
  apiNameOf,
  type GroupKind,
  hasDnsRecord,
  hasLoadBalancer,
  kindOf,
  layOutNetwork,
  nodePortsOf,
} from "./layout.ts";
import { apiPortOf, clientPortOf, declareLoadBalancer } from "./load-balancer.ts";
import type { SelfManagedOptions } from "./options.ts";

/** It has a `kubeconfig` and a `connection` only with `kubernetesVersion`. */
export interface SelfManagedCluster extends Partial<KubeadmAccess> {
  /** The API's DNS name, or else the load balancer's. The API server's certificate must cover it. */
  readonly apiHost: Text;
  readonly endpoint: Ref<string>;
  readonly vpcId: Ref<string>;
  /** By name. */
  readonly subnetIds: Readonly<Record<string, Text>>;
  readonly controlPlaneSecurityGroupId: Ref<string>;
  readonly nodeSecurityGroupId: Ref<string>;
}

const PURPOSES = { controlPlane: "control-plane", node: "nodes", bastion: "bastion" };

/**
 * Declares a cluster on EC2 in `scope`, through a `hashicorp/aws` provider of version 6.
 * With `kubernetesVersion`, kubeadm sets up its machines. Without it, each group's image and user data do.
 */
export function selfManagedCluster(
  scope: Scope,
  provider: AnyProvider,
  options: SelfManagedOptions & { readonly kubernetesVersion: string },
): SelfManagedCluster & KubeadmAccess;
export function selfManagedCluster(
  scope: Scope,
  provider: AnyProvider,
  options: SelfManagedOptions,
): SelfManagedCluster;
export function selfManagedCluster(
  scope: Scope,
  provider: AnyProvider,
  options: SelfManagedOptions,
): SelfManagedCluster {
  refuseFaults(checkSelfManaged(options));
  const { name, kubernetesVersion } = options;
  const context = awsContext(scope, provider, name, {
    [`kubernetes.io/cluster/${name}`]: "owned",
    ...options.cloudLabels,
  });
  const network = declareNetwork(context, layOutNetwork(options));
  const { controlPlane, nodes, bastion, instances } = declareFirewall(context, network, options);
  const members = kubernetesVersion ? declareMembers(context, options, network, controlPlane.id) : [];
  const api = declareApi(context, options, network, { controlPlane, instances, members });
  const record = hasDnsRecord(options) ? declareRecord(context, options, network.vpcId, api.record) : undefined;
  const apiHost = record ? apiNameOf(options) : api.host;
  const server = () => `https://${apiHost}:${clientPortOf(options)}`;
  const roller = declareKubeadmProvider(scope, options);
  const kubeadm = kubernetesVersion
    ? declareKubeadm(context, roller, options, members, {
        server: server(),
        hosts: [apiHost, api.host],
        balancer: api.balancer,
        record,
      })
    : undefined;
  const role = (kind: GroupKind, group?: SecurityGroup): RoleResources => ({
    profileArn: declareProfile(context, options, kind, kubeadm?.policies[kind]),
    securityGroupId: group?.id,
  });
  const machines = declareInstanceGroups(context, options, {
    network,
    apiHost,
    kubeadm,
    key: sshKeyOf(context, options),
    controlPlane: { ...role("controlPlane", controlPlane), attachment: api.attachment },
    node: role("node", nodes),
    bastion: role("bastion", bastion),
    dependsOn: [network.ready, ...(api.balancer ? [api.balancer] : [])],
  });
  return {
    apiHost,
    endpoint: asReference(hasLoadBalancer(options) ? `https://${apiHost}` : server()),
    vpcId: network.vpcId,
    subnetIds: Object.fromEntries(network.subnets.map((subnet) => [subnet.name, subnet.id])),
    controlPlaneSecurityGroupId: controlPlane.id,
    nodeSecurityGroupId: nodes.id,
    ...kubeadm?.finish(machines),
  };
}

/** Which ports the instances use among themselves depends on the image, so all are open there. */
function declareFirewall(context: AwsContext, { vpcId }: Network, options: SelfManagedOptions) {
  const { name, sshAccess = [], instanceGroups } = options;
  const declare = (role: string, description: string) =>
    new SecurityGroup(context, role, { name: `${role}.${name}`, description, vpcId }).allowAllOut();
  const controlPlane = declare("control-plane", "Kubernetes control plane");
  const nodes = declare("nodes", "Kubernetes nodes");
  const bastion = instanceGroups.some(({ role }) => role === "Bastion") ? declare("bastion", "SSH bastion") : undefined;
  bastion?.allowIn(22, sshAccess);
  nodes.allowRangeIn(...nodePortsOf(options), options.nodePortAccess ?? []);
  const instances = [
    { key: "control-plane", group: controlPlane.id },
    { key: "nodes", group: nodes.id },
  ];
  for (const group of [controlPlane, nodes]) {
    group.allowIn("all", instances);
    group.allowIn(22, bastion ? [{ key: "bastion", group: bastion.id }] : sshAccess);
  }
  return { controlPlane, nodes, bastion, instances };
}

/** The way in to the API: a load balancer, or else the control plane's own addresses. */
function declareApi(
  context: AwsContext,
  options: SelfManagedOptions,
  network: Network,
  behind: { controlPlane: SecurityGroup; instances: readonly Peer[]; members: readonly Member[] },
) {
  if (!hasLoadBalancer(options)) {
    behind.controlPlane.allowIn(apiPortOf(options), options.kubernetesApiAccess ?? ["0.0.0.0/0"]);
    const records = behind.members.map(({ address, publicAddress }) => publicAddress ?? address);
    return { host: records[0] as Text, record: { records, ttl: 60 } };
  }
  const { balancer, attachment, securityGroupId } = declareLoadBalancer(context, network, options, behind.instances);
  behind.controlPlane.allowIn(apiPortOf(options), [{ key: "api", group: securityGroupId }]);
  const alias = { name: balancer.dns_name, zone_id: balancer.zone_id, evaluate_target_health: false };
  return { host: balancer.dns_name, record: { alias }, attachment, balancer };
}

function sshKeyOf(context: AwsContext, { name, sshKeyName, sshPublicKeyFile }: SelfManagedOptions): SshKey | undefined {
  if (sshKeyName) return { name: sshKeyName };
  const path = ["sshPublicKeyFile"];
  return ifSet(sshPublicKeyFile, (file) =>
    declareKeyPair(context, name, readNamedFile(context.scope, file, path), path),
  );
}

/** Gives its ARN. There is none when every group of that role brings its own. */
function declareProfile(
  context: AwsContext,
  { instanceGroups, externalPolicies }: SelfManagedOptions,
  kind: GroupKind,
  policy: (() => object) | undefined,
): Text | undefined {
  if (!instanceGroups.some((group) => !group.iam && kindOf(group) === kind)) return undefined;
  const purpose = PURPOSES[kind];
  const trust = trustService("ec2.amazonaws.com");
  const permissions = { policyArns: externalPolicies?.[kind], inlinePolicies: { kubernetes: policy?.() } };
  const role = declareRole(context, purpose, { purpose, trust, ...permissions });
  const settings = { name: role.name, role: role.name, tags: context.tags };
  return context.aws.resource("aws_iam_instance_profile", purpose, settings, { dependsOn: role.policies }).arn;
}
