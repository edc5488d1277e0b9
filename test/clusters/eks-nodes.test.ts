import { describe, expect, test } from "vitest";
import { readSpec } from "../../src/clusters/spec/read.ts";
import { type EksOptions, eksCluster, type GkeOptions, gkeCluster } from "../../src/clusters.ts";
import { stack } from "../../src/index.ts";
import { type Simulation, simulate } from "../../src/testing.ts";
import { watchWarnings } from "./support/warnings.ts";

const ZONES = ["eu-west-1a", "eu-west-1b"];
const CLUSTER = {
  id: "shop",
  endpoint: "https://api.example",
  certificate_authority: [{ data: "Q0E=" }],
  kubernetes_network_config: [{ service_ipv4_cidr: "10.100.0.0/16" }],
};
const OFFERINGS = {
  instance_types: ["m5.large", "m5.large", "c5.large", "c5.large", "g5.large", "g5.large", "m8g.large"],
  locations: [...ZONES, ...ZONES, ...ZONES, "eu-west-1a"],
};

function eks(options: Partial<EksOptions>): Promise<Simulation> {
  const whole = { metadata: { name: "shop", version: "1.32" }, availabilityZones: ZONES, ...options };
  const attributes = {
    aws_eks_cluster: CLUSTER,
    aws_ec2_instance_type_offerings: OFFERINGS,
    aws_ec2_instance_types: { instance_types: ["m8g.large", "g5.large", "m5.large", "c5.large"] },
    aws_ssm_parameter: ({ name }: Record<string, unknown>) => ({ insecure_value: `ami-of-${name}` }),
  };
  return simulate(
    stack(async (s) => void (await eksCluster(s, s.provider("hashicorp/aws"), whole))),
    { attributes },
  );
}

const argsOf = ({ resources }: Simulation, type: string) =>
  resources.filter((each) => each.type === type).map(({ args }) => args);
const userDataOf = (cluster: Simulation) =>
  Buffer.from(String(argsOf(cluster, "aws_launch_template")[0]?.user_data), "base64").toString();

describe("an unmanaged group", () => {
  const group = { name: "a", labels: { team: "x" }, taints: [{ key: "gpu", effect: "NoSchedule" as const }] };

  test("tells nodeadm the cluster, its labels and its taints, after the user's commands", async () => {
    const cluster = await eks({ nodeGroups: [{ ...group, preBootstrapCommands: ["echo first"] }] });
    const [, before, config = ""] = /#!\/bin\/bash\n(.*)[\s\S]*node\.eks\.aws\n\n(.*)/.exec(userDataOf(cluster)) ?? [];
    expect(before).toBe("echo first");
    expect(JSON.parse(config).spec).toEqual({
      cluster: {
        name: "shop",
        apiServerEndpoint: CLUSTER.endpoint,
        certificateAuthority: "Q0E=",
        cidr: "10.100.0.0/16",
      },
      kubelet: {
        flags: [
          "--node-labels=alpha.eksctl.io/cluster-name=shop,alpha.eksctl.io/nodegroup-name=a,team=x",
          "--register-with-taints=gpu=:NoSchedule",
        ],
      },
    });
    expect(argsOf(cluster, "aws_eks_access_entry")).toMatchObject([{ type: "EC2_LINUX" }]);
  });

  test("on AmazonLinux2, an overrideBootstrapCommand finds eksctl's settings, and replaces the usual script", async () => {
    const text = userDataOf(
      await eks({ nodeGroups: [{ ...group, amiFamily: "AmazonLinux2", overrideBootstrapCommand: "mine" }] }),
    );
    expect(text).toMatch(/bootstrap\.helper\.sh <<'SETTINGS'\nCLUSTER_NAME='shop'[\s\S]*\nmine\n/);
    expect(text).not.toContain("/etc/eks/bootstrap.sh");
  });

  test("gets the image for its version and its machines", async () => {
    const cluster = await eks({ nodeGroups: [{ name: "a", instanceType: "g5.large" }] });
    const image = "ami-of-/aws/service/eks/optimized-ami/1.32/amazon-linux-2023/x86_64/nvidia/recommended/image_id";
    expect(argsOf(cluster, "aws_launch_template")).toMatchObject([{ image_id: image }]);
  });

  test("shares one access entry with the groups that share its role", async () => {
    const iam = { instanceRoleARN: "arn:aws:iam::1:role/path/nodes" };
    const cluster = await eks({ nodeGroups: ["a", "b"].map((name) => ({ name, iam })) });
    expect(argsOf(cluster, "aws_eks_access_entry")).toHaveLength(1);
    expect(argsOf(cluster, "aws_iam_instance_profile")).toMatchObject([{ role: "nodes" }, { role: "nodes" }]);
  });
});

