import type { ProviderSchemas } from "../../providers/provider.ts";
import type { Kind } from "../../values/address.ts";
import { isSingle } from "../../values/proposed.ts";
import { type Block, type Field, isRequired, isSettable, type Nested, type Type } from "../../values/schema.ts";

export const PRELUDE = `// @ts-nocheck
import type { Input, Resolves } from "stillpoint";

type Str = string | number | boolean;
type Num = number | \`\${number}\` | Resolves<string | null | undefined>;
type Bool = boolean | "true" | "false" | Resolves<string | null | undefined>;
type Dict<T> = { readonly [key: string]: T };
type Blocks<T> = T | readonly T[];
type Opt<T> = Input<T> | null | undefined;
`;

export const ARGUMENT_NAMES = { string: "Str", number: "Num", bool: "Bool", dynamic: "unknown" };
export const ATTRIBUTE_NAMES = { string: "string", number: "number", bool: "boolean", dynamic: "unknown" };
const GROUPS: Readonly<Record<Kind, string>> = { resource: "resources", data: "data", ephemeral: "ephemeral" };

type Side = "args" | "attributes";

/** The text of a declaration file that adds a provider to `Providers`, under each of its spellings. */
export function declareProvider(schemas: ProviderSchemas, spellings: readonly string[]): string {
  const writer = new Writer();
  const groups = Object.entries(GROUPS).map(([kind, group]) => {
    const types = [...schemas.names(kind as Kind)].sort().flatMap((type) => {
      const block = schemas.get(kind as Kind, type)?.block;
      if (!block) return [];
      const name = `${kind === "resource" ? "" : `${kind}_`}${type}`;
      const shape = `{ args: ${writer.arguments(block, name)}; attributes: ${writer.block(block, name, "attributes")} }`;
      return [`${comment(block)}${key(type)}: ${shape};\n`];
    });
    return `${group}: {\n${types.join("")}};\n`;
  });
  const shape = `interface Shape {\nconfig: ${writer.arguments(schemas.config, "config")};\n${groups.join("")}}\n`;
  const entries = spellings.map((spelling) => `    ${JSON.stringify(spelling)}: Shape;\n`).join("");
  const merge = `declare module "stillpoint" {\n  interface Providers {\n${entries}  }\n}\n`;
  return [PRELUDE, merge, shape, ...writer.interfaces()].join("\n");
}

/** Declares each distinct block once. Without that, the rules of AWS's firewalls alone run to hundreds of megabytes. */
class Writer {
  private readonly namesByBody = new Map<string, string>();
  private readonly uses = new Map<string, number>();

  interfaces(): string[] {
    return [...this.namesByBody].map(([body, name]) => `interface ${name} {\n${body}}\n`);
  }

  /** `Input` reaches every depth, so only the outermost fields need it. */
  arguments(block: Block, name: string): string {
    const members = fieldsOf(block, "args").map(([member, field]) => {
      const type = this.field(field, member, "args");
      return `${comment(field)}${key(member)}${isRequired(field) ? `: Input<${type}>` : `?: Opt<${type}>`};\n`;
    });
    return this.declare(name, "args", members);
  }

  block(block: Block, name: string, side: Side): string {
    const members = fieldsOf(block, side).map(([member, field]) => {
      const type = this.field(field, member, side);
      if (side === "attributes")
        return `${comment(field)}${key(member)}: ${type}${mayBeNull(field) ? " | null" : ""};\n`;
      return `${comment(field)}${key(member)}${isRequired(field) ? `: ${type}` : `?: ${type} | null | undefined`};\n`;
    });
    return this.declare(name, side, members);
  }

  private field({ type, nested }: Field, name: string, side: Side): string {
    return nested ? nestedText(nested, this.block(nested.block, name, side), side) : this.type(type, name, side);
  }

  private type(type: Type, name: string, side: Side): string {
    if (typeof type === "string") return (side === "args" ? ARGUMENT_NAMES : ATTRIBUTE_NAMES)[type];
    if (type[0] === "tuple") return `[${type[1].map((element) => this.type(element, name, side)).join(", ")}]`;
    if (type[0] === "object") {
      // The schema does not say which of an object's members a provider needs.
      const fields = Object.entries(type[1]).map(([member, type]) => [
        member,
        { type, optional: true, computed: true },
      ]);
      return this.block({ fields: Object.fromEntries(fields) }, name, side);
    }
    const element = this.type(type[1], name, side);
    if (type[0] === "map") return `Dict<${element}>`;
    return side === "args" && type[1][0] === "object" ? `Blocks<${element}>` : `ReadonlyArray<${element}>`;
  }

  private declare(hint: string, side: Side, members: readonly string[]): string {
    // An empty interface would accept any argument.
    const body = members.join("") || (side === "args" ? "[none: string]: never;\n" : "");
    const known = this.namesByBody.get(body);
    if (known) return known;
    const words = hint.split(/[^A-Za-z\d]+/).map((word) => word.charAt(0).toUpperCase() + word.slice(1));
    const stem = `${words.join("").replace(/^\d/, "_$&")}${side === "args" ? "Args" : "Attributes"}`;
    const count = (this.uses.get(stem) ?? 0) + 1;
    const name = count === 1 ? stem : `${stem}${count}`;
    this.uses.set(stem, count);
    this.namesByBody.set(body, name);
    return name;
  }
}

function fieldsOf({ fields }: Block, side: Side): [string, Field][] {
  return Object.entries(fields).filter(([, field]) => (side === "args" ? isSettable(field) : !field.writeOnly));
}

function nestedText(nested: Nested, element: string, side: Side): string {
  if (nested.nesting === "map") return `Dict<${element}>`;
  if (side === "args") return `Blocks<${element}>`;
  return isSingle(nested) ? element : `ReadonlyArray<${element}>`;
}

/** A provider may leave a computed value null too, but saying so would put a null check on every id. */
function mayBeNull(field: Field): boolean {
  if (field.computed || isRequired(field)) return false;
  return field.nested?.kind !== "block" || field.nested.nesting === "single";
}

/** `new` is quoted too, so that no name can be read as syntax. */
function key(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) && name !== "new" ? name : JSON.stringify(name);
}

function comment({ description, deprecated, writeOnly }: Pick<Field, "description" | "deprecated" | "writeOnly">) {
  const text = description?.trim().replaceAll("*/", "*\\/").replaceAll("@", "\\@");
  const parts = [text, writeOnly && "Write-only: it is never stored.", deprecated && "@deprecated"].filter(Boolean);
  return parts.length > 0 ? `/** ${parts.join("\n")} */\n` : "";
}
