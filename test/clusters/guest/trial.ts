// Boots a cluster's generated user data in emulated machines. It must run where there is only loopback.
import assert from "node:assert/strict";
import { networkInterfaces } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { connectKubernetes } from "../../../src/clusters/kubernetes-api.ts";
import { Nodes } from "../../../src/clusters/self-managed/kubeadm/nodes.ts";
import { createProject, runOrThrow, startMoto } from "../../support/index.ts";
import { type Machine, machinesOf } from "../support/kubeadm-account.ts";
import { startGuest } from "./guest.ts";
import { startHostControlPlane } from "./host-control-plane.ts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { "node-only": { type: "boolean" } } });
const [image = "", version = ""] = positionals;
const LIMIT_SECONDS = 2400;
const SPEC = `apiVersion: stillpoint/v1
kind: SelfManagedCluster
metadata: { name: lab, region: us-east-1 }
spec:
  kubernetesVersion: ${version}
  zones: [us-east-1a]
  api: { dns: {} }
  networking: { cni: {} }
  # The machines boot only after the apply.
  rollingUpdate: { enabled: false }
  instanceGroups:
    - { name: control, role: ControlPlane, image: ami-12c6146b, machineType: t3.large, associatePublicIp: false }
    - name: nodes
      role: Node
      image: ami-12c6146b
      machineType: t3.large
      minSize: 1
      maxSize: 1
      nodeLabels: { team: shop }
      taints: ["dedicated=shop:NoSchedule"]
`;

await runOrThrow("ip", ["link", "set", "lo", "up"]);
assert.deepEqual(Object.keys(networkInterfaces()), ["lo"], "the trial needs a network namespace of its own");
const moto = await startMoto();
const stops = [moto.stop];

/** Prints the machine's console until its user data has ended, which it must do well. */
async function boot(machine: Machine) {
  const guest = await startGuest(image, moto, machine);
  stops.push(guest.stop);
  const started = Date.now();
  const elapsed = () => Math.round((Date.now() - started) / 1000);
  for (let shown = 0; ; await sleep(1000)) {
    const lines = guest.console().split("\n").slice(0, -1);
    for (const line of lines.slice(shown)) console.log(`${machine.group} ${elapsed()} s: ${line.trimEnd()}`);
    shown = lines.length;
    const [, status] = /user data ended: (\d+)/.exec(lines.join()) ?? [];
    if (status) return assert.equal(status, "0", `the user data of ${machine.group} failed`);
    assert(elapsed() < LIMIT_SECONDS, `the user data of ${machine.group} did not end in ${LIMIT_SECONDS} s`);
  }
}

/** With the kubeconfig that the apply gave. */
function connect(kubeconfig: string) {
  const { clusters, users } = JSON.parse(kubeconfig);
  const credentials = {
    host: clusters[0].cluster.server,
    cluster_ca_certificate: atob(clusters[0].cluster["certificate-authority-data"]),
    client_certificate: atob(users[0].user["client-certificate-data"]),
    client_key: atob(users[0].user["client-key-data"]),
  };
  return connectKubernetes(credentials, {});
}

try {
  const project = await createProject({ files: { "cluster.yaml": SPEC }, servers: [moto] });
  await project.apply("cluster.yaml");
  const machines = await machinesOf(moto);
  const [control, node] = ["control.lab", "nodes.lab"].map((name) => machines.find(({ group }) => group === name));
  const address = control?.documents.InitConfiguration?.localAPIEndpoint?.advertiseAddress;
  assert(control && node && address);
  const api = await connect((await project.succeed("output", "kubeconfig", "--raw", "--show-secrets")).stdout);
  stops.push(api.close);
  // QEMU listens there for the control plane, so the node finds it at the address that its user data holds.
  // It passes on a caller's address, and the control plane would take its own for itself.
  await runOrThrow("ip", ["route", "add", "local", address, "dev", "lo", "src", "127.0.0.1"]);
  if (values["node-only"]) stops.push(await startHostControlPlane(moto, control));
  else await boot(control);
  await boot(node);

  const signal = AbortSignal.timeout(LIMIT_SECONDS * 1000);
  const nodes = new Nodes(api, signal);
  await nodes.until(300, `${node.id} is not Ready`, async () => {
    const state = (await nodes.states(true)).get(node.id);
    return state ? state.trouble : "it has not joined";
  });
  const joined = await api.call<{ metadata: { labels: Record<string, string> }; spec: Record<string, unknown> }>(
    "GET",
    `/api/v1/nodes/${node.id}`,
    { signal },
  );
  assert.equal(joined?.metadata.labels.team, "shop");
  assert.equal(joined.spec.providerID, `aws:///us-east-1a/${node.id}`);
  assert.match(JSON.stringify(joined.spec.taints), /"key":"dedicated","value":"shop"/);
  for (const [name, { isControlPlane, trouble = "is Ready" }] of await nodes.states(true))
    console.log(`${isControlPlane ? "Control plane" : "Node"} ${name} ${trouble}.`);
} finally {
  for (const stop of stops.toReversed()) await stop();
}
