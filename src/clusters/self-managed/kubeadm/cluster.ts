import type { Dependency, Ref, Scope } from "../../../index.ts";
import type { AwsContext, AwsResource } from "../../aws/context.ts";
import { allow, policyOf } from "../../aws/roles.ts";
import { aliasOf, asReference, encodeBase64, keyed, type Text } from "../../declare.ts";
import { sizesOf } from "../group-settings.ts";
import { type GroupKind, isControlPlane, ownProfilesOf } from "../layout.ts";
import { apiPortOf, loadBalancerName } from "../load-balancer.ts";
import type { InstanceGroup, SelfManagedOptions } from "../options.ts";
import { bootScript } from "./boot-script.ts";
import { minorOf } from "./check.ts";
import { rangesOf, versionOf } from "./config.ts";
import { declareKeys } from "./keys.ts";
import type { Member } from "./members.ts";
import { kubeadmProvider } from "./provider.ts";

const ECR_ACTIONS = "GetAuthorizationToken BatchCheckLayerAvailability BatchGetImage GetDownloadUrlForLayer";

export interface KubeadmAccess {
  /** Secret: it holds an administrator's key. */
  readonly kubeconfig: Ref<string>;
  /** Settings for the `kubernetes` and `helm` providers. Whatever uses them waits for the machines. */
  readonly connection: Readonly<
    Record<"host" | "cluster_ca_certificate" | "client_certificate" | "client_key", Ref<string>>
  >;
}

/** The way in to the API. */
interface Endpoint {
  /** The URL for clients. */
  readonly server: string;
  /** The names that the API server's certificate must cover. */
  readonly hosts: readonly Text[];
  readonly balancer?: AwsResource;
  /** Its DNS record. */
  readonly record?: Dependency;
}

/** What the instance groups need in order to be a Kubernetes cluster. */
export interface Kubeadm {
  /** By the name of their group. */
  readonly members: ReadonlyMap<string, Member>;
  /** Each is made on demand, since text that holds a reference must be used. */
  readonly policies: Partial<Record<GroupKind, () => object>>;
  /** What must exist before a machine starts. */
  readonly ready: readonly Dependency[];
  bootScriptOf(group: InstanceGroup): string;
  declareRoll(
    scope: Scope,
    group: InstanceGroup,
    wanted: { readonly group_arn: Text; readonly launch_template: Text },
    dependsOn: readonly Dependency[],
  ): Dependency;
  /** Has a group of nodes drained before it is deleted. */
  declareDrain(scope: Scope, group: InstanceGroup, groupArn: Text): Dependency;
  /** Has the machines beyond a group's `maxSize` drained and ended. The group must depend on it. */
  declareScaleIn(
    scope: Scope,
    group: InstanceGroup,
    named: { readonly group_name: string; readonly template_arn: Text },
    dependsOn: readonly Dependency[],
  ): Dependency;
  /** Records the version, once `machines` run it. */
  finish(machines: readonly Dependency[]): KubeadmAccess;
}

/** It is declared without `kubernetesVersion` too, so that it can refuse that field's removal. */
export function declareKubeadmProvider(scope: Scope, { rollingUpdate, kubernetesVersion }: SelfManagedOptions) {
  const config = { profile: rollingUpdate?.profile, has_version: kubernetesVersion !== undefined };
  return scope.provider(kubeadmProvider, { alias: aliasOf(scope), config });
}

