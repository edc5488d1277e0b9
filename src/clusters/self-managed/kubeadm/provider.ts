import { defineProvider, type HandlerContext } from "../../../index.ts";
import { connectKubernetes, type KubernetesApi, KubernetesError } from "../../kubernetes-api.ts";
import { ScalingGroup } from "../scaling-group.ts";
import { minorOf } from "./check.ts";
import { Nodes } from "./nodes.ts";
import { drainNodes, rollNodes, shrinkNodes } from "./roll.ts";
import { editSkew } from "./skew.ts";

const text = { type: "string", required: true } as const;
const number = { type: "number", required: true } as const;
const ACCESS = {
  host: text,
  cluster_ca_certificate: text,
  client_certificate: text,
  client_key: { ...text, sensitive: true },
} as const;
/** kubeadm puts it in every API server's certificate. A machine that is yet to be replaced lacks a new host's name. */
const SERVER_NAME = "kubernetes";
/** For a resource that exists only in state. */
const RECORD = { create: () => ({}), update: () => ({}), delete: () => undefined };

/** Rolls the machines of a kubeadm cluster, and refuses, while planning, the edits that it would not survive. */
export const kubeadmProvider = defineProvider({
  source: "stillpoint/kubeadm",
  config: { profile: { type: "string" }, has_version: { type: "bool", required: true } },
  connect(config) {
    // Without a version it has no resources, and is started only to delete those that it had.
    if (config.has_version) return config;
    throw new Error(
      "kubeadm set this cluster up, and removing kubernetesVersion would delete its keys and etcd's data. Put it back, even to destroy the cluster.",
    );
  },
  resources: {
    // Every launch template depends on it, so it is planned and written before any machine changes.
    kubernetes_foundation: {
      ...RECORD,
      fields: {
        cluster_name: text,
        minor_version: number,
        etcd_members: text,
        etcd_places: text,
        etcd_sizes: { type: ["map", "number"] },
        address_ranges: text,
      },
      plan(wanted, prior) {
        const refusal = prior && refusalOf(wanted, prior);
        if (refusal) throw new Error(refusal);
        return {};
      },
    },

    // Like the foundation, it comes before every launch template. It goes by what the nodes report, so a version
    // that no member of the control plane has run can be taken back.
    kubernetes_upgrade: {
      ...RECORD,
      fields: { ...ACCESS, minor_version: number },
      async plan({ minor_version: to, client_certificate, client_key }, prior, context) {
        if (!prior || to === undefined || to === prior.minor_version) return {};
        // The running machines are at the old address, but the old certificate may have expired.
        const admin = client_certificate && client_key ? { client_certificate, client_key } : {};
        const refusal = await versionRefusalOf(prior.minor_version, to, { ...prior, ...admin }, context);
        if (refusal)
          throw new Error(`kubernetesVersion cannot go from 1.${prior.minor_version} to 1.${to}: ${refusal}`);
        return {};
      },
    },

    // The way in to the API. It must lead to the running machines, or nothing could roll them.
    kubernetes_endpoint: {
      ...RECORD,
      fields: {
        server: text,
        groups: { type: ["set", "string"], required: true },
        port: number,
        balancer_host: { type: "string" },
        classic_name: { type: "string" },
      },
      plan(wanted, prior) {
        const refusal = prior && cutOffBy(wanted, prior);
        if (refusal) throw new Error(refusal);
        return {};
      },
    },

    // Written after the last roll, so that an upgrade that stopped half-way does not count.
    kubernetes_version: {
      ...RECORD,
      fields: { version: text, host: text },
      plan({ version }, prior) {
        if (!prior || !version || minorOf(version) <= minorOf(prior.version) + 1) return {};
        throw new Error(
          `kubernetesVersion cannot go to ${version}, as the upgrade from ${prior.version} has not ended. Apply 1.${minorOf(prior.version) + 1} to its end first.`,
        );
      },
    },

    // It depends on a group of nodes, so it is deleted before that group.
    kubernetes_drain: {
      ...RECORD,
      fields: {
        ...ACCESS,
        group_arn: text,
        // Were it paired with another group's as a rename, it would be deleted before that group is ready.
        group: text,
        enabled: { type: "bool", required: true },
        timeout_seconds: number,
      },
      async read({ enabled, group_arn }, context) {
        const isGone = enabled && !(await ScalingGroup.use(group_arn, context, (group) => group.runningTemplates()));
        return isGone ? null : {};
      },
      async delete(prior, context) {
        // When the whole cluster goes, its pods have nowhere to go, and its API may be dead.
        if (!prior.enabled || context.isDestroying) return;
        await withGroup(prior, context, (group, api, onWait) =>
          drainNodes(group, new Nodes(api, context.signal, onWait), prior.timeout_seconds),
        );
      },
    },

    // A group of nodes depends on it, so the surplus has left before the group gets a lower limit.
    kubernetes_scale_in: {
      fields: {
        ...ACCESS,
        group_name: text,
        template_arn: { ...text, description: "Gives the group's account and region." },
        max_size: number,
        enabled: { type: "bool", required: true },
        timeout_seconds: number,
      },
      plan({ enabled, max_size }, prior, context) {
        if (prior && max_size !== undefined && max_size < prior.max_size && !context.isDestroying) {
          const fate = enabled
            ? "are drained and ended"
            : "are ended WITHOUT A DRAIN, as rollingUpdate.enabled is false";
          context.progress?.(`Machines of ${prior.group_name} beyond ${max_size} ${fate}.`);
        }
        return {};
      },
      create: (args, context) => scaleIn(args, context, false),
      update: (args, prior, context) => scaleIn(args, context, args.max_size < prior.max_size),
      // A group that was enlarged outside is about to be put back.
      async read(current, context) {
        const found = current.enabled ? await findGroup(current, context) : undefined;
        return { max_size: Math.max(current.max_size, found?.desired ?? 0) };
      },
      delete: () => undefined,
    },

    kubernetes_roll: {
      fields: {
        ...ACCESS,
        group_arn: text,
        minor_version: number,
        launch_template: { ...text, description: "ID:VERSION, which every instance must run." },
        control_plane_size: { ...number, description: "0 unless the group is part of the control plane." },
        has_pod_network: { type: "bool", required: true },
        drain_timeout_seconds: number,
        ready_timeout_seconds: number,
      },
      // Whoever brings a pod network can install it only after the first apply.
      create: (args, context) => roll(args, context, args.has_pod_network),
      update: (args, _prior, context) => roll(args, context, true),
      async read({ group_arn, launch_template }, context) {
        const running = await ScalingGroup.use(group_arn, context, (group) => group.runningTemplates());
        if (!running) return null;
        // Never a bare template: a roll whose last node did not turn Ready must not read as done.
        const isCurrent = running.every((template) => template === launch_template);
        return {
          launch_template: isCurrent ? launch_template : `unfinished: ${[...new Set(running)].sort().join(", ")}`,
        };
      },
      delete: () => undefined,
    },
  },
});

