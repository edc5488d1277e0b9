import type { KubernetesApi } from "../../kubernetes-api.ts";
import type { Capacity, ScalingGroup } from "../scaling-group.ts";
import { type NodeState, Nodes } from "./nodes.ts";
import { controlPlaneSkew, nodeSkew } from "./skew.ts";

export interface Roll {
  /** `ID:VERSION`, which the group must launch already. */
  readonly template: string;
  /** The minor version of Kubernetes that the template installs. */
  readonly minor: number;
  /** 0 unless the group is part of the control plane. */
  readonly controlPlaneSize: number;
  readonly drainSeconds: number;
  readonly readySeconds: number;
  /** If not, a node that lacks only a pod network counts as Ready. */
  readonly needsPodNetwork: boolean;
  readonly signal: AbortSignal;
  readonly onWait?: (reason: string) => void;
}

interface Machine {
  readonly id: string;
  /** Undefined until it has joined. */
  readonly state?: NodeState;
}

interface Survey extends Capacity {
  readonly states: ReadonlyMap<string, NodeState>;
}

/**
 * Replaces outdated instances one at a time, and returns once all are current and Ready. Each step starts from what
 * AWS and Kubernetes say, so a roll that failed or was interrupted is taken up by running it again.
 */
export async function rollNodes(group: Pick<ScalingGroup, "capacity" | "terminate">, api: KubernetesApi, roll: Roll) {
  const nodes = new Nodes(api, roll.signal, roll.onWait);
  // Both AWS and Kubernetes go on listing an instance for a while.
  const ended = new Set<string>();
  const original = new Set((await group.capacity()).instances.map(({ id }) => id));
  const survey = async (): Promise<Survey> => {
    const { desired, instances } = await group.capacity();
    const states = await nodes.states(roll.needsPodNetwork);
    for (const id of ended) if (states.delete(id)) await nodes.delete(id);
    return { desired, instances: instances.filter(({ id }) => !ended.has(id)), states };
  };
  for (;;) {
    let next: Machine | undefined;
    await nodes.until(roll.readySeconds, `The group was not ready in ${roll.readySeconds} s`, async () => {
      const found = await survey();
      next = nextToReplace(found, roll);
      if (next) checkSkew(found, roll, next.id);
      return obstacleIn(found, roll, next?.id);
    });
    if (!next) return;
    // Replacing such an instance could go on for ever.
    if (!original.has(next.id))
      throw new Error(`The group started ${next.id} from another template than ${roll.template}. Apply again.`);
    if (next.state) await nodes.drain(next.id, next.state, roll.drainSeconds);
    if (roll.controlPlaneSize > 1) {
      // A drain can take long, and another member may have failed meanwhile.
      const { id } = next;
      await nodes.until(roll.readySeconds, `${id} was not replaced`, async () => obstacleIn(await survey(), roll, id));
    }
    await group.terminate(next.id);
    ended.add(next.id);
  }
}

/** Empties a group that is about to be deleted. */
export function drainNodes(group: Pick<ScalingGroup, "capacity">, nodes: Nodes, seconds: number): Promise<void> {
  return drainInTurn(nodes, seconds, async (drained) => {
    const left = (await group.capacity()).instances.filter(({ id }) => !drained.has(id));
    const states = left.length > 0 ? await nodes.states(false) : undefined;
    return left.map(({ id }) => ({ id, state: states?.get(id) })).filter(({ state }) => state);
  });
}

/** Drains and ends the instances that a group has beyond `size`, which EC2 would end with their pods still on them. */
export function shrinkNodes(
  group: Pick<ScalingGroup, "capacity" | "remove">,
  nodes: Nodes,
  size: number,
  seconds: number,
): Promise<void> {
  const findSurplus = async (ended: ReadonlySet<string>) => {
    const { desired, instances } = await group.capacity();
    const left = instances.filter(({ id }) => !ended.has(id));
    const count = Math.min(desired, left.length) - size;
    return count > 0 ? surplusOf(left, await nodes.states(false), count) : [];
  };
  return drainInTurn(nodes, seconds, findSurplus, async (id) => {
    await group.remove(id, size);
    await nodes.until(seconds, `The node ${id} was not deleted`, () => nodes.delete(id).then(() => undefined));
  });
}

