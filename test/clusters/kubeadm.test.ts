import { createServer } from "node:http";
import { describe, expect, onTestFinished, test } from "vitest";
import { minorOf } from "../../src/clusters/self-managed/kubeadm/check.ts";
import { kubeadmProvider } from "../../src/clusters/self-managed/kubeadm/provider.ts";
import { type SelfManagedOptions, selfManagedCluster } from "../../src/clusters.ts";
import { apply, openWorkspace, plan } from "../../src/engine.ts";
import { stack } from "../../src/index.ts";
import { type Simulation, simulate } from "../../src/testing.ts";
import { listen, run, temporaryFolder } from "../support/index.ts";

type Group = SelfManagedOptions["instanceGroups"][number];

const ZONES = ["eu-west-1a", "eu-west-1b", "eu-west-1c"];
const machine = { image: "ami-1", machineType: "t3.large" };
const MEMBERS = ZONES.map((zone): Group => ({ ...machine, name: zone.slice(-1), role: "ControlPlane", zones: [zone] }));
const NODES: Group = { ...machine, name: "nodes", role: "Node" };
const attributes = {
  tls_private_key: { private_key_pem: "planted-key" },
  random_password: { result: "planted-token" },
};

function cluster(options: Partial<SelfManagedOptions> = {}, found = {}): Promise<Simulation> {
  const all = { name: "lab", kubernetesVersion: "1.34.3", zones: ZONES, instanceGroups: [NODES, ...MEMBERS] };
  const program = stack((s) => void selfManagedCluster(s, s.provider("hashicorp/aws"), { ...all, ...options }));
  return simulate(program, { attributes: { ...attributes, ...found } });
}

const inGroup = ({ resource }: Simulation, group: string, type: string) =>
  resource(`instance-group["${group}"]/${type}.main`);
const userDataOf = (declared: Simulation, group: string) =>
  atob(String(inGroup(declared, group, "aws_launch_template").args.user_data));
const within = ({ resources }: Simulation, prefix: string) =>
  resources.filter(({ address }) => address.startsWith(prefix));

test("keys and the token are in Secrets Manager, and a node's secret has no key", async () => {
  const declared = await cluster({ iam: { allowContainerRegistry: true } });
  const stored = (role: string) =>
    JSON.parse(String(declared.resource(`keys/aws_secretsmanager_secret_version.${role}`).args.secret_string));
  expect(stored("control-plane")).toMatchObject({ "ca.key": "planted-key", token: "joiner.planted-token" });
  expect(Object.keys(stored("nodes"))).toEqual(["token", "ca.crt"]);
  for (const [group, role] of Object.entries({ a: "control-plane", nodes: "nodes" })) {
    const script = userDataOf(declared, group);
    expect(script).not.toContain("planted");
    expect(script).toContain(`"SecretId":"<keys/aws_secretsmanager_secret.${role}.arn>"`);
    expect(script.length).toBeLessThan(16 * 1024);
    const input = script.replaceAll(/<etcd-member.*?>/g, "value");
    expect(await run("bash", ["-n"], { input })).toMatchObject({ status: 0, output: "" });
  }
  const [policy] = declared.resources.filter(
    ({ type, address }) => type === "aws_iam_role_policy" && /nodes/.test(address),
  );
  expect(JSON.parse(String(policy?.args.policy)).Statement).toContainEqual(
    expect.objectContaining({ Effect: "Deny", Resource: "<keys/aws_secretsmanager_secret.control-plane.arn>" }),
  );
});

test("etcd's volume and address outlive a member's machines", async () => {
  const before = await cluster();
  const changed = MEMBERS.map((group) => ({ ...group, image: "ami-2", machineType: "m7i.large" })).toReversed();
  const after = await cluster({ kubernetesVersion: "1.35.0", instanceGroups: [...changed, NODES] });
  expect(within(before, "etcd-member").filter(({ type }) => type === "aws_ebs_volume")).toHaveLength(3);
  expect(within(after, "etcd-member")).toEqual(within(before, "etcd-member"));
  expect(inGroup(after, "b", "aws_launch_template").args).toMatchObject({
    block_device_mappings: [{ ebs: { volume_size: 64 } }],
    network_interfaces: [
      { network_interface_id: '<etcd-member["b"]/aws_network_interface.main.id>', delete_on_termination: false },
    ],
  });
  expect(userDataOf(after, "b")).toContain('volume=<etcd-member["b"]/aws_ebs_volume.main.id>');
});

