// What the provider's resources do to a running cluster, each with its own connections to AWS and Kubernetes.
import type { HandlerContext } from "../../../index.ts";
import { connectKubernetes, type KubernetesApi, KubernetesError } from "../../kubernetes-api.ts";
import { ScalingGroup } from "../scaling-group.ts";
import { Nodes } from "./nodes.ts";
import { drainNodes, rollNodes, shrinkNodes } from "./roll.ts";
import { editSkew } from "./skew.ts";

/** kubeadm puts it in every API server's certificate. A machine that is yet to be replaced lacks a new host's name. */
const SERVER_NAME = "kubernetes";

type Credentials = Parameters<typeof connectKubernetes>[0];
type Access = Credentials & { readonly group_arn: string };
type Context = Parameters<typeof ScalingGroup.use>[1] & Pick<HandlerContext, "progress">;
type RollArguments = Access & { readonly launch_template: string } & Readonly<
    Record<"minor_version" | "control_plane_size" | "drain_timeout_seconds" | "ready_timeout_seconds", number>
  >;

export async function roll(args: RollArguments, context: Context, needsPodNetwork: boolean) {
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

export function drain(args: Access & { readonly timeout_seconds: number }, context: Context): Promise<void> {
  return withGroup(args, context, (group, api, onWait) =>
    drainNodes(group, new Nodes(api, context.signal, onWait), args.timeout_seconds),
  );
}

type GroupName = Readonly<Record<"group_name" | "template_arn", string>>;
type ScaleIn = Credentials &
  GroupName & { readonly enabled: boolean } & Readonly<Record<"max_size" | "timeout_seconds", number>>;

export async function scaleIn(args: ScaleIn, context: Context, mustExist: boolean) {
  // A new group comes after this, and is not there yet.
  if (!args.enabled || !(mustExist || (await findGroup(args, context)))) return {};
  await withGroup({ ...args, group_arn: arnOf(args) }, context, (group, api, onWait) =>
    shrinkNodes(group, new Nodes(api, context.signal, onWait), args.max_size, args.timeout_seconds),
  );
  return {};
}

export function findGroup(name: GroupName, context: Context) {
  return ScalingGroup.use(arnOf(name), context, (group) => group.describe());
}

function arnOf({ group_name, template_arn }: GroupName): string {
  const [, partition, , region, account] = template_arn.split(":");
  return `arn:${partition}:autoscaling:${region}:${account}:autoScalingGroup:*:autoScalingGroupName/${group_name}`;
}

/** Why the nodes, as they run now, cannot go from one minor version to another. */
export async function upgradeRefusal(from: number, to: number, credentials: Credentials, { env, signal }: Context) {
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
