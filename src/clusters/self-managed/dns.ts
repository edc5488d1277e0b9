import type { AwsContext } from "../aws/context.ts";
import { keyed, type Text } from "../declare.ts";
import { InvalidOptions } from "../faults.ts";
import { apiNameOf, hasLoadBalancer, zoneHolds, zoneNameOf } from "./layout.ts";
import type { SelfManagedOptions } from "./options.ts";

interface Zone {
  readonly zone_id: string;
  readonly name: string;
  readonly private_zone: boolean;
}

/** Points the API's name at `target`, which is an alias or addresses. */
export function declareRecord(context: AwsContext, options: SelfManagedOptions, vpcId: Text, target: object) {
  const name = apiNameOf(options);
  const zone_id = findZone(context, options, vpcId);
  return context.aws.resource("aws_route53_record", "api", { zone_id, name, type: "A", ...target });
}

function findZone({ scope, aws }: AwsContext, options: SelfManagedOptions, vpcId: Text): Text {
  const { dnsZone, dnsZoneType, networkID } = options;
  const name = zoneNameOf(options);
  const lookUp = (query: object, isPrivate: boolean) => {
    const { zone_id } = aws.data("aws_route53_zone", "api", query);
    // A private zone answers only in its own VPCs, and a new VPC is not one yet.
    if (isPrivate && !networkID) aws.resource("aws_route53_zone_association", "api", { zone_id, vpc_id: vpcId });
    return zone_id;
  };
  const isPrivate = dnsZoneType === "Private";
  if (dnsZone !== undefined && name === undefined) return lookUp({ zone_id: dnsZone }, isPrivate);
  const facesOutside = hasLoadBalancer(options) && options.api?.loadBalancer?.type !== "Internal";
  if (name && (dnsZoneType || facesOutside)) return lookUp({ name, private_zone: isPrivate || undefined }, isPrivate);
  // The provider finds a zone only by its whole name and its kind, so each is read.
  return scope.later(aws.data("aws_route53_zones", "all").ids, async (ids) => {
    // A simulation has a list here only if it is given one.
    if (!Array.isArray(ids)) return lookUp({ name }, isPrivate);
    const zones = ids.map((zone_id) => aws.data("aws_route53_zone", keyed("candidate", zone_id), { zone_id }));
    const { zone_id, private_zone } = chooseZone(options, await Promise.all(zones));
    return lookUp({ zone_id }, private_zone);
  });
}

/** The one with the longest name that fits, and a public one before a private one. */
function chooseZone(options: SelfManagedOptions, zones: readonly Zone[]): Zone {
  const { dnsZoneType } = options;
  const [name, host] = [zoneNameOf(options)?.replace(/\.$/, ""), apiNameOf(options)];
  const rank = (zone: Zone) => zone.name.length * 2 + Number(!zone.private_zone);
  const fitting = zones
    .filter((zone) => (name ? zone.name === name : zoneHolds(zone.name, host)))
    .filter((zone) => !dnsZoneType || zone.private_zone === (dnsZoneType === "Private"));
  const best = fitting.filter((zone) => fitting.every((other) => rank(other) <= rank(zone)));
  if (best[0] && best.length === 1) return best[0];
  const kind = dnsZoneType ? `${dnsZoneType.toLowerCase()} hosted zone` : "hosted zone";
  const message = best[0]
    ? `must be one of the ids ${best.map(({ zone_id }) => zone_id).join(", ")}, which are all named ${best[0].name}.`
    : `was not found: the account has no ${kind} ${name ? `named ${name}` : `that holds ${host}`}.`;
  throw new InvalidOptions([{ path: ["dnsZone"], message }]);
}
