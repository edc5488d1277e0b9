import { readFileSync } from "node:fs";
import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { EC2 } from "@aws-sdk/client-ec2";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { connectKubernetes } from "../../src/clusters/kubernetes-api.ts";
import { Nodes } from "../../src/clusters/self-managed/kubeadm/nodes.ts";
import { type Roll, rollNodes, shrinkNodes } from "../../src/clusters/self-managed/kubeadm/roll.ts";
import {
  checkQuiet,
  createProject,
  labProgram,
  startKubernetes,
  startMoto,
  temporaryFolder,
  writeFiles,
} from "../support/index.ts";
import { startDaemon } from "../support/processes.ts";
import { useServer } from "../support/use-server.ts";
import { startEksEndpoint } from "./support/eks-endpoint.ts";
import { machinesOf, secretOf } from "./support/kubeadm-account.ts";
import { startKubeadmEndpoint } from "./support/kubeadm-endpoint.ts";
import { Kubelets } from "./support/kubelets.ts";
import { storedText } from "./support/stored.ts";

const PODS = "/api/v1/namespaces/default/pods";
const BUDGETS = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
const PATIENTLY = { timeout: 60_000, interval: 100 };

const kubernetes = useServer(startKubernetes);
const endpoint = useServer(() => startEksEndpoint(kubernetes()));
const kubelets = () => new Kubelets(kubernetes().api);
const get = (path: string) => kubernetes().api<{ metadata: object; spec: object; status: object }>("GET", path);

beforeEach(async () => {
  for (const path of ["/api/v1/nodes", PODS, "/api/v1/namespaces/kube-system/pods"])
    await kubernetes().api("DELETE", `${path}?gracePeriodSeconds=0`);
});

