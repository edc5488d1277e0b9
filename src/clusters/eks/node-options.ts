import { z } from "zod";
import type { ValueOf } from "../spec/fields.ts";
import {
  amount,
  count,
  filledList,
  flag,
  label,
  labels,
  list,
  mapping,
  reference,
  references,
  text,
  texts,
  volumeType,
} from "../spec/fields.ts";
import { policyDocument } from "./iam-options.ts";

const taint = mapping({ key: text, effect: z.enum(["NoSchedule", "PreferNoSchedule", "NoExecute"]) }, { value: label });

/** eksctl also reads an unmanaged group's as `KEY: VALUE:EFFECT` or `KEY: EFFECT`. */
const taintsOrMap = z.preprocess((given) => {
  if (typeof given !== "object" || given === null || Array.isArray(given)) return given;
  return Object.entries(given).map(([key, text]) => {
    const [, value, effect] = /^(?:([^:]+)?:)?(.*)$/s.exec(String(text)) ?? [];
    return { key, value, effect };
  });
}, list(taint));

const nodeIam = mapping(
  {},
  {
    instanceRoleARN: reference,
    instanceRoleName: text,
    instanceRolePermissionsBoundary: reference,
    /** Instead of the policies that a node gets by default. */
    attachPolicyARNs: texts,
    attachPolicy: policyDocument,
    withAddonPolicies: mapping(
      {},
      {
        /** The older name of `awsLoadBalancerController`. */
        albIngress: flag,
        autoScaler: flag,
        awsLoadBalancerController: flag,
        certManager: flag,
        cloudWatch: flag,
        ebs: flag,
        efs: flag,
        externalDNS: flag,
        fsx: flag,
        imageBuilder: flag,
      },
    ),
  },
);

const ssh = mapping(
  {},
  {
    allow: flag,
    /** A key pair that exists. None is created. */
    publicKeyName: reference,
    publicKeyPath: text,
    publicKey: text,
    sourceSecurityGroupIds: filledList(text),
    /** Every node has SSM, so this can only be true. */
    enableSsm: flag,
  },
);

const instanceSelector = mapping(
  {},
  {
    vCPUs: count,
    /** Such as `4GiB` or `512MiB`. A bare number is in GiB. */
    memory: text,
    /** Only 0, which leaves out the types that have one. */
    gpus: count,
    cpuArchitecture: z.enum(["x86_64", "amd64", "arm64"]),
  },
);
export type InstanceSelector = ValueOf<typeof instanceSelector>;

const commonFields = {
  /** The id of an image of your own, of the family that `amiFamily` names. */
  ami: reference,
  instanceType: text,
  /** Chooses the types by their size. */
  instanceSelector,
  /** For the instances' `Name` tag. */
  instanceName: text,
  instancePrefix: text,
  minSize: count,
  maxSize: count,
  desiredCapacity: count,
  privateNetworking: flag,
  availabilityZones: filledList(text),
  /** Names from `vpc.subnets`, or ids. */
  subnets: filledList(reference),
  labels,
  taints: list(taint),
  /** Also put on instances and volumes, so a change rolls a managed group's nodes. */
  tags: labels,
  volumeSize: count,
  volumeType,
  volumeIOPS: count,
  volumeThroughput: count,
  volumeEncrypted: flag,
  volumeKmsKeyID: reference,
  ssh,
  securityGroups: mapping({}, { attachIDs: references }),
  iam: nodeIam,
  /** Shell commands that run before the node joins. */
  preBootstrapCommands: texts,
  /** On AmazonLinux2, the script that joins the node. On AmazonLinux2023, a further `NodeConfig`. */
  overrideBootstrapCommand: text,
  disableIMDSv1: flag,
  disablePodIMDS: flag,
};

const amiFamily = z.enum(["AmazonLinux2023", "AmazonLinux2", "Bottlerocket"]);

const anyGroup = mapping({ name: text }, { ...commonFields, amiFamily });
/** What managed and unmanaged groups share. */
export type AnyGroup = ValueOf<typeof anyGroup>;

const repairOverride = mapping({
  nodeMonitoringCondition: text,
  nodeUnhealthyReason: text,
  minRepairWaitTimeMins: count,
  repairAction: text,
});

export const managedGroup = mapping(
  { name: text },
  {
    ...commonFields,
    amiFamily,
    releaseVersion: text,
    instanceTypes: filledList(text),
    spot: flag,
    /** One that exists, instead of the fields that would go into a new one. The default version is its own default. */
    launchTemplate: mapping({ id: reference }, { version: reference }),
    updateConfig: mapping({}, { maxUnavailable: count, maxUnavailablePercentage: count }),
    nodeRepairConfig: mapping(
      { enabled: flag },
      {
        maxUnhealthyNodeThresholdCount: count,
        maxUnhealthyNodeThresholdPercentage: count,
        maxParallelNodesRepairedCount: count,
        maxParallelNodesRepairedPercentage: count,
        nodeRepairConfigOverrides: list(repairOverride),
      },
    ),
  },
);
export type ManagedGroup = ValueOf<typeof managedGroup>;

const instancesDistribution = mapping(
  {},
  {
    instanceTypes: filledList(text),
    /** In dollars an hour. The default is the on-demand price. */
    maxPrice: amount,
    onDemandBaseCapacity: count,
    onDemandPercentageAboveBaseCapacity: count,
    spotInstancePools: count,
    spotAllocationStrategy: z.enum([
      "lowest-price",
      "capacity-optimized",
      "capacity-optimized-prioritized",
      "price-capacity-optimized",
    ]),
    capacityRebalance: flag,
  },
);

export const unmanagedGroup = mapping(
  { name: text },
  {
    ...commonFields,
    amiFamily: amiFamily.exclude(["Bottlerocket"]),
    taints: taintsOrMap,
    instancesDistribution,
    targetGroupARNs: references,
    classicLoadBalancerNames: references,
    /** With no `metrics`, all are collected. */
    asgMetricsCollection: list(mapping({ granularity: z.enum(["1Minute"]) }, { metrics: texts })),
  },
);
export type UnmanagedGroup = ValueOf<typeof unmanagedGroup>;
