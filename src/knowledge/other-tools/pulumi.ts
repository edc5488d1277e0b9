import { own } from "../../values/value.ts";

/** The Terraform provider that each Pulumi package is built on. */
const SOURCES: Readonly<Record<string, string>> = {
  ...Object.fromEntries(
    [
      "archive",
      "aws",
      "azuread",
      "cloudinit",
      "consul",
      "local",
      "nomad",
      "null",
      "random",
      "time",
      "tls",
      "vault",
    ].map((name) => [name, `hashicorp/${name}`]),
  ),
  alicloud: "aliyun/alicloud",
  auth0: "auth0/auth0",
  azure: "hashicorp/azurerm",
  azuredevops: "microsoft/azuredevops",
  cloudflare: "cloudflare/cloudflare",
  databricks: "databricks/databricks",
  datadog: "datadog/datadog",
  digitalocean: "digitalocean/digitalocean",
  docker: "kreuzwerker/docker",
  fastly: "fastly/fastly",
  gcp: "hashicorp/google-beta",
  github: "integrations/github",
  gitlab: "gitlabhq/gitlab",
  hcloud: "hetznercloud/hcloud",
  keycloak: "keycloak/keycloak",
  kubernetes: "hashicorp/kubernetes",
  linode: "linode/linode",
  mongodbatlas: "mongodb/mongodbatlas",
  newrelic: "newrelic/newrelic",
  oci: "oracle/oci",
  okta: "okta/okta",
  openstack: "terraform-provider-openstack/openstack",
  pagerduty: "pagerduty/pagerduty",
  postgresql: "cyrilgdn/postgresql",
  snowflake: "snowflakedb/snowflake",
  vsphere: "vmware/vsphere",
};

export const bridgedSource = (name: string) => own(SOURCES, name);

/** By the start of a Terraform type: the fields that Pulumi calls something else. */
const RENAMED: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  aws_api_gateway_: { restApi: "rest_api_id" },
  aws_api_gateway_base_path_mapping: { restApi: "api_id" },
  aws_cloudwatch_log_subscription_filter: { logGroup: "log_group_name" },
  aws_cloudwatch_metric_alarm: { name: "alarm_name" },
  aws_elastic_beanstalk_environment: { version: "version_label" },
  aws_lambda_function: { name: "function_name", code: "filename" },
  aws_lambda_layer_version: { code: "filename" },
  aws_lambda_permission: { function: "function_name" },
  aws_s3_bucket_website_configuration: { routingRuleDetails: "routing_rule", routingRules: "routing_rules" },
  aws_sns_topic_subscription: { topic: "topic_arn" },
  google_: { pulumiLabels: "terraform_labels" },
  google_bigquery_dataset_access: { authorizedDataset: "dataset" },
};

export function renamedProperties(type: string): Record<string, string> {
  const found = Object.entries(RENAMED).filter(([start]) => type.startsWith(start));
  return Object.fromEntries(found.flatMap(([, names]) => Object.entries(names)));
}

/** One release of Pulumi's random provider lost this type's schema version. Version 1 reads all that it wrote. */
export const oldestSchemaVersion = (type: string) => (type === "random_string" ? 1 : 0);

/** Since version 6, each AWS resource has a region. Older states leave it to their provider. */
export const hasOwnRegion = (type: string) => type.startsWith("aws_");

/** Version 6 of Pulumi's AWS provider marks this sum of all tags as secret, whatever is in it. */
export const ALL_TAGS = { own: "tags", all: "tags_all" } as const;

/** Pulumi marks what JSON cannot say with one of these, under the key `SIGNATURE_KEY`. */
export const SIGNATURES = {
  secret: "1b47061264138c4ac30d75fd1eb44270",
  asset: "c44067f5952c0a294b673a41bacd8c17",
  archive: "0def7320c3a5731c473e5ecbe6d01bc7",
  resource: "5cf8f73096256a8f31e491e813e4eb8e",
} as const;
export const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";

/** The text that stands for a value which is not known yet. */
export const NOT_KNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
