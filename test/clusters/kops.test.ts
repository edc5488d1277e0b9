import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readSpec } from "../../src/clusters/spec/read.ts";
import { StillpointError } from "../../src/index.ts";
import { simulate } from "../../src/testing.ts";
import { watchWarnings } from "./support/warnings.ts";

const SPEC = readFileSync(new URL("fixtures/kops.yaml", import.meta.url), "utf8");
const edited = (from: string, to: string) => readSpec("cluster.yaml", SPEC.replace(from, to));
const inCluster = (line: string) => ["  channel: stable", `  channel: stable\n  ${line}`] as const;
const inWorkers = (line: string) => ["  role: Node", `  role: Node\n  ${line}`] as const;

function problemsOf(from: string, to: string) {
  try {
    edited(from, to);
    return [];
  } catch (error) {
    if (error instanceof StillpointError) return error.problems;
    throw error;
  }
}

test.each([
  [8, "Cluster.spec.hooks is not supported.", ...inCluster("hooks: [{ name: a }]")],
  [8, "Cluster.spec.certManager is not supported.", ...inCluster("certManager: { enabled: true }")],
  [8, "Cluster.spec.networking.cilium is not supported. Use flannel", ...inCluster("networking: { cilium: {} }")],
  [8, "Cluster.spec.kubelet.anonymousAuth is not supported.", ...inCluster("kubelet: { anonymousAuth: true }")],
  [38, "InstanceGroup[1].spec.fileAssets is not supported.", ...inWorkers("fileAssets: [{ name: a }]")],
  [38, "InstanceGroup[1].spec.taints[0] must be KEY=VALUE:EFFECT", ...inWorkers("taints: [batch]")],
  [37, "InstanceGroup[1].spec.role must be", "role: Node", "role: APIServer"],
  [6, "Cluster.spec.cloudProvider must be aws", "cloudProvider: aws", "cloudProvider: gce"],
  [19, "etcdMembers must have one member on each control plane group", "Group: control", "Group: other"],
  [22, "SSHCredential is not supported.", "---", "---\nkind: SSHCredential\n---"],
])("line %i: %s", (line, message, from, to) => {
  expect(problemsOf(from, to)).toMatchObject([
    {
      message: expect.stringContaining(message),
      location: { line },
      detail: expect.stringContaining("kops update cluster --target=terraform"),
    },
  ]);
});

test("with api.dns there is no load balancer, and a key is used by its name", async () => {
  const { resources, resource } = await simulate(readSpec("cluster.yaml", SPEC));
  expect(resources.filter(({ type }) => /^aws_(lb|elb|key_pair|route53)/.test(type))).toEqual([]);
  expect(resource('instance-group["workers"]/aws_launch_template.main').args.key_name).toBe("operations");
  expect(resource('etcd-member["control"]/aws_ebs_volume.main').args.size).toBe(30);
  expect(resource("kubernetes_version.main").args.host).toBe(
    'https://<etcd-member["control"]/aws_eip.main.public_ip>:443',
  );
});

test("with an API certificate, the kubeconfig takes the port that passes TLS through", async () => {
  const { resource } = await simulate(edited("dns: {}", "loadBalancer: { class: Network, sslCertificate: arn:cert }"));
  expect(resource("aws_lb_listener.api").args).toMatchObject({ port: 443, certificate_arn: "arn:cert" });
  expect(resource("kubernetes_version.main").args.host).toBe("https://<aws_lb.api.dns_name>:8443");
});

test("with a bastion, SSH from outside reaches only that", async () => {
  const bastion = `apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata: { name: door }
spec: { role: Bastion, image: ami-1, machineType: t3.micro, subnets: [us-east-1a] }`;
  const { resources, resource } = await simulate(edited("---", `  sshAccess: [198.51.100.0/24]\n---\n${bastion}\n---`));
  const open = resources.filter(({ args }) => args.cidr_ipv4 === "198.51.100.0/24");
  expect(open).toMatchObject([{ args: { from_port: 22, security_group_id: "<aws_security_group.bastion.id>" } }]);
  expect(resource('instance-group["door"]/aws_launch_template.main').args.user_data).toBeUndefined();
});

test("a balancer's name that is cut at a hyphen has no two in a row, which a target group may not", async () => {
  const spec = SPEC.replace("name: shop.k8s.local", "name: sixteen-letters1.shop.k8s.local");
  const { resource } = await simulate(
    readSpec("cluster.yaml", spec.replace("dns: {}", "loadBalancer: { class: Network }")),
  );
  expect(resource("aws_lb_target_group.tcp").args.name).toMatch(/^api-sixteen-letters1-[\da-f]{6}-tcp$/);
});

test("an etcd volume that asks not to be encrypted is, with a note", async () => {
  const warnings = await watchWarnings();
  const { resource } = await simulate(edited("volumeSize: 30", "encryptedVolume: false"));
  expect(resource('etcd-member["control"]/aws_ebs_volume.main').args.encrypted).toBe(true);
  expect(warnings()).toContain("encryptedVolume: false");
});
