import { defineProvider } from "../../../index.ts";
import { ScalingGroup } from "../scaling-group.ts";
import { minorOf } from "./check.ts";
import { drain, findGroup, roll, scaleIn, upgradeRefusal } from "./operations.ts";
import { endpointRefusal, foundationRefusal } from "./refusals.ts";

const text = { type: "string", required: true } as const;
const number = { type: "number", required: true } as const;
const ACCESS = {
  host: text,
  cluster_ca_certificate: text,
  client_certificate: text,
  client_key: { ...text, sensitive: true },
} as const;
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
        const refusal = prior && foundationRefusal(wanted, prior);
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
        const refusal = await upgradeRefusal(prior.minor_version, to, { ...prior, ...admin }, context);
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
        const refusal = prior && endpointRefusal(wanted, prior);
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
        if (prior.enabled && !context.isDestroying) await drain(prior, context);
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