describe("rolling", () => {
  /** A group whose outdated instance `NAME` is followed by `NAME-next`, which joins as `joining` says. */
  function groupOf(names: readonly string[], joining: Parameters<Kubelets["register"]>[1] = {}, launches = "new") {
    let instances = names.map((id) => ({ id, template: "old" }));
    const terminated: string[] = [];
    const group = {
      capacity: async () => ({ desired: names.length, instances }),
      async terminate(id: string) {
        terminated.push(id);
        instances = [...instances.filter((each) => each.id !== id), { id: `${id}-next`, template: launches }];
        await kubelets().register(`${id}-next`, joining);
      },
    };
    const roll = async (settings: Partial<Roll> = {}) => {
      const { url: host, certificate } = endpoint();
      const api = await connectKubernetes({ host, cluster_ca_certificate: certificate, token: "k8s-aws-v1.a" }, {});
      const usual = {
        template: "new",
        minor: 34,
        controlPlaneSize: 0,
        drainSeconds: 60,
        readySeconds: 60,
        needsPodNetwork: true,
      };
      await rollNodes(group, api, { ...usual, signal: AbortSignal.timeout(120_000), ...settings }).finally(api.close);
    };
    return { terminated, roll };
  }

  const podOf = (kind: string, name: string, labels = {}) => ({
    name,
    labels,
    ownerReferences: [{ apiVersion: "apps/v1", kind, name, uid: name, controller: true }],
  });

  /** Kubernetes's own controller works out what a budget allows. */
  async function startDisruptionController() {
    const { host, token } = kubernetes().config;
    const cwd = temporaryFolder();
    const config = {
      clusters: [{ name: "lab", cluster: { server: host, "insecure-skip-tls-verify": true } }],
      users: [{ name: "lab", user: { token } }],
      contexts: [{ name: "lab", context: { cluster: "lab", user: "lab" } }],
      "current-context": "lab",
    };
    writeFiles(cwd, { config: JSON.stringify(config) });
    const flags = ["--kubeconfig=config", "--controllers=disruption", "--leader-elect=false", "--secure-port=0"];
    onTestFinished(await startDaemon(labProgram("kube-controller-manager"), flags, { cwd, ready: async () => true }));
  }

  test("a disruption budget holds a drain up, and then lets go", async () => {
    const { api } = kubernetes();
    await startDisruptionController();
    for (const name of ["one", "elsewhere"]) await kubelets().register(name);
    await kubelets().run("one", "default", podOf("ReplicaSet", "web-1", { app: "web" }));
    await kubelets().run("one", "default", podOf("DaemonSet", "logs"));
    const spec = { minAvailable: 1, selector: { matchLabels: { app: "web" } } };
    await api("POST", BUDGETS, { metadata: { name: "web" }, spec });
    await expect.poll(() => get(`${BUDGETS}/web`), PATIENTLY).toMatchObject({ status: { currentHealthy: 1 } });
    const { roll, terminated } = groupOf(["one"]);

    await expect(roll({ drainSeconds: 1 })).rejects.toThrow(
      /one was not drained in 1 s, and stays cordoned.*429.*budget web needs 1 healthy pods and has 1/,
    );
    expect(await get("/api/v1/nodes/one")).toMatchObject({ spec: { unschedulable: true } });
    expect(await get(`${PODS}/web-1`)).not.toHaveProperty("metadata.deletionTimestamp");

    const rolling = roll();
    await kubelets().run("elsewhere", "default", podOf("ReplicaSet", "web-2", { app: "web" }));
    await expect.poll(() => get(`${PODS}/web-1`), PATIENTLY).toHaveProperty("metadata.deletionTimestamp");
    expect(terminated).toEqual([]);
    await api("DELETE", `${PODS}/web-1?gracePeriodSeconds=0`);
    await rolling;
    expect(terminated).toEqual(["one"]);
    expect(await get("/api/v1/nodes/one")).toBeUndefined();
    expect(await get(`${PODS}/logs`)).not.toHaveProperty("metadata.deletionTimestamp");
  });

  test("a new node that is not Ready stops the roll, with kubelet's reason", async () => {
    for (const name of ["one", "two"]) await kubelets().register(name);
    const { roll, terminated } = groupOf(["one", "two"], { complaint: "the runtime is down" });
    await expect(roll({ readySeconds: 1 })).rejects.toThrow("one-next is not Ready: the runtime is down");
    expect(terminated).toEqual(["one"]);
    expect(await get("/api/v1/nodes/two")).not.toHaveProperty("spec.unschedulable");
  });

  test("a pod that nothing would start again is not evicted", async () => {
    await kubelets().register("one");
    await kubelets().run("one", "default", { name: "bare" });
    await expect(groupOf(["one"]).roll()).rejects.toThrow("no controller would start pod default/bare again");
    expect(await get(`${PODS}/bare`)).not.toHaveProperty("metadata.deletionTimestamp");
  });

  test("a group that starts outdated instances is not rolled for ever", async () => {
    await kubelets().register("one");
    await expect(groupOf(["one"], {}, "other").roll()).rejects.toThrow("started one-next from another template");
  });

  test.each([
    [
      { controlPlaneSize: 1, minor: 36 },
      "v1.34.3",
      "a runs v1.34.3, and Kubernetes is upgraded one minor version at a time",
    ],
    [{ controlPlaneSize: 1, minor: 33 }, "v1.33.4", "a runs v1.34.3, and a control plane cannot go back"],
    [
      { controlPlaneSize: 1, minor: 35 },
      "v1.31.2",
      "one runs v1.31.2, and a node may be at most 3 minor versions behind",
    ],
    [{ controlPlaneSize: 0, minor: 35 }, "v1.34.3", "a runs v1.34.3, and a node may be neither ahead"],
  ])("%o, beside a node on %s, touches no machine", async (settings, version, message) => {
    await kubelets().register("a", { isControlPlane: true });
    await kubelets().register("one", { version });
    const name = settings.controlPlaneSize ? "a" : "one";
    const { roll, terminated } = groupOf([name]);
    await expect(roll(settings)).rejects.toThrow(message);
    expect(terminated).toEqual([]);
    expect(await get(`/api/v1/nodes/${name}`)).not.toHaveProperty("spec.unschedulable");
  });

  test("members go to the next minor version one after another", async () => {
    await kubelets().register("a", { isControlPlane: true, version: "v1.35.0" });
    for (const name of ["b", "c"]) await kubelets().register(name, { isControlPlane: true });
    const { roll, terminated } = groupOf(["b"], { isControlPlane: true, version: "v1.35.0" });
    await roll({ controlPlaneSize: 3, minor: 35 });
    expect(terminated).toEqual(["b"]);
  });

  async function nodesAt(tls_server_name?: string, onWait?: (reason: string) => void) {
    const { url: host, certificate: cluster_ca_certificate } = endpoint();
    const api = await connectKubernetes({ host, cluster_ca_certificate, tls_server_name, token: "k8s-aws-v1.a" }, {});
    onTestFinished(api.close);
    return new Nodes(api, AbortSignal.timeout(120_000), onWait);
  }

  test("a certificate for another name is told at once, and again while it lasts", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: 0 });
    onTestFinished(() => void vi.useRealTimers());
    const told: [number, string][] = [];
    const nodes = await nodesAt("other", (reason) => told.push([Date.now(), reason]));
    const waiting = nodes.until(70, "Not ready", async () => {
      vi.setSystemTime(Date.now() + 15_000);
      return void (await nodes.states(true));
    });
    await expect(waiting).rejects.toThrow("Not ready");
    expect(told).toEqual([15_000, 45_000].map((at) => [at, expect.stringContaining("does not match certificate")]));
  });

  test("a group shrinks from its fullest zone, and there loses first what serves nothing", async () => {
    const instances = ["a1", "b1", "b2", "b3"].map((id) => ({ id, zone: id[0], template: "new" }));
    for (const { id } of instances) await kubelets().register(id, { complaint: /a1|b3/.test(id) ? "unwell" : "" });
    const removed: string[] = [];
    const group = {
      capacity: async () => ({ desired: instances.length - removed.length, instances }),
      remove: async (id: string) => void removed.push(id),
    };
    await shrinkNodes(group, await nodesAt(), 2, 60);
    expect(removed).toEqual(["b3", "b1"]);
    for (const id of removed) expect(await get(`/api/v1/nodes/${id}`)).toBeUndefined();
    for (const id of ["a1", "b2"]) expect(await get(`/api/v1/nodes/${id}`)).not.toHaveProperty("spec.unschedulable");
  });

  test("a member of etcd stays while another is unwell", async () => {
    for (const name of ["a", "b", "c"]) await kubelets().register(name, { isControlPlane: true });
    await kubelets().report("kube-system", "etcd-c", false);
    const { roll, terminated } = groupOf(["a"], { isControlPlane: true });
    await expect(roll({ controlPlaneSize: 3, readySeconds: 0 })).rejects.toThrow("c has no ready etcd");
    expect(terminated).toEqual([]);
    await kubelets().report("kube-system", "etcd-c", true);
    await roll({ controlPlaneSize: 3 });
    expect(terminated).toEqual(["a"]);
  });
});