test.each([
  ["nodeGroups", false, ["AmazonEC2ContainerRegistryPullOnly"]],
  ["nodeGroups", true, ["AmazonEC2ContainerRegistryPowerUser"]],
  ["managedNodeGroups", false, []],
])("beside attachPolicyARNs, one of %s with imageBuilder %s gets %j", async (field, imageBuilder, more) => {
  const iam = { attachPolicyARNs: ["arn:aws:iam::1:policy/Own"], withAddonPolicies: { imageBuilder } };
  const { resources } = await eks({ [field]: [{ name: "a", iam }] });
  const attached = resources.filter(({ address }) => address.includes('["a"]/aws_iam_role_policy_attachment'));
  expect(attached.map(({ args }) => String(args.policy_arn).replace(/.*\//, "")).sort()).toEqual([...more, "Own"]);
});

test("the labels that kubelet may give itself are taken", async () => {
  const labels = { "node.kubernetes.io/lifecycle": "spot", "topology.kubernetes.io/zone": "z", "x-k8s.io/a": "b" };
  expect(userDataOf(await eks({ nodeGroups: [{ name: "a", labels }] }))).toContain("topology.kubernetes.io/zone=z");
});

test("a reserved label that EKS would pass on gets a warning", async () => {
  const warnings = await watchWarnings();
  await eks({ managedNodeGroups: [{ name: "a", labels: { "k8s.io/role": "x" } }] });
  expect(warnings()).toContain("The label k8s.io/role of the group a is reserved");
});

test("an unmanaged group's taints may be a mapping", async () => {
  const spec = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: { name: shop, region: eu-west-1 }
availabilityZones: [${ZONES}]
nodeGroups:
  - { name: a, taints: { a: "yes:NoSchedule", b: ":NoExecute", c: PreferNoSchedule } }`;
  const cluster = await simulate(readSpec("cluster.yaml", spec), { attributes: { aws_eks_cluster: CLUSTER } });
  expect(userDataOf(cluster)).toContain("--register-with-taints=a=yes:NoSchedule,b=:NoExecute,c=:PreferNoSchedule");
  expect(() => readSpec("cluster.yaml", spec.replace("yes:", "a:b:"))).toThrow("effect must be NoSchedule");
});

test("a selector takes the matching types that every zone offers", async () => {
  const cluster = await eks({ managedNodeGroups: [{ name: "a", instanceSelector: { vCPUs: 2, gpus: 0 } }] });
  expect(argsOf(cluster, "aws_eks_node_group")).toMatchObject([{ instance_types: ["c5.large", "m5.large"] }]);
});

test.each<[string, Partial<EksOptions>]>([
  ["eu-west-1b, which does not offer m8g.large", { nodeGroups: [{ name: "a", instanceType: "m8g.large" }] }],
  [
    "keep the nodes from reaching the API",
    { vpc: { publicAccessCIDRs: ["203.0.113.0/24"] }, nodeGroups: [{ name: "a" }] },
  ],
  [
    "no route to the API",
    { vpc: { nat: { gateway: "Disable" } }, managedNodeGroups: [{ name: "a", privateNetworking: true }] },
  ],
  ["is reserved", { nodeGroups: [{ name: "a", labels: { "node-role.kubernetes.io/worker": "true" } }] }],
  ["may hold only letters", { nodeGroups: [{ name: "a", labels: { a: "'; reboot '" } }] }],
  ["no later AmazonLinux2 image", { metadata: { name: "a" }, nodeGroups: [{ name: "a", amiFamily: "AmazonLinux2" }] }],
  ["starts no network for node groups", { autoModeConfig: { enabled: true }, nodeGroups: [{ name: "a" }] }],
  [
    "needs the eks-pod-identity-agent",
    { iam: { podIdentityAssociations: [{ namespace: "a", serviceAccountName: "a", roleARN: "r" }] } },
  ],
])("what would not come up is refused: %s", async (message, options) => {
  await expect(eks(options)).rejects.toThrow(message);
});

describe("on GKE", () => {
  const gke = (options: Partial<GkeOptions>) =>
    simulate(
      stack(
        (s) => gkeCluster(s, s.provider("hashicorp/google"), { name: "a", location: "l", ...options }).execConnection,
      ),
    );

  test("the temporary pool runs as a pool's account, and a pool starts at its minimum", async () => {
    const pool = { name: "p", serviceAccount: "nodes@x", autoscaling: { minNodeCount: 2, maxNodeCount: 5 } };
    const cluster = await gke({ nodePools: [pool] });
    expect(argsOf(cluster, "google_container_cluster")).toMatchObject([
      { node_config: { service_account: "nodes@x" } },
    ]);
    expect(argsOf(cluster, "google_container_node_pool")).toMatchObject([{ initial_node_count: 2 }]);
    expect(cluster.outputs).toMatchObject({ exec: { command: "gke-gcloud-auth-plugin" } });
  });

  test("a release channel needs automatic upgrades", async () => {
    const nodePools = [{ name: "p", management: { autoUpgrade: false } }];
    await expect(gke({ releaseChannel: "STABLE", nodePools })).rejects.toThrow("cannot be false with a releaseChannel");
  });
});

describe("Bottlerocket's disks", () => {
  const disksOf = async (fields: object) => {
    const cluster = await eks({ managedNodeGroups: [{ name: "a", amiFamily: "Bottlerocket", ...fields }] });
    return argsOf(cluster, "aws_launch_template")[0]?.block_device_mappings;
  };

  test("are both encrypted with the key, and the system's keeps the image's size", async () => {
    const ebs = { volume_type: "gp3", encrypted: true, kms_key_id: "key", delete_on_termination: true };
    expect(await disksOf({ volumeEncrypted: true, volumeKmsKeyID: "key", volumeIOPS: 9000 })).toEqual([
      { device_name: "/dev/xvdb", ebs: { ...ebs, volume_size: 80, iops: 9000 } },
      { device_name: "/dev/xvda", ebs },
    ]);
  });

  test("leave the system's to the image when nothing is encrypted", async () => {
    expect(await disksOf({})).toMatchObject([{ device_name: "/dev/xvdb" }]);
  });
});
