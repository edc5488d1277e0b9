import { createHash } from "node:crypto";
import { cidrSubnet, parseCidr } from "../cidr.ts";
import { type Fault, faultIf } from "../faults.ts";
import { GROUP_LABEL } from "../self-managed/kubeadm/config.ts";
import { isControlPlane } from "../self-managed/layout.ts";
import type { ClusterSubnet, InstanceGroup, SelfManagedOptions } from "../self-managed/options.ts";
import type { KopsSpec } from "./options.ts";

type Group = KopsSpec["InstanceGroup"][number];

const KOPS_GROUP_LABEL = "kops.k8s.io/instancegroup";
/** The accounts behind kops's names for the owners of images. */
const OWNERS = new Map([
  ["ubuntu", "099720109477"],
  ["debian", "136693071363"],
  ["debian11", "136693071363"],
  ["amazon.com", "137112412989"],
  ["flatcar", "075585003325"],
  ["redhat", "309956199498"],
  ["redhat.com", "309956199498"],
  ["rocky", "792107900819"],
  ["rockylinux", "792107900819"],
]);

const isIPv6 = (source: string) => source.includes(":");

/** The same cluster as the self-managed kind's options, where kops's defaults differ from that kind's too. */
export function translateKops(given: KopsSpec): SelfManagedOptions & { subnets: readonly ClusterSubnet[] } {
  const { metadata, spec } = given.Cluster;
  const { api, externalPolicies: policies = {}, sshAccess, kubernetesApiAccess = [] } = spec;
  const dnsZoneType = dnsTypeOf(given);
  // A subnet that exists may leave out the cluster's only zone. It is checked when the subnet is looked up.
  const zones = zonesOf(given);
  const loadBalancer = api?.loadBalancer ?? (api?.dns ? undefined : defaultLoadBalancerOf(given));
  return {
    ...spec,
    podCIDR: podRangeOf(given),
    name: metadata.name,
    topology: undefined,
    dnsZoneType,
    dnsZone: dnsZoneType && spec.dnsZone,
    masterPublicName: dnsZoneType && spec.masterPublicName,
    api: loadBalancer ? { loadBalancer: { name: balancerNameOf(metadata.name), ...loadBalancer } } : { dns: {} },
    subnets: spec.subnets.map((subnet) => ({
      ...subnet,
      zone: subnet.zone ?? (subnet.id && zones.length === 1 ? zones[0] : undefined) ?? "",
      // The routes of a subnet that exists are left alone, as in kops.
      egress: subnet.id ? undefined : subnet.egress,
    })),
    kubeAPIServer: { securePort: 443, ...spec.kubeAPIServer },
    kubernetesApiAccess: kubernetesApiAccess.filter((source) => !isIPv6(source)),
    sshAccess: sshAccess?.filter((source) => !isIPv6(source)),
    nodePortAccess: spec.nodePortAccess?.filter((source) => !isIPv6(source)),
    sshKeyName: spec.sshKeyName || undefined,
    externalPolicies: { ...policies, controlPlane: [...(policies.master ?? []), ...(policies["control-plane"] ?? [])] },
    rollingUpdate: { enabled: spec.rollingUpdate?.drainAndTerminate },
    instanceGroups: given.InstanceGroup.map((group) => translateGroup(given, group)),
  };
}

/** With no `api`, a control plane in private subnets gets one. */
function defaultLoadBalancerOf(given: KopsSpec) {
  return given.InstanceGroup.some(({ spec }) => isControlPlane(spec) && isPrivate(given, spec)) ? {} : undefined;
}

function isPrivate({ Cluster }: KopsSpec, { subnets }: Group["spec"]): boolean {
  return Cluster.spec.subnets.some(({ name, type }) => type === "Private" && subnets?.includes(name));
}

/** A kops spec cannot name it, so a name that is too long is cut, and told apart by a hash. */
function balancerNameOf(cluster: string): string {
  const whole = `api-${cluster.replaceAll(".", "-")}`;
  return whole.length <= 28
    ? whole
    : `${whole.slice(0, 21).replace(/-+$/, "")}-${createHash("sha256").update(cluster).digest("hex").slice(0, 6)}`;
}

function zonesOf({ Cluster }: KopsSpec): string[] {
  return [...new Set(Cluster.spec.subnets.flatMap(({ zone }) => zone ?? []))];
}

export function regionOf(given: KopsSpec): string {
  return /^[a-z-]+-\d+/.exec(zonesOf(given)[0] ?? "")?.[0] ?? "";
}

/** Undefined when the cluster has no name in DNS. */
function dnsTypeOf({ Cluster: { metadata, spec } }: KopsSpec): SelfManagedOptions["dnsZoneType"] {
  const type = spec.topology?.dns?.type ?? "Public";
  return type === "None" || metadata.name.endsWith(".k8s.local") ? undefined : type;
}

/** kops gives pods the second half of `nonMasqueradeCIDR`. */
function podRangeOf({ Cluster: { spec } }: KopsSpec): string | undefined {
  const { nonMasqueradeCIDR: whole = "", podCIDR } = spec;
  return podCIDR ?? ((parseCidr(whole)?.prefix ?? 32) < 32 ? cidrSubnet(whole, 1, 1) : undefined);
}

