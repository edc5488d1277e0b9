import { setTimeout as sleep } from "node:timers/promises";
import { type KubernetesApi, KubernetesError, NOT_FOUND } from "../../kubernetes-api.ts";
import { CONTROL_PLANE_LABEL } from "./config.ts";

/** A node or a pod, as far as rolling reads it. */
interface Item {
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly uid: string;
    readonly deletionTimestamp?: string;
    readonly labels?: Readonly<Record<string, string>>;
    readonly annotations?: Readonly<Record<string, string>>;
    readonly ownerReferences?: readonly { readonly kind: string; readonly controller?: boolean }[];
  };
  readonly spec: { readonly unschedulable?: boolean; readonly nodeName?: string };
  readonly status: {
    readonly phase?: string;
    readonly nodeInfo?: { readonly kubeletVersion?: string };
    readonly conditions?: readonly { readonly type: string; readonly status: string; readonly message?: string }[];
  };
}

export interface NodeState {
  readonly isControlPlane: boolean;
  /** Its kubelet's. A machine gets all of Kubernetes at one version. */
  readonly version?: string;
  readonly isCordoned: boolean;
  /** Its kubelet has stopped reporting. */
  readonly isSilent: boolean;
  /** Why it cannot be relied on. It follows the node's name in a sentence. */
  readonly trouble?: string;
}

const STATIC_PODS = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];
const FIRST_POLL_MS = 250;
const SLOWEST_POLL_MS = 5000;
/** The lines that say a write is still running would otherwise bury the reason. */
const REMINDER_MS = 30_000;

/** What rolling asks of Kubernetes. */
export class Nodes {
  constructor(
    private readonly api: KubernetesApi,
    private readonly signal: AbortSignal,
    /** Told each new reason for waiting, and reminded of one that lasts. */
    private readonly onWait?: (reason: string) => void,
  ) {}

  /** By name. */
  async states(needsPodNetwork: boolean): Promise<Map<string, NodeState>> {
    const nodes = await this.list("/api/v1/nodes");
    const pods = await this.list("/api/v1/namespaces/kube-system/pods?labelSelector=tier%3Dcontrol-plane");
    const readyPods = new Set(pods.filter((pod) => readiness(pod)?.status === "True").map((pod) => pod.metadata.name));
    return new Map(
      nodes.map((node) => {
        const { name, labels = {} } = node.metadata;
        const { status, message = "it has not reported" } = readiness(node) ?? {};
        const isControlPlane = CONTROL_PLANE_LABEL in labels;
        // With other complaints too, kubelet puts them all in brackets.
        const lacksOnlyNetwork = /^container runtime network not ready/.test(message);
        // A Ready node says nothing about etcd.
        const missing = STATIC_PODS.find((pod) => isControlPlane && !readyPods.has(`${pod}-${name}`));
        const isUp = status === "True" || (lacksOnlyNetwork && !needsPodNetwork);
        const trouble = isUp ? missing && `has no ready ${missing}` : `is not Ready: ${message}`;
        return [
          name,
          {
            isControlPlane,
            version: node.status.nodeInfo?.kubeletVersion,
            isCordoned: !!node.spec.unschedulable,
            isSilent: status === "Unknown",
            trouble,
          },
        ];
      }),
    );
  }

  async cordon(name: string): Promise<void> {
    const call = { signal: this.signal, body: { spec: { unschedulable: true } }, expected: NOT_FOUND };
    await this.api.call("PATCH", `/api/v1/nodes/${name}`, call);
  }

  /** Cordons a node and evicts its pods, as their disruption budgets allow. */
  async drain(name: string, { isSilent }: NodeState, seconds: number): Promise<void> {
    await this.until(seconds, `${name} was not drained in ${seconds} s, and stays cordoned`, async () => {
      await this.cordon(name);
      const pods = (await this.list(`/api/v1/pods?fieldSelector=spec.nodeName%3D${name}`)).filter(mustLeave);
      const staying = pods.filter(({ metadata }) => !metadata.deletionTimestamp);
      const bare = staying.find((pod) => !controllerOf(pod));
      if (bare) {
        throw new Error(
          `${name} is cordoned but not drained: no controller would start pod ${nameOf(bare)} again. Delete that pod, and apply again.`,
        );
      }
      const refusals: string[] = [];
      for (const pod of staying) await this.evict(pod).catch((error) => refusals.push(reasonOf(error)));
      // No kubelet will ever confirm that a silent node's pods have stopped.
      const [left] = isSilent ? staying : pods;
      return refusals[0] ?? (left && `pod ${nameOf(left)} has not stopped`);
    });
  }

  async delete(name: string): Promise<void> {
    await this.api.call("DELETE", `/api/v1/nodes/${name}`, { signal: this.signal, expected: NOT_FOUND });
  }

  /** Asks until `obstacle` gives none. An API that does not answer is one, as it may be the one being replaced. */
  async until(seconds: number, failure: string, obstacle: () => Promise<string | undefined>): Promise<void> {
    const deadline = Date.now() + seconds * 1000;
    let told = { reason: "", at: 0 };
    for (let delay = FIRST_POLL_MS; ; delay = Math.min(delay * 2, SLOWEST_POLL_MS)) {
      const reason = await obstacle().catch(reasonOf);
      if (!reason) return;
      if (Date.now() >= deadline) throw new Error(`${failure}: ${reason}`);
      if (reason !== told.reason || Date.now() - told.at >= REMINDER_MS) {
        this.onWait?.(reason);
        told = { reason, at: Date.now() };
      }
      await sleep(delay, undefined, { signal: this.signal });
    }
  }

  private async evict({ metadata: { name, namespace, uid } }: Item): Promise<void> {
    // A StatefulSet's next pod has the same name.
    const deleteOptions = { preconditions: { uid } };
    const body = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name, namespace }, deleteOptions };
    const path = `/api/v1/namespaces/${namespace}/pods/${name}/eviction`;
    await this.api.call("POST", path, { signal: this.signal, body, expected: NOT_FOUND });
  }

  private async list(path: string): Promise<readonly Item[]> {
    return (await this.api.call<{ items: Item[] }>("GET", path, { signal: this.signal }))?.items ?? [];
  }
}

function reasonOf(error: unknown): string {
  if (error instanceof KubernetesError) return error.message;
  throw error;
}

function readiness({ status }: Item) {
  return status.conditions?.find(({ type }) => type === "Ready");
}

function controllerOf({ metadata }: Item): string | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller)?.kind;
}

/** Static pods and those of a DaemonSet belong to the machine, and end with it. */
function mustLeave(pod: Item): boolean {
  const hasEnded = pod.status.phase === "Succeeded" || pod.status.phase === "Failed";
  return !hasEnded && !pod.metadata.annotations?.["kubernetes.io/config.mirror"] && controllerOf(pod) !== "DaemonSet";
}

function nameOf({ metadata }: Item): string {
  return `${metadata.namespace}/${metadata.name}`;
}
