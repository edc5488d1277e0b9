import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { beforeAll, expect, test } from "vitest";
import { checkQuiet, createProject, type Project, startKubernetes, startMoto } from "../support/index.ts";
import { useServer } from "../support/use-server.ts";
import { machinesOf } from "./support/kubeadm-account.ts";
import { startKubeadmEndpoint } from "./support/kubeadm-endpoint.ts";
import { Kubelets } from "./support/kubelets.ts";

const FILE = "cluster.yaml";
const SPEC = `apiVersion: stillpoint/v1
kind: SelfManagedCluster
metadata: { name: lab, region: us-east-1 }
spec:
  kubernetesVersion: 1.34.3
  zones: [us-east-1a]
  api: { loadBalancer: { class: Network } }
  rollingUpdate: { readyTimeoutSeconds: 5, drainTimeoutSeconds: 2 }
  instanceGroups:
    - { name: control, role: ControlPlane, image: ami-12c6146b, machineType: t3.medium }
    - { name: nodes, role: Node, image: ami-12c6146b, machineType: t3.large }
`;

const moto = useServer(startMoto);
const kubernetes = useServer(startKubernetes);
const door = useServer(() => startKubeadmEndpoint(moto(), kubernetes()));
let project: Project;

beforeAll(async () => {
  project = await createProject({ files: { [FILE]: SPEC }, servers: [moto(), door()] });
});

async function failedApply(...flags: string[]): Promise<string> {
  const outcome = await project.run("apply", "--yes", FILE, ...flags);
  expect(outcome).toMatchObject({ status: 1 });
  return outcome.output;
}

async function groups() {
  const { AutoScalingGroups = [] } = await new AutoScaling(moto().clientConfig).describeAutoScalingGroups();
  return AutoScalingGroups.map(({ AutoScalingGroupName }) => AutoScalingGroupName).sort();
}

test("a first apply that gave up waiting has said why, and the next takes it up", async () => {
  door().setDown(true);
  expect(await failedApply()).toMatch(/waiting for control\.lab: GET https:.*was not ready in 5 s/s);
  door().setDown(false);
  await project.apply(FILE);
  await checkQuiet(project, FILE);
});

test("a renamed group is drained, within its budgets, once the new one is ready", async () => {
  const { api } = kubernetes();
  const old = (await machinesOf(moto())).filter(({ group }) => group === "nodes.lab").map(({ id }) => id);
  const labels = { app: "web" };
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: "web", uid: "web", controller: true }];
  await new Kubelets(api).run(String(old[0]), "default", { name: "web", labels, ownerReferences });
  const budget = { metadata: { name: "web" }, spec: { minAvailable: 1, selector: { matchLabels: labels } } };
  await api("POST", "/apis/policy/v1/namespaces/default/poddisruptionbudgets", budget);
  project.edit("name: nodes", "name: workers", FILE);

  const refusal = await failedApply();
  expect(refusal).toContain("To keep it, put its old name back in the spec.");
  expect(refusal).toContain(`--allow-replace 'instance-group["nodes"]/kubernetes_roll.main'`);
  expect(refusal).not.toContain("movedFrom");

  expect(await failedApply("--allow-replace=*")).toMatch(
    /created instance-group\["workers"\]\/kubernetes_roll.*deleting \S+kubernetes_drain.*was not drained in 2 s.*429/s,
  );
  expect(await groups()).toEqual(["control.lab", "nodes.lab", "workers.lab"]);
  expect(old).toHaveLength(2);
  for (const id of old) expect(await api("GET", `/api/v1/nodes/${id}`)).toHaveProperty("spec.unschedulable", true);

  await api("DELETE", "/api/v1/namespaces/default/pods/web?gracePeriodSeconds=0");
  await project.apply(FILE);
  expect(await groups()).toEqual(["control.lab", "workers.lab"]);
  await checkQuiet(project, FILE);
});

test("a group that is made smaller loses only drained machines", async () => {
  const { api } = kubernetes();
  const workers = async () =>
    (await machinesOf(moto())).filter(({ group }) => group === "workers.lab").map(({ id }) => id);
  project.edit("t3.large", "t3.large, minSize: 3, maxSize: 3", FILE);
  await project.apply(FILE);
  // The endpoint registers new machines when it is next asked.
  project.edit("drainTimeoutSeconds: 2", "drainTimeoutSeconds: 3", FILE);
  await project.apply(FILE);
  const before = await workers();
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: "web", uid: "web", controller: true }];
  for (const id of before)
    await new Kubelets(api).run(id, "default", { name: id, labels: { app: "web" }, ownerReferences });
  project.edit("minSize: 3, maxSize: 3", "minSize: 1, maxSize: 1", FILE);

  expect(await failedApply()).toMatch(/workers\.lab beyond 1 are drained and ended.*was not drained in 3 s.*429/s);
  expect(await workers()).toEqual(before);
  const staying: string[] = [];
  for (const id of before) {
    const node = await api<{ spec: { unschedulable?: boolean } }>("GET", `/api/v1/nodes/${id}`);
    if (node?.spec.unschedulable) await api("DELETE", `/api/v1/namespaces/default/pods/${id}?gracePeriodSeconds=0`);
    else staying.push(id);
  }
  expect([before.length, staying.length]).toEqual([3, 1]);

  await project.apply(FILE);
  expect(await workers()).toEqual(staying);
  await checkQuiet(project, FILE);
});

test("a group that was enlarged outside is drained as it is put back", async () => {
  const scaling = new AutoScaling(moto().clientConfig);
  await scaling.updateAutoScalingGroup({ AutoScalingGroupName: "workers.lab", MaxSize: 2, DesiredCapacity: 2 });
  expect((await project.run("plan", FILE)).output).toContain("workers.lab beyond 1 are drained and ended");
  await scaling.updateAutoScalingGroup({ AutoScalingGroupName: "workers.lab", MaxSize: 1, DesiredCapacity: 1 });
});

test("a group is not removed in the apply that changes the API's name", async () => {
  const spec = project.read(FILE);
  project.write({ [FILE]: spec.replace("Network", "Classic").replace(/.*workers.*\n/, "") });
  expect(await failedApply()).toContain("The group workers would be drained through");
  project.write({ [FILE]: spec });
});

test("under a new name, the roll reaches a server whose certificate has only the old one", async () => {
  // moto cannot replace a machine that has an interface of its own, so the roll is stopped at that call.
  const body =
    "<ErrorResponse><Error><Code>ValidationError</Code><Message>came this far</Message></Error></ErrorResponse>";
  moto().intercept((call, next) =>
    call.action === "TerminateInstanceInAutoScalingGroup" ? { status: 400, body } : next(call),
  );
  project.edit("Network", "Classic", FILE);
  expect(await failedApply()).toContain("kubernetes_roll.main: came this far");
});

test("destroy drains nothing, even with a dead API and a group that has left the spec", async () => {
  door().setDown(true);
  project.write({ [FILE]: project.read(FILE).replace(/.*workers.*\n/, "") });
  await project.destroy(FILE);
  expect(await groups()).toEqual([]);
});
