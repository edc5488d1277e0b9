import type { ObjectValue } from "../../values/value.ts";

interface Described {
  readonly type: string;
  readonly attributes: ObjectValue;
}

/** Software that a deletion leaves running. */
export interface LeftRunning {
  /** The argument that names what it goes on using. */
  readonly argument: string;
  uses(other: Described): boolean;
  runsIn(other: Described): boolean;
}

/** With `preserve`, EKS stops managing an add-on and leaves its pods, whose service account still names the role. */
export function leftRunningBy({ type, attributes }: Described): LeftRunning | undefined {
  const { preserve, service_account_role_arn: role, cluster_name: cluster } = attributes;
  if (type !== "aws_eks_addon" || preserve !== true || !role) return undefined;
  return {
    argument: "service_account_role_arn",
    uses: (other) => other.type === "aws_iam_role" && other.attributes.arn === role,
    runsIn: (other) => other.type === "aws_eks_cluster" && other.attributes.name === cluster,
  };
}