type Foundation = Readonly<Record<"cluster_name" | "etcd_members" | "etcd_places" | "address_ranges", string>> & {
  readonly minor_version: number;
  readonly etcd_sizes: Readonly<Record<string, number>> | null;
};

function refusalOf(wanted: Partial<Foundation>, prior: Foundation): string | undefined {
  const { minor_version: minor } = prior;
  if (wanted.cluster_name !== prior.cluster_name)
    return `A running cluster cannot be renamed: its machines would be deleted, and others could not start. Keep the name ${prior.cluster_name}, or make a new cluster in another folder or stack.`;
  if ((wanted.minor_version ?? minor) > minor + 1)
    return `kubernetesVersion cannot go from 1.${minor} to 1.${wanted.minor_version}. Kubernetes is upgraded one minor version at a time, so it must be 1.${minor} or 1.${minor + 1}.`;
  if (wanted.address_ranges !== prior.address_ranges)
    return `podCIDR and serviceClusterIPRange cannot change from ${prior.address_ranges}.`;
  if (wanted.etcd_members !== prior.etcd_members)
    return `This would add, remove, rename or move a member of etcd, which could lose the cluster's data. Keep the control plane's groups as they were: ${prior.etcd_members}.`;
  // An unknown value means a new volume or address. Two new members would outvote the one that has the data.
  if (wanted.etcd_places !== prior.etcd_places)
    return `A member of etcd would get a new volume or address, which could lose the cluster's data. The members are ${prior.etcd_places}. If an edit or --replace causes this, undo it. If a volume or network interface was deleted outside Stillpoint, no apply can bring it back: destroy the cluster, and make it again.`;
  for (const [name, size] of Object.entries(prior.etcd_sizes ?? {})) {
    if ((wanted.etcd_sizes?.[name] ?? size) < size)
      return `EBS cannot shrink a volume, so that of etcd on ${name} must keep at least ${size} GiB.`;
  }
  return undefined;
}

