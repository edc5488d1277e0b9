import { EC2 } from "@aws-sdk/client-ec2";
import { beforeAll, expect, test } from "vitest";
import { actionsOf, checkQuiet, createProject, startKubernetes, startMoto } from "../support/index.ts";
import { useServer } from "../support/use-server.ts";
import { machinesOf } from "./support/kubeadm-account.ts";
import { startKubeadmEndpoint } from "./support/kubeadm-endpoint.ts";

const FILE = "cluster.yaml";
const SPEC = `apiVersion: stillpoint/v1
kind: SelfManagedCluster
metadata: { name: lab, region: us-east-1 }
spec:
  kubernetesVersion: 1.34.3
  zones: [us-east-1a]
  api: { loadBalancer: { class: Classic } }
  rollingUpdate: { enabled: false }
  instanceGroups:
    - { name: control, role: ControlPlane, image: ami-12c6146b, machineType: t3.medium }
    - { name: nodes, role: Node, image: ami-12c6146b, machineType: t3.large }
`;
const [CONTROL, NODES, MEMBER] = ['instance-group["control"]', 'instance-group["nodes"]', 'etcd-member["control"]'];
const [VOLUME, INTERFACE] = [`${MEMBER}/aws_ebs_volume.main`, `${MEMBER}/aws_network_interface.main`];
const TEMPLATES = [CONTROL, NODES].map((group) => `${group}/aws_launch_template.main`);
const NO_FOUNDATION = "this plan leaves out kubernetes_foundation.main";
const NO_VERSION = "this plan leaves out kubernetes_version.main";

const moto = useServer(startMoto);
const kubernetes = useServer(startKubernetes);
const door = useServer(() => startKubeadmEndpoint(moto(), kubernetes()));
let project: Awaited<ReturnType<typeof createProject>>;
const edit = (from = "", to = "") => project.write({ [FILE]: SPEC.replace(from, to) });

beforeAll(async () => {
  project = await createProject({ files: { [FILE]: SPEC }, servers: [moto(), door()] });
  await project.apply(FILE);
});

test.each<[string, string[], string[]]>([
  ["cannot go from 1.34 to 1.32", ["1.34.3", "1.32.0"], ["--target", CONTROL]],
  ["cannot go from 1.34 to 1.36", ["1.34.3", "1.36.0"], ["--target", `${NODES}/aws_launch_template.main`]],
  [NO_VERSION, ["1.34.3", "1.35.0"], ["--target", CONTROL]],
  [NO_VERSION, ["1.34.3", "1.35.0"], ["--exclude", CONTROL]],
  [NO_FOUNDATION, [], ["--replace", VOLUME, "--target", MEMBER]],
  [NO_FOUNDATION, [], ["--replace", INTERFACE, "--exclude", "kubernetes_foundation.main"]],
  ["securePort cannot change from 6443", ["  zones:", "  kubeAPIServer: { securePort: 443 }\n  zones:"], []],
  ["[0].image is for x86_64, and would not boot on t4g.medium", ["t3.medium", "t4g.medium"], []],
  [
    "[1].image is for x86_64, and would not boot on t4g.large,",
    ["t3.large", "t3.large, mixedInstancesPolicy: { instances: [t4g.large, m5.large] }"],
    [],
  ],
  ["(t3.micro) has 1024 MiB of memory", ["t3.medium", "t3.micro"], []],
  ["must keep at least 20 GiB", ["t3.medium", "t3.medium, etcdVolume: { size: 10 }"], []],
  ["would not get the running control plane", ["Classic", "Classic, type: Internal"], []],
  ["cannot be renamed", ["name: lab", "name: shop"], []],
  ["removing kubernetesVersion would delete", ["  kubernetesVersion: 1.34.3\n", ""], []],
])("a plan fails with %s, after the edit %j and with %j", async (message, [from, to], flags) => {
  edit(from, to);
  expect(await project.run("plan", FILE, ...flags)).toMatchObject({
    status: 1,
    output: expect.stringContaining(message),
  });
});

test.each(["class: Classic, name: inner", "class: Network"])("with %s, the API may turn internal", async (fields) => {
  edit("class: Classic", `${fields}, type: Internal`);
  expect(actionsOf(await project.plan(FILE))).toMatchObject({ [`${CONTROL}/aws_autoscaling_group.main`]: "update" });
});

test("a patch release may be tried on the control plane alone", async () => {
  edit("1.34.3", "1.34.4");
  const changed = Object.keys(actionsOf(await project.plan(FILE, "--target", CONTROL)));
  expect(changed.sort()).toEqual([`${CONTROL}/aws_autoscaling_group.main`, TEMPLATES[0]]);
});

test.each([
  ["keys/tls_private_key.etcd-ca", TEMPLATES.slice(0, 1)],
  ["keys/random_password.join", TEMPLATES],
])("replacing %s shows the templates that change", async (address, templates) => {
  edit();
  const changed = Object.keys(actionsOf(await project.plan(FILE, "--replace", address)));
  expect(changed.filter((each) => TEMPLATES.includes(each)).sort()).toEqual(templates);
});

test("a new token is applied, and the next plan is quiet", async () => {
  edit();
  await project.apply(FILE, "--replace", "keys/random_password.join", "--allow-replace=keys");
  await checkQuiet(project, FILE);
});

test("with rolling off, a version that no machine ran is no step to the next, and can be taken back", async () => {
  edit("1.34.3", "1.35.0");
  door().setDown(true);
  expect((await project.run("plan", FILE)).output).toContain("the API must first say what the nodes run, but GET");
  door().setDown(false);
  await project.apply(FILE);
  edit("1.34.3", "1.36.0");
  expect(await project.run("apply", "--yes", FILE)).toMatchObject({
    status: 1,
    output: expect.stringMatching(/the upgrade to 1\.35 has not ended: i-\w+ runs v1\.34\.3/),
  });
  edit();
  await project.apply(FILE);
  await checkQuiet(project, FILE);
});

test("with rolling off, a group shrinks to its new limits, and the plan says that nothing is drained", async () => {
  edit("t3.large", "t3.large, minSize: 1, maxSize: 1");
  expect((await project.run("plan", FILE)).output).toContain("nodes.lab beyond 1 are ended WITHOUT A DRAIN");
  await project.apply(FILE);
  expect((await machinesOf(moto())).map(({ group }) => group).sort()).toEqual(["control.lab", "nodes.lab"]);
  await checkQuiet(project, FILE);
});

test("a volume that was deleted outside is not made again, and the cluster can still be destroyed", async () => {
  edit();
  const ec2 = new EC2(moto().clientConfig);
  const { Volumes = [] } = await ec2.describeVolumes({ Filters: [{ Name: "size", Values: ["20"] }] });
  await ec2.deleteVolume({ VolumeId: Volumes[0]?.VolumeId });
  expect((await project.run("plan", FILE)).output).toContain("was deleted outside Stillpoint");
  expect((await project.run("plan", FILE, "--target", VOLUME)).output).toContain(NO_FOUNDATION);
  await project.destroy(FILE);
});
