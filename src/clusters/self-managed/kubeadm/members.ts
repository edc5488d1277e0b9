import { type AwsContext, type AwsResource, inside } from "../../aws/context.ts";
import { idsOfSubnets, type Network } from "../../aws/network.ts";
import { keyed, type Text } from "../../declare.ts";
import { hasPublicAddress, isControlPlane, subnetsOfGroup } from "../layout.ts";
import type { SelfManagedOptions } from "../options.ts";

/** What outlives the machines of a control plane group, and makes each of them the same member of etcd. */
export interface Member {
  readonly name: string;
  readonly zone?: string;
  /** Its network interface and its volume. */
  readonly lasting: readonly AwsResource[];
  readonly interfaceId: Text;
  readonly address: Text;
  readonly publicAddress?: Text;
  readonly volumeId: Text;
  readonly volumeArn: Text;
  /** In GiB. */
  readonly volumeSize: number;
}

/** By name, so that reordering the groups rolls nothing. */
export function declareMembers(
  parent: AwsContext,
  options: SelfManagedOptions,
  network: Network,
  securityGroupId: Text,
): Member[] {
  const groups = options.instanceGroups.filter(isControlPlane).toSorted((a, b) => (a.name < b.name ? -1 : 1));
  return groups.map((group) => {
    const { name, additionalSecurityGroups = [], etcdVolume } = group;
    const { aws, clusterName } = inside(parent, keyed("etcd-member", name));
    const tags = { Name: `${name}.${clusterName}`, ...parent.tags };
    const subnets = subnetsOfGroup(options, group);
    const card = aws.resource("aws_network_interface", "main", {
      subnet_id: idsOfSubnets(network, subnets)[0],
      security_groups: [securityGroupId, ...additionalSecurityGroups],
      tags,
    });
    const { id: interfaceId, private_ip: address } = card;
    // EC2 gives no public address of its own to a machine whose interface exists already.
    const elastic = { domain: "vpc", network_interface: interfaceId, tags };
    const publicAddress = hasPublicAddress(options, group)
      ? aws.resource("aws_eip", "main", elastic, { dependsOn: [network.ready] }).public_ip
      : undefined;
    const zone = subnets[0]?.zone;
    const volumeSize = etcdVolume?.size ?? 20;
    const volume = aws.resource("aws_ebs_volume", "main", {
      availability_zone: zone,
      size: volumeSize,
      type: etcdVolume?.type ?? "gp3",
      iops: etcdVolume?.iops,
      throughput: etcdVolume?.throughput,
      encrypted: true,
      tags,
    });
    const lasting = [card, volume];
    return {
      name,
      zone,
      lasting,
      interfaceId,
      address,
      publicAddress,
      volumeId: volume.id,
      volumeArn: volume.arn,
      volumeSize,
    };
  });
}
