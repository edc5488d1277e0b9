import { remembered } from "./remembered.ts";
import { Decimal, Dynamic, isList, isObject, mapRecord, own, type Value } from "./value.ts";

/** A type, spelled as the plugin protocol spells it in JSON. */
export type Type =
  | "string"
  | "number"
  | "bool"
  | "dynamic"
  | readonly ["list" | "set" | "map", Type]
  | readonly ["object", Readonly<Record<string, Type>>, optionalNames?: readonly string[]]
  | readonly ["tuple", readonly Type[]];

export type Nesting = "single" | "group" | "list" | "set" | "map";

/** An attribute or a nested block. Absent flags are false. */
export interface Field {
  /** The whole field's type. For a nested field it equals `nestedType(nested)`. */
  readonly type: Type;
  readonly nested?: Nested;
  readonly required?: boolean;
  readonly optional?: boolean;
  readonly computed?: boolean;
  readonly sensitive?: boolean;
  readonly writeOnly?: boolean;
  readonly deprecated?: boolean;
  readonly description?: string;
}

export interface Nested {
  /** An absent block is an empty collection, while an absent attribute is null. */
  readonly kind: "block" | "attribute";
  readonly nesting: Nesting;
  readonly block: Block;
  readonly minItems?: number;
  /** Absent or 0 means no limit. */
  readonly maxItems?: number;
}

export interface Block {
  readonly fields: Readonly<Record<string, Field>>;
  readonly description?: string;
  readonly deprecated?: boolean;
}

/** The schema of one resource, data source or ephemeral type. */
export interface Schema {
  readonly version: number;
  readonly block: Block;
}

export const blockType: (block: Block) => Type = remembered(
  (block: Block) => ["object", mapRecord(block.fields, (field) => field.type)] as const,
);

export function nestedType({ kind, nesting, block }: Nested): Type {
  const element = blockType(block);
  if (nesting === "single" || nesting === "group") return element;
  // Elements that hold dynamic values may differ in type, which a list or map cannot express.
  if (kind === "block" && nesting !== "set" && holdsDynamic(element)) return "dynamic";
  return [nesting, element];
}

export function holdsDynamic(type: Type): boolean {
  if (typeof type === "string") return type === "dynamic";
  if (type[0] === "object") return Object.values(type[1]).some(holdsDynamic);
  return type[0] === "tuple" ? type[1].some(holdsDynamic) : holdsDynamic(type[1]);
}

export function isSetType(type: Type): boolean {
  return typeof type !== "string" && type[0] === "set";
}

/** The type that describes `value` at a position of type `type`. */
export function actualType(type: Type, value: Value): Type {
  return value instanceof Dynamic ? actualType(value.type, value.value) : type;
}

/** The type one step down. "dynamic" where the type does not say. */
export function childType(type: Type, step: string | number): Type {
  if (typeof type === "string") return "dynamic";
  if (type[0] === "object") return own(type[1], String(step)) ?? "dynamic";
  return type[0] === "tuple" ? (type[1][Number(step)] ?? "dynamic") : type[1];
}

/** The type that Terraform gives a literal: arrays are tuples, and records are objects. */
export function inferType(value: Value): Type {
  if (value instanceof Dynamic) return "dynamic";
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  if (typeof value === "number" || value instanceof Decimal) return "number";
  if (isList(value)) return ["tuple", value.map(inferType)];
  return isObject(value) ? ["object", mapRecord(value, inferType)] : "dynamic";
}

/** What a field holds when the program leaves it out. */
export function absentValue({ nested, type }: Field): Value {
  if (nested?.kind !== "block" || nested.nesting === "single") return null;
  if (nested.nesting === "group") return mapRecord(nested.block.fields, absentValue);
  const empty = nested.nesting === "map" ? {} : [];
  return type === "dynamic" ? new Dynamic(inferType(empty), empty) : empty;
}

export function isSettable(field: Field): boolean {
  return Boolean(field.required || field.optional || field.nested?.kind === "block");
}

export function isRequired({ required, nested }: Field): boolean {
  return Boolean(required || nested?.minItems);
}