test("members roll one after another, and the nodes change only after them all", async () => {
  const declared = await cluster();
  const rollsBefore = (group: string, type: string) =>
    inGroup(declared, group, type).dependencies.flatMap(
      (address) => /"(.+)".*kubernetes_roll/.exec(address)?.[1] ?? [],
    );
  expect(["a", "b", "c"].map((group) => rollsBefore(group, "kubernetes_roll"))).toEqual([[], ["a"], ["a", "b"]]);
  expect(rollsBefore("nodes", "aws_autoscaling_group")).toEqual(["a", "b", "c"]);
  expect(declared.resource("kubernetes_version.main").dependencies).toContain(
    'instance-group["nodes"]/kubernetes_roll.main',
  );
});

test("a cluster may have no nodes", async () => {
  const { resources } = await cluster({ instanceGroups: MEMBERS });
  expect(resources.filter(({ type }) => type === "aws_autoscaling_group")).toHaveLength(3);
});

test("an Arm image takes Arm machines, and no others", async () => {
  const found = { aws_ami: { architecture: "arm64" }, aws_ec2_instance_types: { instance_types: ["t4g.large"] } };
  const instanceGroups = MEMBERS.map((group) => ({ ...group, machineType: "t4g.large" }));
  const declared = await cluster({ instanceGroups }, found);
  expect(inGroup(declared, "a", "aws_launch_template").args.instance_type).toBe("t4g.large");
  await expect(cluster({ instanceGroups: [...instanceGroups, NODES] }, found)).rejects.toThrow(
    "is for arm64, and would not boot on t3.large",
  );
});

test("a roll waits for the name by which it connects", async () => {
  const declared = await cluster({ dnsZone: "example.com", masterPublicName: "api.example.com" });
  expect(inGroup(declared, "a", "kubernetes_roll").dependencies).toContain("aws_route53_record.api");
});

describe("what would not come up is refused", () => {
  const nodes = (fields: Partial<Group>) => ({ instanceGroups: [...MEMBERS, { ...NODES, ...fields }] });
  test.each<[string, Partial<SelfManagedOptions>]>([
    ["kubernetesVersion must be a whole version from 1.32.0 on", { kubernetesVersion: "1.31.9" }],
    ["must have one control plane group or three, not 2", { instanceGroups: MEMBERS.slice(1) }],
    ["must name one zone or subnet", { instanceGroups: [{ ...NODES, role: "ControlPlane" }] }],
    ["podCIDR (172.20.0.0/17) overlaps 172.20.0.0/16", { podCIDR: "172.20.0.0/17" }],
    ["userData cannot be set with kubernetesVersion", nodes({ userData: "join" })],
    ["image must be Debian or Ubuntu", nodes({ image: "amazon/al2023-*" })],
    ["image is too old", nodes({ image: "136693071363/debian-11-amd64-*" })],
    ["image is too old", nodes({ image: "099720109477/ubuntu/images/hvm-ssd/ubuntu-focal-*" })],
    ["image is too old", nodes({ image: "099720109477/ubuntu/images/*-20.04-amd64-server-*" })],
    ["is not a Kubernetes label", nodes({ nodeLabels: { team: "$(id)" } })],
    ["is reserved", nodes({ nodeLabels: { "node-role.kubernetes.io/worker": "yes" } })],
    ["must be KEY=VALUE:EFFECT", nodes({ taints: ["batch"] })],
  ])("%s", (message, options) => expect(cluster(options)).rejects.toThrow(message));
});

test.each([
  "136693071363/debian-12-amd64-*",
  "136693071363/debian-13-arm64-20251006-2257",
  "099720109477/ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-amd64-server-20220420",
])("%s is new enough", async (image) => {
  expect(userDataOf(await cluster({ instanceGroups: [...MEMBERS, { ...NODES, image }] }), "nodes")).toContain("join");
});

