// One object can be declared in more than one way: through two resource types, or under two spellings of its name.
import { valueAt } from "../../values/path.ts";
import { isKnown, type ObjectValue, own, unwrap, type Value } from "../../values/value.ts";
import { withManifest } from "./names.ts";

/** Types that are another name for one kind of object. Vault's write to whatever path they are given. */
const OTHER_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^aws_alb(?=_|$)/, "aws_lb"],
  [/^aws_s3_bucket_object$/, "aws_s3_object"],
  [/^local_sensitive_file$/, "local_file"],
  [/^vault_(kv_secret|kv_secret_v2|generic_endpoint)$/, "vault_generic_secret"],
  [/^vault_\w+_(secrets_mount|secret_backend)$/, "vault_mount"],
  [/^vault_\w+_auth_backend$/, "vault_auth_backend"],
];

/**
 * The argument that Vault stores in lower case, while its provider keeps the spelling that it was given.
 * LDAP's groups and users are left out, since a mount with `case_sensitive_names` keeps theirs apart.
 */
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
  vault_okta_auth_backend_group: "group_name",
};

const MANIFEST = "kubernetes_manifest";

/** Any other API group is a custom resource's, whose kind may be called like one of Kubernetes's own. */
const BUILT_IN_GROUP = /^[^.]*$|\.k8s\.io$/;

/** An object's attributes or arguments, with its type. */
interface Typed {
  readonly type: string;
  readonly attributes: ObjectValue;
}

/** Whether resources of two types can write the same object. A manifest can be of any kind. */
export function mayShareObjects(one: string, other: string): boolean {
  const kinds = [one, other].map(kindOfObject);
  return kinds[0] === kinds[1] || (kinds.includes(MANIFEST) && kinds.every((kind) => kind.startsWith("kubernetes_")));
}

function kindOfObject(type: string): string {
  const kubernetes = /^kubernetes_(\w+?)(_v\d+((alpha|beta)\d+)?)?$/.exec(type)?.[1];
  if (kubernetes) return `kubernetes_${kubernetes.replaceAll("_", "")}`;
  return OTHER_TYPES.reduce((name, [other, usual]) => name.replace(other, usual), type);
}

/** With the type, the id and the name that every way of declaring the object has in common. */
export function inUsualForm(type: string, attributes: ObjectValue): Typed {
  const kind = kindOfObject(type);
  if (kind === MANIFEST) return asTypedObject(attributes) ?? { type: kind, attributes };
  // A type with a field manager writes only some fields of an object.
  if (kind.startsWith("kubernetes_") && !Object.hasOwn(attributes, "field_manager"))
    return { type: kind, attributes: namedBy(valueAt(attributes, ["metadata", 0])) ?? attributes };
  if (kind === "aws_s3_object") return { type: kind, attributes: withBucketInId(attributes) };
  return { type: kind, attributes: kind.startsWith("vault_") ? asVaultHasIt(type, kind, attributes) : attributes };
}

function asTypedObject(attributes: ObjectValue): Typed | undefined {
  const { manifest = null } = withManifest(attributes);
  const [apiVersion, kind] = [textAt(manifest, "apiVersion"), textAt(manifest, "kind")];
  const named = namedBy(valueAt(manifest, ["metadata"]));
  if (!named || !apiVersion || !kind) return undefined;
  const group = apiVersion.replace(/\/?[^/]*$/, "");
  const qualifier = BUILT_IN_GROUP.test(group) ? "" : `.${group}`;
  return { type: `kubernetes_${kind.toLowerCase()}${qualifier}`, attributes: named };
}

function namedBy(metadata: Value): ObjectValue | undefined {
  const [name, namespace] = [textAt(metadata, "name"), textAt(metadata, "namespace") || "default"];
  if (!name || !isKnown(valueAt(metadata, ["namespace"]))) return undefined;
  return { id: `${namespace}/${name}`, metadata: [{ name, namespace }] };
}

function textAt(object: Value, key: string): string | undefined {
  const value = unwrap(valueAt(object, [key]));
  return typeof value === "string" ? value : undefined;
}

/** The older type's id is the key alone, as was the newer one's before version 6. The provider drops a leading slash. */
function withBucketInId(object: ObjectValue): ObjectValue {
  const { bucket, key } = object;
  if (typeof bucket !== "string" || typeof key !== "string") return object;
  const stored = key.replace(/^\/+/, "");
  return { ...object, id: `${bucket}/${stored}`, key: stored };
}

function asVaultHasIt(type: string, kind: string, object: ObjectValue): ObjectValue {
  const folded = own(FOLDED_NAMES, type);
  if (folded !== undefined) return inNamespace(withFoldedName(object, folded));
  const path = ["vault_generic_secret", "vault_mount", "vault_auth_backend"].includes(kind) && vaultPathOf(object);
  return inNamespace(path ? { id: path, path, namespace: object.namespace ?? null } : object);
}

/** A versioned secret is named without the `data/` of its API, as the other types name it. */
function vaultPathOf({ mount, name, path, backend }: ObjectValue): string | undefined {
  const parts = mount && name ? [mount, name] : [path ?? backend];
  if (!parts.every((part) => typeof part === "string")) return undefined;
  return parts.map((part) => part.replace(/^\/+|\/+$/g, "")).join("/");
}

/** The id ends in the name. The mount's path before that keeps its case. */
function withFoldedName(object: ObjectValue, argument: string): ObjectValue {
  const { id = null, [argument]: given, backend, path = null } = object;
  if (typeof given !== "string") return object;
  const name = given.toLowerCase();
  const foldedId = typeof id === "string" ? id.replace(/[^/]*$/, (last) => last.toLowerCase()) : id;
  return { ...object, [argument]: name, name, path: backend ?? path, id: foldedId };
}

/** Vault's ids do not say which of its namespaces they are in. */
function inNamespace(object: ObjectValue): ObjectValue {
  const { id, namespace } = object;
  return namespace && typeof namespace === "string" && typeof id === "string"
    ? { ...object, id: `${namespace}/${id}` }
    : object;
}
