import type { ObjectValue, Value } from "../../values/value.ts";
import { cloudName, withPlainName } from "./names.ts";

/** Ids that providers give to every object of a type. */
const CONSTANT_ID = /^(|-|none|id|static|consul)$/;

/** Attributes that name one object in the whole world, whichever provider configuration reads it. */
export const GLOBAL_NAMES = ["arn", "self_link"];

/** Attributes that name the parent within which an id is unique. */
export const PARENT = /_(id|arn|name)$|^(region|project|namespace|database)$/;

/** Attributes that say whose part of a shared object a resource manages. */
export const PART_OWNERS = ["field_manager"];

/** Attributes that tell apart the things that a server issues, though their provider may give them all one id. */
export const SERIALS = ["serial_number", "accessor"];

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

const STATE_ONLY = /^(hashicorp|opentofu)\/(random|tls|null|time)$|^terraform\.io\/builtin\/terraform$/;

/** Whether a provider's objects exist nowhere but in state, so that equal ids are chance. */
export function hasNoServer(source: string): boolean {
  return STATE_ONLY.test(source);
}
