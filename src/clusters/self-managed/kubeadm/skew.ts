import type { NodeState } from "./nodes.ts";

type Reports = ReadonlyMap<string, Pick<NodeState, "isControlPlane" | "version">>;

/** How many minor versions a kubelet may be behind an API server. */
const KUBELET_LAG = 3;

/** Why the control plane may not be given 1.`target`, by Kubernetes's version skew policy. */
export function controlPlaneSkew(target: number, reports: Reports): string | undefined {
  const nodes = versionsIn(reports);
  const members = nodes.filter(({ isControlPlane }) => isControlPlane);
  const ahead = members.find(({ minor }) => minor > target);
  if (ahead) return `${ahead.runs}, and a control plane cannot go back a minor version.`;
  const behind = members.find(({ minor }) => minor < target - 1);
  if (behind)
    return `${behind.runs}, and Kubernetes is upgraded one minor version at a time, so kubernetesVersion must be 1.${behind.minor} or 1.${behind.minor + 1}.`;
  const old = nodes.find(({ minor }) => minor < target - KUBELET_LAG);
  return old && `${old.runs}, and a node may be at most ${KUBELET_LAG} minor versions behind the control plane.`;
}

/** Why a node may not be given 1.`target`. What it ran before does not matter, as it keeps nothing. */
export function nodeSkew(target: number, reports: Reports): string | undefined {
  const member = versionsIn(reports).find(
    ({ isControlPlane, minor }) => isControlPlane && (target > minor || target < minor - KUBELET_LAG),
  );
  return (
    member &&
    `${member.runs}, and a node may be neither ahead of the control plane nor more than ${KUBELET_LAG} minor versions behind it.`
  );
}

/** Why the spec may not go from 1.`from` to 1.`to`. With rolling off, the machines may never have run `from`. */
export function editSkew(from: number, to: number, reports: Reports): string | undefined {
  const nodes = versionsIn(reports);
  if (!nodes.some(({ isControlPlane }) => isControlPlane)) return "no control plane node reports its version.";
  const left = to > from ? nodes.find(({ minor }) => minor < from) : undefined;
  if (left) return `the upgrade to 1.${from} has not ended: ${left.runs}. Have every machine replaced first.`;
  return controlPlaneSkew(to, reports);
}

function versionsIn(reports: Reports) {
  return [...reports].flatMap(([name, { isControlPlane, version = "" }]) => {
    const minor = /^v1\.(\d+)\./.exec(version)?.[1];
    return minor ? [{ isControlPlane, minor: Number(minor), runs: `${name} runs ${version}` }] : [];
  });
}