function translateGroup(given: KopsSpec, { metadata: { name }, spec }: Group): InstanceGroup {
  const { [KOPS_GROUP_LABEL]: _, ...nodeLabels } = spec.nodeLabels ?? {};
  const inFront =
    spec.role === "Bastion" ? given.Cluster.spec.topology?.bastion?.loadBalancer?.additionalSecurityGroups : [];
  const member = membersOf(given, "main").find(({ instanceGroup }) => instanceGroup === name);
  return {
    ...spec,
    name,
    image: imageOf(spec.image),
    additionalSecurityGroups: [...(spec.additionalSecurityGroups ?? []), ...(inFront ?? [])],
    // kops ignores it in a private subnet.
    associatePublicIp: isPrivate(given, spec) ? false : spec.associatePublicIp,
    nodeLabels: Object.keys(nodeLabels).length > 0 ? nodeLabels : undefined,
    etcdVolume: member && {
      size: member.volumeSize,
      type: member.volumeType,
      iops: member.volumeIops,
      throughput: member.volumeThroughput,
    },
  };
}

function imageOf(image: string): string {
  if (/^(ami-|ssm:)/.test(image)) return image;
  // Canonical's own names start with `ubuntu/images/`, so there the first word is both owner and name.
  if (image.startsWith("ubuntu/images/")) return `${OWNERS.get("ubuntu")}/${image}`;
  return image.includes("/") ? image.replace(/^[^/]+/, (owner) => OWNERS.get(owner) ?? owner) : `self/${image}`;
}

function membersOf({ Cluster }: KopsSpec, name: string) {
  return Cluster.spec.etcdClusters?.find((etcd) => etcd.name === name)?.etcdMembers ?? [];
}

/** Faults that the translation would hide. They have the paths of the options. */
export function checkKops(given: KopsSpec): Fault[] {
  const { metadata, spec } = given.Cluster;
  const sorted = (names: readonly string[]) => names.toSorted().join(", ");
  const controlPlane = sorted(
    given.InstanceGroup.filter((group) => isControlPlane(group.spec)).map((group) => group.metadata.name),
  );
  return [
    ...faultIf(
      spec.nonMasqueradeCIDR && !podRangeOf(given),
      ["nonMasqueradeCIDR"],
      "must be an IPv4 block such as 100.64.0.0/10.",
    ),
    ...translateKops(given).subnets.flatMap(({ zone }, index) =>
      faultIf(
        !regionOf(given) || !zone.startsWith(regionOf(given)),
        ["subnets", index, "zone"],
        "must be a zone of the cluster's region, such as eu-west-1a.",
      ),
    ),
    ...(spec.etcdClusters ?? []).flatMap(({ etcdMembers }, index) =>
      faultIf(
        sorted(etcdMembers.map(({ instanceGroup }) => instanceGroup)) !== controlPlane,
        ["etcdClusters", index, "etcdMembers"],
        `must have one member on each control plane group: ${controlPlane || "there is none"}.`,
      ),
    ),
    ...given.InstanceGroup.flatMap(({ metadata: { labels } }, index) => {
      const owner = labels?.["kops.k8s.io/cluster"] ?? metadata.name;
      return faultIf(owner !== metadata.name, ["instanceGroups", index], `belongs to another cluster, ${owner}.`);
    }),
  ];
}

/** What the spec says and the cluster does not do. */
export function passedOver(given: KopsSpec): string[] {
  const { spec } = given.Cluster;
  const groups = given.InstanceGroup.map((group) => group.spec);
  const etcd = spec.etcdClusters ?? [];
  const notes: [unknown, string][] = [
    [spec.configBase, "configBase, as nothing is kept in kops's store"],
    [spec.channel, "channel"],
    [spec.masterInternalName, "masterInternalName, as nodes have the control plane's addresses"],
    [!dnsTypeOf(given) && (spec.dnsZone ?? spec.masterPublicName), "dnsZone and masterPublicName, as there is no DNS"],
    [membersOf(given, "events").length, "the events cluster, as one etcd holds everything"],
    [etcd.some((each) => each.cpuRequest ?? each.memoryRequest), "etcd's cpuRequest and memoryRequest"],
    [
      membersOf(given, "main").some(({ encryptedVolume }) => encryptedVolume === false),
      "encryptedVolume: false, as etcd's volumes are always encrypted",
    ],
    [
      [...(spec.sshAccess ?? []), ...(spec.kubernetesApiAccess ?? []), ...(spec.nodePortAccess ?? [])].some(isIPv6),
      "IPv6 sources, as the VPC has no IPv6",
    ],
    [groups.some((group) => group.compressUserData), "compressUserData"],
    [groups.some((group) => group.nodeLabels?.[KOPS_GROUP_LABEL]), `the label ${KOPS_GROUP_LABEL}, for ${GROUP_LABEL}`],
    [groups.some(({ role }) => role === "Bastion"), "the bastion's load balancer, as it has a public address itself"],
  ];
  return notes.flatMap(([applies, note]) => (applies ? [note] : []));
}
