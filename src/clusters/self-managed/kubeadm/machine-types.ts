import { derive } from "../../../index.ts";
import type { AwsContext, AwsResource } from "../../aws/context.ts";
import type { Text } from "../../declare.ts";
import { type Fault, type FieldPath, faultIf, refuseFaults } from "../../faults.ts";
import { isControlPlane } from "../layout.ts";
import type { InstanceGroup } from "../options.ts";

/** kubeadm wants 1700 MiB of what the kernel leaves, which no smaller type has. */
const CONTROL_PLANE_MEBIBYTES = 2048;

interface Found {
  readonly type: string;
  readonly architecture: string;
  readonly armTypes: readonly string[] | null;
  readonly memory: number | null;
}

/**
 * A roll ends a machine before it starts the next, so a type that could not come up must fail the plan. This gives
 * `type`, the group's `machineType`, back as a reference that does so.
 */
export function bootableType(
  { aws }: AwsContext,
  group: InstanceGroup,
  type: Text,
  { architecture }: AwsResource,
  path: FieldPath,
): Text {
  const types = [...new Set([group.machineType, ...(group.mixedInstancesPolicy?.instances ?? [])])];
  const filter = [
    { name: "instance-type", values: types },
    { name: "processor-info.supported-architecture", values: ["arm64"] },
  ];
  const armTypes = aws.data("aws_ec2_instance_types", "arm", { filter }).instance_types;
  const memory = isControlPlane(group)
    ? aws.data("aws_ec2_instance_type", "main", { instance_type: type }).memory_size
    : null;
  const check = (found: Found) => {
    refuseFaults([...checkArchitecture(types, found, path), ...checkMemory(found, path)]);
    return found.type;
  };
  // An export writes only the type.
  return derive(
    { type: type as string, architecture, armTypes, memory },
    Object.assign(check, { terraformExpression: "type" }),
  );
}

function checkArchitecture(types: readonly string[], { architecture, armTypes }: Found, path: FieldPath): Fault[] {
  // A simulation has an architecture only if it is given one.
  if (!["arm64", "x86_64", "i386"].includes(architecture)) return [];
  const isArm = architecture === "arm64";
  const misfits = types.filter((type) => (armTypes ?? []).includes(type) !== isArm);
  const message = `is for ${architecture}, and would not boot on ${misfits.join(" or ")}, whose processor is ${isArm ? "x86" : "Arm"}.`;
  return faultIf(misfits.length > 0, [...path, "image"], message);
}

function checkMemory({ type, memory }: Found, path: FieldPath): Fault[] {
  return faultIf(
    typeof memory === "number" && memory < CONTROL_PLANE_MEBIBYTES,
    [...path, "machineType"],
    `(${type}) has ${memory} MiB of memory, and kubeadm needs ${CONTROL_PLANE_MEBIBYTES} for a control plane.`,
  );
}
