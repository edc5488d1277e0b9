import type { Kubernetes } from "../../support/index.ts";

const STATIC_PODS = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];

const readiness = (isReady: boolean, message?: string) => [
  { type: "Ready", status: isReady ? "True" : "False", message },
];

/** Tells a real API server what kubelets would. */
export class Kubelets {
  constructor(private readonly api: Kubernetes["api"]) {}

  async register(name: string, { isControlPlane = false, complaint = "", version = "v1.34.3" } = {}): Promise<void> {
    const labels = isControlPlane ? { "node-role.kubernetes.io/control-plane": "" } : {};
    const status = { conditions: readiness(!complaint, complaint), nodeInfo: { kubeletVersion: version } };
    await this.api("POST", "/api/v1/nodes", { metadata: { name, labels }, status });
    for (const pod of isControlPlane ? STATIC_PODS : []) {
      const annotations = { "kubernetes.io/config.mirror": "static" };
      await this.run(name, "kube-system", { name: `${pod}-${name}`, labels: { tier: "control-plane" }, annotations });
    }
  }

  async run(nodeName: string, namespace: string, metadata: { name: string; [field: string]: unknown }): Promise<void> {
    const spec = { nodeName, containers: [{ name: "main", image: "none" }] };
    await this.api("POST", `/api/v1/namespaces/${namespace}/pods`, { metadata, spec });
    await this.report(namespace, metadata.name, true);
  }

  async report(namespace: string, pod: string, isReady: boolean): Promise<void> {
    const status = { phase: "Running", conditions: readiness(isReady) };
    await this.api("PATCH", `/api/v1/namespaces/${namespace}/pods/${pod}/status`, { status });
  }
}
