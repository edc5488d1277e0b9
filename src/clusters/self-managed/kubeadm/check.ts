import { checkVolume } from "../../aws/machines.ts";
import { contains, parseCidr } from "../../cidr.ts";
import { checkExclusive, checkList, checkUnset, type Fault, faultIf, under } from "../../faults.ts";
import { isReservedLabel, RESERVED_LABEL } from "../../node-labels.ts";
import { sizesOf } from "../group-settings.ts";
import {
  apiNameOf,
  DEFAULT_CIDR,
  hasDnsRecord,
  hasLoadBalancer,
  isControlPlane,
  ownProfilesOf,
  subnetsOfGroup,
  usesKubeadm,
} from "../layout.ts";
import type { InstanceGroup, SelfManagedOptions } from "../options.ts";
import { ETCD_DEVICE, GROUP_LABEL, parseTaint, rangesOf } from "./config.ts";

/** Before it, kubeadm needs crictl. */
const OLDEST_MINOR = 32;
const WITHOUT = "without kubernetesVersion";
/** Amazon Linux, Flatcar, Red Hat and Rocky. */
const OWNERS_WITHOUT_APT = /^(amazon|137112412989|075585003325|309956199498|792107900819)\//;
/** The user data signs its calls to AWS with curl, which can from 7.75 on. */
const OLD_RELEASES = /debian-(9|10|11)\b|\b(stretch|buster|bullseye|xenial|bionic|focal)\b|\b(1[468]|20)\.(04|10)\b/i;

export function minorOf(version: string): number {
  return Number(/^v?1\.(\d+)\.\d+(-(alpha|beta|rc)\.\d+)?$/.exec(version)?.[1]);
}

export function checkKubernetes(options: SelfManagedOptions): Fault[] {
  const { kubernetesVersion, instanceGroups, rollingUpdate = {}, networking = {} } = options;
  const groups = instanceGroups.flatMap((group, index) =>
    under(["instanceGroups", index], [...checkParts(group), ...checkGroup(options, group)]),
  );
  if (kubernetesVersion === undefined) {
    return [
      ...checkUnset(options, ["networking", "podCIDR", "serviceClusterIPRange", "iam"], WITHOUT),
      ...under(["kubeAPIServer"], checkUnset(options.kubeAPIServer ?? {}, ["auditWebhookBatchThrottleQps"], WITHOUT)),
      ...under(["rollingUpdate"], checkUnset(rollingUpdate, ["drainTimeoutSeconds", "readyTimeoutSeconds"], WITHOUT)),
      ...faultIf(!hasLoadBalancer(options), ["api", "dns"], "needs kubernetesVersion, which fixes the addresses."),
      ...groups,
    ];
  }
  const size = instanceGroups.filter(isControlPlane).length;
  return [
    ...faultIf(
      !(minorOf(kubernetesVersion) >= OLDEST_MINOR),
      ["kubernetesVersion"],
      `must be a whole version from 1.${OLDEST_MINOR}.0 on, such as 1.34.3.`,
    ),
    ...faultIf(size === 2 || size > 3, ["instanceGroups"], `must have one control plane group or three, not ${size}.`),
    ...faultIf(
      hasDnsRecord(options) && !/^[a-z0-9.-]+$/.test(apiNameOf(options)),
      ["masterPublicName"],
      "must be a host name in small letters.",
    ),
    ...under(["networking"], checkExclusive(networking, "flannel", "cni")),
    ...checkRanges(options),
    ...groups,
  ];
}

function checkRanges(options: SelfManagedOptions): Fault[] {
  const { networkID, networkCIDR = networkID ? "" : DEFAULT_CIDR } = options;
  const { podCIDR, serviceClusterIPRange } = rangesOf(options);
  // kubeadm takes at most 2^16 nodes of a /24 each, and 2^20 services.
  const check = (field: string, range: string, widest: number, others: readonly string[]) => {
    const block = parseCidr(range);
    if (!block || block.prefix < widest || block.prefix > 22)
      return faultIf(true, [field], `must be an IPv4 block from /${widest} to /22.`);
    const clash = others.find((text) => {
      const other = parseCidr(text);
      return other && (contains(other, block) || contains(block, other));
    });
    return faultIf(clash, [field], `(${range}) overlaps ${clash}.`);
  };
  return [
    ...check("podCIDR", podCIDR, 8, [networkCIDR]),
    ...check("serviceClusterIPRange", serviceClusterIPRange, 12, [networkCIDR, podCIDR]),
  ];
}