export function declareKubeadm(
  context: AwsContext,
  provider: ReturnType<typeof declareKubeadmProvider>,
  options: SelfManagedOptions,
  members: readonly Member[],
  { server, hosts, balancer, record }: Endpoint,
): Kubeadm {
  const { clusterName, partition, region } = context;
  const { enabled = true, drainTimeoutSeconds = 900, readyTimeoutSeconds = 900 } = options.rollingUpdate ?? {};
  const keys = declareKeys(context);
  const access = { ...keys.admin, host: server };
  const fixed = {
    cluster_name: clusterName,
    minor_version: minorOf(versionOf(options)),
    etcd_members: members.map(({ name, zone }) => `${name} in ${zone}`).join(", "),
    etcd_places: members.map(({ name, address, volumeId }) => `${name} at ${address} on ${volumeId}`).join(", "),
    etcd_sizes: Object.fromEntries(members.map(({ name, volumeSize }) => [name, volumeSize])),
    address_ranges: Object.values(rangesOf(options)).join(", "),
  };
  const foundation = provider.resource("kubernetes_foundation", "main", fixed, {
    guards: members.flatMap(({ lasting }) => lasting),
  });
  const release = { ...access, minor_version: fixed.minor_version };
  const upgrade = provider.resource("kubernetes_upgrade", "main", release, { dependsOn: [foundation] });
  const classic = options.api?.loadBalancer?.class === "Classic" ? balancer : undefined;
  const wayIn = {
    server,
    groups: options.instanceGroups.filter(({ role }) => role === "Node").map(({ name }) => name),
    port: apiPortOf(options),
    balancer_host: balancer?.dns_name,
    classic_name: classic && loadBalancerName(options),
  };
  const endpoint = provider.resource("kubernetes_endpoint", "main", wayIn, { guards: classic ? [classic] : [] });
  const onceReachable = (others: readonly Dependency[]) => ({ dependsOn: record ? [...others, record] : others });
  const mayRead = (secret: Text) => allow("secretsmanager", "GetSecretValue", `${secret}`);
  const ownMachines = { Null: { [`aws:ResourceTag/kubernetes.io/cluster/${clusterName}`]: "false" } };
  const pulls = options.iam?.allowContainerRegistry ? [allow("ecr", ECR_ACTIONS)] : [];
  const policies = {
    // A policy of the user's own may let nodes read every secret.
    node: () => policyOf(mayRead(keys.node.arn), { ...mayRead(keys.controlPlane.arn), Effect: "Deny" }, ...pulls),
    controlPlane: () =>
      policyOf(
        mayRead(keys.controlPlane.arn),
        allow("ec2", "DescribeInstances"),
        allow(
          "ec2",
          "AttachVolume",
          members.map(({ volumeArn }) => `${volumeArn}`),
        ),
        { ...allow("ec2", "AttachVolume", `arn:${partition}:ec2:${region}:*:instance/*`), Condition: ownMachines },
        ...pulls,
      ),
  };
  return {
    members: new Map(members.map((member) => [member.name, member])),
    policies,
    ready: [
      foundation,
      upgrade,
      endpoint,
      keys.controlPlane.version,
      keys.node.version,
      ...addToOwnRoles(context, options, policies),
    ],
    bootScriptOf(group) {
      const { arn, version } = isControlPlane(group) ? keys.controlPlane : keys.node;
      return bootScript({ options, group, members, hosts, secret: { arn, version: version.version_id } });
    },
    declareRoll(within, group, wanted, dependsOn) {
      const settings = {
        ...wanted,
        ...release,
        control_plane_size: isControlPlane(group) ? members.length : 0,
        has_pod_network: !options.networking?.cni,
        drain_timeout_seconds: drainTimeoutSeconds,
        ready_timeout_seconds: readyTimeoutSeconds,
      };
      return within.use(provider).resource("kubernetes_roll", "main", settings, onceReachable(dependsOn));
    },
    declareDrain(within, { name }, group_arn) {
      // It stays declared when rolling is turned off, since deleting it is what drains.
      const settings = { ...access, group_arn, group: name, enabled, timeout_seconds: drainTimeoutSeconds };
      return within.use(provider).resource("kubernetes_drain", "main", settings);
    },
    declareScaleIn(within, group, named, dependsOn) {
      const { max_size } = sizesOf(group);
      const settings = { ...named, ...access, max_size, enabled, timeout_seconds: drainTimeoutSeconds };
      return within.use(provider).resource("kubernetes_scale_in", "main", settings, onceReachable(dependsOn));
    },
    finish(dependsOn) {
      const running = { version: versionOf(options), host: server };
      // The foundation changes only with the minor version, so an upgrade is always planned for the whole cluster.
      const { host } = provider.resource("kubernetes_version", "main", running, { dependsOn, guards: [foundation] });
      return { kubeconfig: kubeconfigOf(clusterName, server, keys.admin), connection: { ...keys.admin, host } };
    },
  };
}

/** The role behind a group's own instance profile needs the same policy. */
function addToOwnRoles({ aws, clusterName }: AwsContext, options: SelfManagedOptions, policies: Kubeadm["policies"]) {
  return Object.entries(policies).flatMap(([kind, policy]) =>
    ownProfilesOf(options, kind).map((arn) => {
      const name = arn.replace(/.*\//, "");
      const { role_name: role } = aws.data("aws_iam_instance_profile", keyed("own", name), { name });
      const settings = { name: `kubernetes.${clusterName}`, role, policy: JSON.stringify(policy()) };
      return aws.resource("aws_iam_role_policy", keyed("own", name), settings);
    }),
  );
}

function kubeconfigOf(name: string, server: string, admin: Omit<KubeadmAccess["connection"], "host">): Ref<string> {
  const user = {
    "client-certificate-data": encodeBase64(admin.client_certificate),
    "client-key-data": encodeBase64(admin.client_key),
  };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster: { server, "certificate-authority-data": encodeBase64(admin.cluster_ca_certificate) } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
  return asReference(JSON.stringify(config));
}
