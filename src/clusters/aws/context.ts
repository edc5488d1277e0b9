import type { Ref, Resource, Scope, ScopeOptions } from "../../index.ts";
import type { AnyProvider, ProviderOf, Tags } from "../declare.ts";

type TextAttribute =
  | "id"
  | "account_id"
  | "architecture"
  | "arn"
  | "description"
  | "insecure_value"
  | "name"
  | "cidr_block"
  | "dns_name"
  | "endpoint"
  | "key_name"
  | "key_pair_id"
  | "partition"
  | "private_ip"
  | "public_ip"
  | "region"
  | "role_name"
  | "root_device_name"
  | "token"
  | "url"
  | "version"
  | "version_id"
  | "vpc_id"
  | "zone_id";

export interface Attributes extends Record<TextAttribute, string> {
  readonly latest_version: number;
  readonly memory_size: number;
  readonly default_version: number;
  readonly instance_types: readonly string[];
  readonly locations: readonly string[];
  readonly kubernetes_network_config: readonly { readonly service_ipv4_cidr: string }[];
  readonly names: readonly string[];
  readonly ids: readonly string[];
  readonly private_zone: boolean;
  readonly certificate_authority: readonly { readonly data: string }[];
  readonly identity: readonly { readonly oidc: readonly { readonly issuer: string }[] }[];
  readonly vpc_config: readonly { readonly cluster_security_group_id: string }[];
}

export type AwsResource = Resource<Attributes>;

/** Where one part of a cluster on AWS is declared, and what all its parts share. */
export interface AwsContext {
  readonly scope: Scope;
  readonly aws: ProviderOf<Attributes>;
  readonly clusterName: string;
  readonly tags: Tags;
  readonly region: Ref<string>;
  readonly partition: Ref<string>;
}

export function awsContext(scope: Scope, provider: AnyProvider, clusterName: string, tags: Tags = {}): AwsContext {
  const aws = scope.use(provider as AwsContext["aws"]);
  const { region } = aws.data("aws_region", "current");
  const { partition } = aws.data("aws_partition", "current");
  return { scope, aws, clusterName, tags, region, partition };
}

/** The same cluster, in a nested scope. */
export function inside(context: AwsContext, name: string, options?: ScopeOptions): AwsContext {
  const scope = context.scope.scope(name, options);
  return { ...context, scope, aws: scope.use(context.aws) };
}
