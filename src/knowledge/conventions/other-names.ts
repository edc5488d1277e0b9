// One object can be declared in more than one way: through two resource types, or under two spellings of its name.
import { type ObjectValue, own } from "../../values/value.ts";

/** Types that are another name for one kind of object. Vault's write to whatever path they are given. */
const OTHER_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^(kubernetes_\w+)_v\d+((alpha|beta)\d+)?$/, "$1"],
  [/^aws_alb(?=_|$)/, "aws_lb"],
  [/^aws_s3_bucket_object$/, "aws_s3_object"],
  [/^vault_(kv_secret|kv_secret_v2|generic_endpoint)$/, "vault_generic_secret"],
];

/** The argument that Vault stores in lower case, while its provider keeps the spelling that it was given. */
const FOLDED_NAMES: Readonly<Record<string, string>> = {
  vault_policy: "name",
  vault_approle_auth_backend_role: "role_name",
  vault_aws_auth_backend_role: "role",
  vault_azure_auth_backend_role: "role",
  vault_cert_auth_backend_role: "name",
  vault_gcp_auth_backend_role: "role",
  vault_github_team: "team",
  vault_github_user: "user",
  vault_jwt_auth_backend_role: "role_name",
  vault_kubernetes_auth_backend_role: "role_name",
  // Unless the mount has `case_sensitive_names`, which these records do not show.
  vault_ldap_auth_backend_group: "groupname",
  vault_ldap_auth_backend_user: "username",
  vault_okta_auth_backend_group: "group_name",
};

/** Equal for two types whose resources can write the same object. */
export function kindOfObject(type: string): string {
  return OTHER_TYPES.reduce((name, [other, usual]) => name.replace(other, usual), type);
}

/** An object's attributes or arguments, with the id and the name that every way of declaring it has in common. */
export function withUsualName(type: string, object: ObjectValue): ObjectValue {
  if (type === "aws_s3_object" || type === "aws_s3_bucket_object") return withBucketInId(object);
  if (type === "vault_kv_secret_v2") return withSecretPath(object);
  const folded = own(FOLDED_NAMES, type);
  return folded === undefined ? object : withFoldedName(object, folded);
}

/** The older type's id is the key alone, as was the newer one's before version 6 of the provider. */
function withBucketInId(object: ObjectValue): ObjectValue {
  const { bucket, key } = object;
  return typeof bucket === "string" && typeof key === "string" ? { ...object, id: `${bucket}/${key}` } : object;
}

/** The other types name a secret without the `data/` of the versioned API. */
function withSecretPath(object: ObjectValue): ObjectValue {
  const { mount, name } = object;
  if (typeof mount !== "string" || typeof name !== "string") return object;
  const path = `${mount}/${name}`;
  return { ...object, id: path, path, name: null };
}

/** The id ends in the name. The mount's path before that keeps its case. */
function withFoldedName(object: ObjectValue, argument: string): ObjectValue {
  const { id = null, [argument]: given, backend, path = null } = object;
  if (typeof given !== "string") return object;
  const name = given.toLowerCase();
  const foldedId = typeof id === "string" ? id.replace(/[^/]*$/, (last) => last.toLowerCase()) : id;
  return { ...object, [argument]: name, name, path: backend ?? path, id: foldedId };
}