function checkParts(group: InstanceGroup): Fault[] {
  return checkList(
    ["additionalUserData"],
    group.additionalUserData,
    ({ name }) => name,
    ({ name, type }) => [
      ...faultIf(
        !/^[\w.-]+$/.test(name) || name === "nodeup.sh",
        ["name"],
        "must be a file's name, and not nodeup.sh.",
      ),
      ...faultIf(!/^text\/[\w.-]+$/.test(type), ["type"], "must be a type such as text/x-shellscript."),
    ],
  );
}

function checkGroup(options: SelfManagedOptions, group: InstanceGroup): Fault[] {
  if (!usesKubeadm(options, group)) {
    const when = options.kubernetesVersion ? "on a bastion" : WITHOUT;
    const hasOwn = group.userData !== undefined || group.userDataFile !== undefined;
    return [
      ...checkUnset(group, ["nodeLabels", "taints", "etcdVolume"], when),
      ...faultIf(group.instanceProtection, ["instanceProtection"], `would keep the group from rolling ${when}.`),
      ...(hasOwn ? checkUnset(group, ["additionalUserData"], "beside user data of your own") : []),
    ];
  }
  const { image, nodeLabels = {}, taints } = group;
  const ownUserData = "cannot be set with kubernetesVersion, which writes the user data. Use additionalUserData.";
  return [
    ...(["userData", "userDataFile"] as const).flatMap((name) => faultIf(group[name], [name], ownUserData)),
    ...faultIf(
      group.iam && typeof group.iam.profile !== "string",
      ["iam", "profile"],
      "must be text, not a reference.",
    ),
    ...faultIf(
      !isControlPlane(group) && ownProfilesOf(options, "controlPlane").some((arn) => arn === group.iam?.profile),
      ["iam", "profile"],
      "is also the control plane's, so nodes could read the cluster's keys.",
    ),
    ...faultIf(typeof image === "string" && OWNERS_WITHOUT_APT.test(image), ["image"], "must be Debian or Ubuntu."),
    ...faultIf(
      typeof image === "string" && OLD_RELEASES.test(image),
      ["image"],
      "is too old: it must be Debian from 12 on, or Ubuntu from 22.04 on.",
    ),
    ...Object.entries(nodeLabels).flatMap(([key, value]) => under(["nodeLabels", key], checkLabel(key, value))),
    ...checkList(["taints"], taints, String, (taint) =>
      faultIf(!parseTaint(taint), [], "must be KEY=VALUE:EFFECT, as in dedicated=batch:NoSchedule."),
    ),
    ...(isControlPlane(group) ? checkMember(options, group) : checkUnset(group, ["etcdVolume"], "on nodes")),
  ];
}

function checkLabel(key: string, value: string): Fault[] {
  const name = String.raw`[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?`;
  const isLabel = new RegExp(`^([a-z0-9.-]+/)?${name}$`).test(key) && new RegExp(`^(${name})?$`).test(value);
  return [
    ...faultIf(!isLabel, [], "is not a Kubernetes label."),
    ...faultIf(isReservedLabel(key) || key === GROUP_LABEL, [], RESERVED_LABEL),
  ];
}

function checkMember(options: SelfManagedOptions, group: InstanceGroup): Fault[] {
  const { min_size, max_size } = sizesOf(group);
  const { etcdVolume, volumes = [] } = group;
  const why = "as each control plane group is one member of etcd. For three, list three groups.";
  const fields = { iops: "iops", throughput: "throughput", key: "key" };
  return [
    ...(["maxPrice", "mixedInstancesPolicy"] as const).flatMap((name) =>
      faultIf(group[name], [name], "is only for nodes."),
    ),
    ...faultIf(min_size !== 1 || max_size !== 1, [], `must have a size of 1, ${why}`),
    ...faultIf(subnetsOfGroup(options, group).length > 1, [], `must name one zone or subnet, ${why}`),
    ...faultIf(
      volumes.some(({ device }) => device === ETCD_DEVICE),
      ["volumes"],
      `cannot use etcd's ${ETCD_DEVICE}.`,
    ),
    ...under(["etcdVolume"], checkVolume({ device: ETCD_DEVICE, size: 1, ...etcdVolume }, fields)),
    ...faultIf(etcdVolume?.type?.startsWith("io") && !etcdVolume.iops, ["etcdVolume"], "needs iops for its type."),
  ];
}
