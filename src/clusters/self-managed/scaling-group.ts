import { setTimeout as sleep } from "node:timers/promises";
import type { AutoScaling, InstanceRefresh } from "@aws-sdk/client-auto-scaling";

interface Access {
  readonly client: { readonly profile: string | null };
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal: AbortSignal;
}

export interface Capacity {
  readonly desired: number;
  /** Those that are staying. A template is `ID:VERSION`. */
  readonly instances: readonly { readonly id: string; readonly template: string; readonly zone?: string }[];
}

const ENDED = ["Successful", "Failed", "Cancelled", "RollbackFailed", "RollbackSuccessful"];
const FIRST_POLL_MS = 250;
const SLOWEST_POLL_MS = 15_000;
/** A new instance starts before an old one stops, a tenth of the group at a time (at least one). */
const HEALTHY_PERCENTAGES = { MinHealthyPercentage: 100, MaxHealthyPercentage: 110 };

/** The calls to EC2 Auto Scaling that rolling one group takes. */
export class ScalingGroup {
  private constructor(
    private readonly api: AutoScaling,
    private readonly arn: string,
    readonly name: string,
    private readonly abortSignal: AbortSignal,
  ) {}

  /** The ARN may have `*` for the id that AWS gave the group. */
  static async use<T>(
    arn: string,
    { client, env, signal }: Access,
    work: (group: ScalingGroup) => Promise<T>,
  ): Promise<T> {
    const [, region, name] = /^arn:[^:]+:autoscaling:([^:]+):.*:autoScalingGroupName\/(.+)$/.exec(arn) ?? [];
    if (!name) throw new Error(`${arn} is not the ARN of an Auto Scaling group.`);
    const { AutoScaling } = await import("@aws-sdk/client-auto-scaling");
    // The SDK would read the process's variables, which need not be those of this run.
    const {
      AWS_ACCESS_KEY_ID: accessKeyId,
      AWS_SECRET_ACCESS_KEY: secretAccessKey,
      AWS_SESSION_TOKEN: sessionToken,
    } = env;
    const usesKeys = accessKeyId && secretAccessKey && !client.profile;
    const api = new AutoScaling({
      region,
      endpoint: env.AWS_ENDPOINT_URL_AUTO_SCALING || env.AWS_ENDPOINT_URL || undefined,
      profile: client.profile ?? (usesKeys ? undefined : env.AWS_PROFILE),
      credentials: usesKeys ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
      maxAttempts: 8,
      requestHandler: { connectionTimeout: 10_000, socketTimeout: 30_000 },
    });
    try {
      return await work(new ScalingGroup(api, arn, name, signal));
    } finally {
      api.destroy();
    }
  }

  /** `ID:VERSION` for each instance that is staying. Undefined when the group is gone. */
  async runningTemplates(): Promise<string[] | undefined> {
    return (await this.describe())?.instances.map(({ template }) => template);
  }

  async capacity(): Promise<Capacity> {
    const capacity = await this.describe();
    if (capacity) return capacity;
    throw new Error(
      `${this.arn} was not found. Refreshes use the environment's AWS credentials, or rollingUpdate.profile.`,
    );
  }

  /** The group starts another in its place. */
  async terminate(id: string): Promise<void> {
    const request = { InstanceId: id, ShouldDecrementDesiredCapacity: false };
    await this.api.terminateInstanceInAutoScalingGroup(request, { abortSignal: this.abortSignal });
  }

  /** The group starts none in its place. AWS refuses that at the group's minimum, which is first lowered to `floor`. */
  async remove(id: string, floor: number): Promise<void> {
    const options = { abortSignal: this.abortSignal };
    const { minimum = 0 } = (await this.describe()) ?? {};
    if (minimum > floor)
      await this.api.updateAutoScalingGroup({ AutoScalingGroupName: this.name, MinSize: floor }, options);
    await this.api.terminateInstanceInAutoScalingGroup(
      { InstanceId: id, ShouldDecrementDesiredCapacity: true },
      options,
    );
  }

  /** Undefined when the group is gone. */
  async describe(): Promise<(Capacity & { readonly minimum: number }) | undefined> {
    const { abortSignal } = this;
    const reply = await this.api.describeAutoScalingGroups({ AutoScalingGroupNames: [this.name] }, { abortSignal });
    // A group of the same name in another account must never be rolled.
    const group = reply.AutoScalingGroups?.find(({ AutoScalingGroupARN: arn = "" }) =>
      [arn, arn.replace(/(?<=:autoScalingGroup:)[^:]+/, "*")].includes(this.arn),
    );
    if (!group) return undefined;
    const instances = (group.Instances ?? [])
      .filter(({ LifecycleState = "" }) => !/^(Terminat|Detach)/.test(LifecycleState))
      .map(({ InstanceId: id = "", LaunchTemplate: used, AvailabilityZone: zone }) => ({
        id,
        zone,
        template: used ? `${used.LaunchTemplateId}:${used.Version}` : "none",
      }));
    return { desired: group.DesiredCapacity ?? 0, minimum: group.MinSize ?? 0, instances };
  }

  /** Returns once every instance runs `template`, which the group must launch already. */
  async roll(template: string, warmupSeconds: number): Promise<void> {
    // A group runs one refresh at a time, and an interrupted apply leaves its own running.
    await this.awaitEnd(undefined);
    if ((await this.countOutdated(template)) === 0) return;
    const Preferences = { ...HEALTHY_PERCENTAGES, SkipMatching: true, InstanceWarmup: warmupSeconds };
    const request = { AutoScalingGroupName: this.name, Preferences };
    const { InstanceRefreshId: id } = await this.api.startInstanceRefresh(request, { abortSignal: this.abortSignal });
    const { Status, StatusReason = "AWS gave no reason." } = (await this.awaitEnd(id)) ?? {};
    if (Status !== "Successful")
      throw new Error(`The instance refresh of ${this.name} ended as ${Status}: ${StatusReason}`);
    const left = await this.countOutdated(template);
    if (left > 0)
      throw new Error(`The instance refresh of ${this.name} ended, but ${left} of its instances were not replaced.`);
  }

  private async countOutdated(template: string): Promise<number> {
    return (await this.capacity()).instances.filter((each) => each.template !== template).length;
  }

  /** With no id it waits for the newest refresh, if there is one. AWS itself fails one that is stuck for an hour. */
  private async awaitEnd(id: string | undefined): Promise<InstanceRefresh | undefined> {
    const { abortSignal } = this;
    const request = { AutoScalingGroupName: this.name, InstanceRefreshIds: id ? [id] : undefined, MaxRecords: 1 };
    for (let delay = FIRST_POLL_MS; ; delay = Math.min(delay * 2, SLOWEST_POLL_MS)) {
      const [refresh] = (await this.api.describeInstanceRefreshes(request, { abortSignal })).InstanceRefreshes ?? [];
      if (refresh ? ENDED.includes(refresh.Status ?? "") : !id) return refresh;
      await sleep(delay, undefined, { signal: abortSignal });
    }
  }
}