test("with rolling off, the nodes' groups still follow the control plane's", async () => {
  const { dependencies } = inGroup(
    await cluster({ rollingUpdate: { enabled: false } }),
    "nodes",
    "aws_autoscaling_group",
  );
  expect(dependencies).toContain('instance-group["c"]/aws_autoscaling_group.main');
});

describe("an edit that the cluster would not survive fails the plan", () => {
  const FIRST = {
    version: "v1.34.3",
    cluster_name: "lab",
    etcd_members: "a in eu-west-1a",
    etcd_places: "a at 10.0.0.5 on vol-1",
    address_ranges: "100.96.0.0/11",
  };

  /** `begun` is applied like an apply whose roll failed, after which the control plane runs `reached`. */
  async function planAfterApply(edit: Partial<typeof FIRST>, begun: Partial<typeof FIRST> = {}, reached = begun) {
    let kubeletVersion = FIRST.version;
    const metadata = { name: "a", labels: { "node-role.kubernetes.io/control-plane": "" } };
    const { url: host, stop } = await listen(
      createServer(({ url }, response) => {
        const node = { metadata, spec: {}, status: { nodeInfo: { kubeletVersion } } };
        response.end(JSON.stringify({ items: url === "/api/v1/nodes" ? [node] : [] }));
      }),
    );
    onTestFinished(stop);
    const access = { host, cluster_ca_certificate: "unused", client_certificate: "unused", client_key: "unused" };
    const directory = temporaryFolder();
    const open = ({ version, ...fixed }: typeof FIRST) => {
      const program = stack((s) => {
        const provider = s.provider(kubeadmProvider, { config: { has_version: true } });
        const minor_version = minorOf(version);
        const first = provider.resource("kubernetes_foundation", "main", { ...fixed, minor_version });
        const second = provider.resource(
          "kubernetes_upgrade",
          "main",
          { ...access, minor_version },
          { dependsOn: [first] },
        );
        provider.resource("kubernetes_version", "main", { version, host }, { dependsOn: [second] });
      });
      return openWorkspace({ directory, env: { STILLPOINT_CONFIG_DIR: directory }, program });
    };
    await apply(await open(FIRST));
    await apply(await open({ ...FIRST, ...begun }), { targets: ["kubernetes_upgrade.main"] });
    kubeletVersion = reached.version ?? kubeletVersion;
    return plan(await open({ ...FIRST, ...edit }));
  }

  test.each(["v1.34.1", "v1.34.9", "v1.35.0"])("1.34.3 may become %s", async (version) => {
    expect((await planAfterApply({ version })).changes.at(-1)).toMatchObject({
      address: "kubernetes_version.main",
      action: "update",
    });
  });

  test.each([
    [{ version: "v1.36.0" }, "it must be 1.34 or 1.35"],
    [{ version: "v1.33.9" }, "a runs v1.34.3, and a control plane cannot go back"],
    [{ cluster_name: "shop" }, "Keep the name lab"],
    [{ etcd_members: "b in eu-west-1a" }, "Keep the control plane's groups as they were: a in eu-west-1a"],
    [{ etcd_places: "a at 10.0.0.5 on vol-2" }, "could lose the cluster's data"],
    [{ address_ranges: "10.0.0.0/16" }, "cannot change from 100.96.0.0/11"],
  ])("%o", (edit, message) => expect(planAfterApply(edit)).rejects.toThrow(message));

  test("an upgrade that reached no member of the control plane can be taken back", async () => {
    const { changes } = await planAfterApply({}, { version: "v1.35.0" }, {});
    expect(changes[0]).toMatchObject({ address: "kubernetes_foundation.main", action: "update" });
  });

  test.each([
    ["v1.34.3", "cannot go from 1.35 to 1.34"],
    ["v1.36.0", "the upgrade from v1.34.3 has not ended"],
  ])("%s, half-way to 1.35", (version, message) =>
    expect(planAfterApply({ version }, { version: "v1.35.0" })).rejects.toThrow(message),
  );
});
