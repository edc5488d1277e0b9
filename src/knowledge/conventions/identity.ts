import type { ObjectValue, Value } from "../../values/value.ts";
import { cloudName, withPlainName } from "./names.ts";

/** Ids that providers give to every object of a type. */
const CONSTANT_ID = /^(|-|none|id|static|consul)$/;

/** Attributes that name one object in the whole world, whichever provider configuration reads it. */
export const GLOBAL_NAMES = ["arn", "self_link"];

/** Attributes that name the parent within which an id is unique. */
export const PARENT = /_(id|arn|name)$|^(region|project|namespace)$/;

/** Attributes that say whose part of a shared object a resource manages. */
export const PART_OWNERS = ["field_manager"];

/** Attributes that differ each time a provider works them out, as it does when it upgrades an old state. */
export const SALTED = ["bcrypt_hash"];

/** The id, unless it says nothing of which object this is. */
export function tellingId(source: string, attributes: ObjectValue): string | undefined {
  // A local file's id is a hash of its content, so only its name says which file it is.
  const id: Value | undefined = source === "hashicorp/local" ? withPlainName(attributes).filename : attributes.id;
  return typeof id === "string" && !CONSTANT_ID.test(id) ? id : undefined;
}

/** A manifest has no id, and its kind, namespace and name say which object it is. */
export function isNamedWithoutId(attributes: ObjectValue): boolean {
  return Object.hasOwn(attributes, "manifest") && cloudName(attributes) !== undefined;
}

/** Types that are another name for one kind of object. Vault's write to whatever path they are given. */
const OTHER_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^(kubernetes_\w+)_v\d\w*$/, "$1"],
  [/^aws_alb(?=_|$)/, "aws_lb"],
  [/^aws_s3_bucket_object$/, "aws_s3_object"],
  [/^vault_(kv_secret|generic_endpoint)$/, "vault_generic_secret"],
];

/** Equal for two types whose resources can write the same object. */
export function kindOfObject(type: string): string {
  return OTHER_NAMES.reduce((name, [other, usual]) => name.replace(other, usual), type);
}

/** Vault stores a policy under its name in lower case, while its provider keeps the spelling that it was given. */
export function withStoredName(type: string, attributes: ObjectValue): ObjectValue {
  const { name } = attributes;
  if (type !== "vault_policy" || typeof name !== "string") return attributes;
  return { ...attributes, id: name.toLowerCase(), name: name.toLowerCase() };
}