/**
 * Drains one node at a time. All that are to leave are cordoned first, so that no pod moves twice.
 * They are looked for again before each, as the group or an autoscaler may have started or ended another.
 */
async function drainInTurn(
  nodes: Nodes,
  seconds: number,
  findLeaving: (done: ReadonlySet<string>) => Promise<Machine[]>,
  afterEach?: (id: string) => Promise<void>,
): Promise<void> {
  const done = new Set<string>();
  for (;;) {
    let next: Machine | undefined;
    await nodes.until(seconds, `The group was not drained in ${seconds} s`, async () => {
      const leaving = await findLeaving(done);
      for (const { id, state } of leaving) if (state && !state.isCordoned) await nodes.cordon(id);
      next = leaving[0];
      return undefined;
    });
    if (!next) return;
    if (next.state) await nodes.drain(next.id, next.state, seconds);
    await afterEach?.(next.id);
    done.add(next.id);
  }
}

/** Each is taken from the fullest zone, or EC2 would even the zones out by ending an instance that is not drained. */
function surplusOf(instances: Capacity["instances"], states: Survey["states"], count: number) {
  const left = instances.map(({ id, zone }) => ({ id, zone, state: states.get(id) }));
  const crowd = (zone?: string) => left.filter((each) => each.zone === zone).length;
  return Array.from({ length: count }).flatMap(() => {
    const [first] = left.toSorted((a, b) => crowd(b.zone) - crowd(a.zone) || worth(a.state) - worth(b.state));
    return first ? left.splice(left.indexOf(first), 1) : [];
  });
}

/** The spec and the state say only what was asked for, which the machines may never have run. */
function checkSkew({ states }: Survey, { minor, controlPlaneSize }: Roll, leaving: string): void {
  const skew = (controlPlaneSize > 0 ? controlPlaneSkew : nodeSkew)(minor, states);
  if (skew) throw new Error(`${leaving} was not replaced by a machine with Kubernetes 1.${minor}: ${skew}`);
}

/** Those that serve nothing go first. */
function worth(state?: NodeState): number {
  return !state || state.trouble ? 0 : state.isCordoned ? 1 : 2;
}

function nextToReplace({ instances, states }: Survey, { template }: Roll) {
  return instances
    .filter((instance) => instance.template !== template)
    .map(({ id }) => ({ id, state: states.get(id) }))
    .toSorted((one, other) => worth(one.state) - worth(other.state))[0];
}

/** Why the roll may neither end nor take `leaving` away. */
function obstacleIn({ desired, instances, states }: Survey, roll: Roll, leaving?: string): string | undefined {
  if (instances.length < desired)
    return `it has ${instances.length} of ${desired} instances. Its activity history in EC2 says why.`;
  for (const { id } of instances.filter(({ template }) => template === roll.template)) {
    const state = states.get(id);
    if (!state || (roll.controlPlaneSize > 0 && !state.isControlPlane))
      return `${id} has not joined. Its /var/log/cloud-init-output.log says why.`;
    if (state.trouble) return `${id} ${state.trouble}`;
  }
  const others = [...states].filter(([id, { isControlPlane }]) => isControlPlane && id !== leaving);
  const healthy = others.filter(([, { trouble }]) => !trouble).length;
  if (healthy >= roll.controlPlaneSize - (leaving ? 1 : 0)) return undefined;
  const [id, state] = others.find(([, { trouble }]) => trouble) ?? [];
  return `etcd needs its other members, and ${state ? `${id} ${state.trouble}` : "one has not joined"}`;
}
