import { parsePath, valueAt } from "../../values/path.ts";
import { type ObjectValue, own, unwrap } from "../../values/value.ts";

/** A create whose outcome is not known. */
export interface AttemptedCreate {
  readonly type: string;
  readonly provider: { readonly source: string };
  readonly config?: ObjectValue;
  readonly planned?: ObjectValue;
}

/** Their resources exist only in state, or are files that a second create overwrites. */
const REPEATABLE_PROVIDERS = ["random", "tls", "time", "null", "local"].map((name) => `hashicorp/${name}`);

/** The clusters' own. Each create starts from what it finds, so a second one takes up where the first stopped. */
const RESUMING_PROVIDERS = ["kubeadm", "instance-refresh", "namespace"].map((name) => `stillpoint/${name}`);

/** Their create sets something on another object, so doing it twice is the same as doing it once. */
const REPEATABLE_TYPES = [
  "aws_acm_certificate_validation",
  "aws_iam_role_policy_attachment",
  "aws_s3_bucket_ownership_controls",
  "aws_s3_bucket_policy",
  "aws_s3_bucket_public_access_block",
  "aws_s3_bucket_server_side_encryption_configuration",
  "aws_s3_bucket_versioning",
  "aws_s3_bucket_website_configuration",
  "postgresql_default_privileges",
  "postgresql_grant",
  "postgresql_grant_role",
];

const MANIFEST = "apiVersion={manifest.apiVersion},kind={manifest.kind}";

/**
 * Import ids that are made of arguments, for types whose service allows one object of a name. The first form whose
 * parts were all given is used.
 */
const IMPORT_IDS: Readonly<Record<string, readonly string[]>> = {
  aws_autoscaling_group: ["{name}"],
  aws_cloudwatch_log_group: ["{name}"],
  aws_db_subnet_group: ["{name}"],
  aws_dynamodb_table: ["{name}"],
  aws_ecr_repository: ["{name}"],
  aws_eks_cluster: ["{name}"],
  aws_eks_node_group: ["{cluster_name}:{node_group_name}"],
  aws_elb: ["{name}"],
  aws_iam_group: ["{name}"],
  aws_iam_instance_profile: ["{name}"],
  aws_iam_role: ["{name}"],
  aws_iam_role_policy: ["{role}:{name}"],
  aws_iam_role_policy_attachment: ["{role}/{policy_arn}"],
  aws_iam_user: ["{name}"],
  aws_key_pair: ["{key_name}"],
  aws_lambda_function: ["{function_name}"],
  aws_s3_bucket: ["{bucket}"],
  aws_ssm_parameter: ["{name}"],
  google_container_cluster: ["{project}/{location}/{name}", "{location}/{name}"],
  kubernetes_manifest: [
    `${MANIFEST},namespace={manifest.metadata.namespace},name={manifest.metadata.name}`,
    `${MANIFEST},name={manifest.metadata.name}`,
  ],
  postgresql_database: ["{name}"],
  postgresql_extension: ["{database}.{name}"],
  postgresql_role: ["{name}"],
  postgresql_schema: ["{database}.{name}"],
};

const KUBERNETES_IDS = ["{metadata[0].namespace}/{metadata[0].name}", "{metadata[0].name}"];

/**
 * These have metadata, but are no object of that name: they patch another's, or are a request. Importing a signing
 * request even succeeds for any name, with no certificate.
 */
const NO_KUBERNETES_ID =
  /^kubernetes_(annotations|labels|env|node_taint|\w+_data|(token|certificate_signing)_request(_v1)?)$/;

export function isRepeatable({ type, provider }: AttemptedCreate): boolean {
  const isOwnFile = provider.source === "stillpoint/builtin" && type === "file";
  return (
    isOwnFile ||
    [...REPEATABLE_PROVIDERS, ...RESUMING_PROVIDERS].includes(provider.source) ||
    REPEATABLE_TYPES.includes(type)
  );
}

export function importIdOf({ type, planned = {}, config = {} }: AttemptedCreate): string | undefined {
  if (NO_KUBERNETES_ID.test(type)) return undefined;
  const forms = own(IMPORT_IDS, type) ?? (type.startsWith("kubernetes_") ? KUBERNETES_IDS : []);
  const id = forms.map((form) => fill(form, planned)).find((filled) => filled !== undefined);
  // Since version 6, an AWS resource may be in another region than its provider.
  return id && type.startsWith("aws_") && typeof config.region === "string" ? `${id}@${config.region}` : id;
}

function fill(form: string, planned: ObjectValue): string | undefined {
  let complete = true;
  const id = form.replace(/\{([^}]+)\}/g, (_whole, path: string) => {
    const part = unwrap(valueAt(planned, parsePath(path) ?? []));
    if (typeof part === "string" && part !== "") return part;
    complete = false;
    return "";
  });
  return complete ? id : undefined;
}