async function versionRefusalOf(from: number, to: number, credentials: Credentials, { env, signal }: Context) {
  const api = await connect(credentials, env);
  try {
    return editSkew(from, to, await new Nodes(api, signal).states(false));
  } catch (error) {
    if (!(error instanceof KubernetesError)) throw error;
    return `the API must first say what the nodes run, but ${error.message}`;
  } finally {
    await api.close();
  }
}

type Endpoint = { readonly server: string; readonly groups: readonly string[]; readonly port: number } & Readonly<
  Record<"balancer_host" | "classic_name", string | null>
>;

function cutOffBy(wanted: Partial<Endpoint>, prior: Endpoint): string | undefined {
  if (wanted.port !== prior.port)
    return `kubeAPIServer.securePort cannot change from ${prior.port}: the running machines use that port, so none could be reached to be replaced.`;
  // A group registers its running machines only when it is attached, and it knows such a balancer by name alone.
  if (prior.classic_name && wanted.classic_name === prior.classic_name && wanted.balancer_host !== prior.balancer_host)
    return `The Classic load balancer ${prior.classic_name} would be made again under the same name, and would not get the running control plane. In the same edit, give it another name or the class Network.`;
  const removed = prior.groups.find((name) => !wanted.groups?.includes(name));
  if (removed && wanted.server !== prior.server)
    return `The group ${removed} would be drained through ${prior.server}, which this plan changes. Change the API's address in one apply, and remove the group in another.`;
  return undefined;
}

type Credentials = Parameters<typeof connectKubernetes>[0];
type Access = Credentials & { readonly group_arn: string };
type Context = Parameters<typeof ScalingGroup.use>[1] & Pick<HandlerContext, "progress">;
type RollArguments = Access & { readonly launch_template: string } & Readonly<
    Record<"minor_version" | "control_plane_size" | "drain_timeout_seconds" | "ready_timeout_seconds", number>
  >;

async function roll(args: RollArguments, context: Context, needsPodNetwork: boolean) {
  await withGroup(args, context, (group, api, onWait) =>
    rollNodes(group, api, {
      template: args.launch_template,
      minor: args.minor_version,
      controlPlaneSize: args.control_plane_size,
      drainSeconds: args.drain_timeout_seconds,
      readySeconds: args.ready_timeout_seconds,
      needsPodNetwork,
      signal: context.signal,
      onWait,
    }),
  );
  return {};
}

type GroupName = Readonly<Record<"group_name" | "template_arn", string>>;
type ScaleIn = Credentials &
  GroupName & { readonly enabled: boolean } & Readonly<Record<"max_size" | "timeout_seconds", number>>;

async function scaleIn(args: ScaleIn, context: Context, mustExist: boolean) {
  // A new group comes after this, and is not there yet.
  if (!args.enabled || !(mustExist || (await findGroup(args, context)))) return {};
  await withGroup({ ...args, group_arn: arnOf(args) }, context, (group, api, onWait) =>
    shrinkNodes(group, new Nodes(api, context.signal, onWait), args.max_size, args.timeout_seconds),
  );
  return {};
}

function findGroup(name: GroupName, context: Context) {
  return ScalingGroup.use(arnOf(name), context, (group) => group.describe());
}

function arnOf({ group_name, template_arn }: GroupName): string {
  const [, partition, , region, account] = template_arn.split(":");
  return `arn:${partition}:autoscaling:${region}:${account}:autoScalingGroup:*:autoScalingGroupName/${group_name}`;
}

function connect(credentials: Credentials, env: Context["env"]): Promise<KubernetesApi> {
  return connectKubernetes({ ...credentials, tls_server_name: SERVER_NAME }, env);
}

async function withGroup(
  access: Access,
  context: Context,
  work: (group: ScalingGroup, api: KubernetesApi, onWait: (reason: string) => void) => Promise<void>,
): Promise<void> {
  const api = await connect(access, context.env);
  try {
    await ScalingGroup.use(access.group_arn, context, (group) =>
      work(group, api, (reason) => context.progress?.(`waiting for ${group.name}: ${reason}`)),
    );
  } finally {
    await api.close();
  }
}