test("a kops spec is applied, waits for its nodes, and is quiet the second time", async () => {
  const SPEC = "cluster.yaml";
  const moto = await startMoto();
  onTestFinished(moto.stop);
  const door = await startKubeadmEndpoint(moto, kubernetes());
  onTestFinished(door.stop);
  await new EC2(moto.clientConfig).createKeyPair({ KeyName: "operations" });
  const files = { [SPEC]: readFileSync(new URL("fixtures/kops.yaml", import.meta.url)) };
  const project = await createProject({ files, servers: [moto, door] });

  const { output } = await project.apply(SPEC);
  expect(output).toMatch(/makes a new cluster.*Passed over in the kops spec: configBase.*channel/s);
  const machines = await machinesOf(moto);
  expect(machines.map(({ group }) => group.split(".")[0])).toEqual(["control", "workers", "workers"]);
  for (const { id } of machines) expect(await get(`/api/v1/nodes/${id}`)).toBeDefined();
  const [secret] = await Promise.all(machines.map((machine) => secretOf(moto, machine)));
  expect(secret?.token).toMatch(/^[a-z0-9]{6}\.[a-z0-9]{16}$/);
  const visible = [output, storedText(project), ...machines.map(({ userData }) => userData)].join();
  for (const hidden of [secret?.token?.slice(7), "PRIVATE KEY", "client-key-data"])
    expect(visible).not.toContain(hidden);
  await checkQuiet(project, SPEC);

  project.edit("1.34.3", "1.36.0", SPEC);
  expect(await project.run("apply", "--yes", SPEC)).toMatchObject({
    status: 1,
    output: expect.stringContaining("kubernetesVersion cannot go from 1.34 to 1.36"),
  });
  const { AutoScalingGroups } = await new AutoScaling(moto.clientConfig).describeAutoScalingGroups();
  expect(AutoScalingGroups?.map(({ LaunchTemplate }) => LaunchTemplate?.Version)).toEqual(["1", "1"]);
});
