import { printAssignments } from "../hcl/syntax/index.ts";
import { unicodeEscape } from "../report/text.ts";
import { numberText } from "../values/number.ts";
import type { Path } from "../values/path.ts";
import type { Type } from "../values/schema.ts";
import { Decimal } from "../values/value.ts";

/** An expression in Terraform's native syntax. */
export type Hcl =
  | { readonly kind: "literal"; readonly value: null | boolean | number | string | Decimal }
  /** Such as `aws_vpc.main.id`. `marks` are the parts of its value that Terraform holds sensitive. */
  | { readonly kind: "name"; readonly text: string; readonly marks: readonly Path[]; readonly type?: Type }
  | { readonly kind: "template"; readonly parts: readonly (string | Hcl)[] }
  | { readonly kind: "call"; readonly name: string; readonly items: readonly Hcl[] }
  | { readonly kind: "list"; readonly items: readonly Hcl[] }
  | { readonly kind: "object"; readonly entries: readonly (readonly [key: string, value: Hcl])[] };

export interface HclBlock {
  readonly type: string;
  readonly labels: readonly string[];
  readonly body: Body;
  readonly comment?: string;
}

export type Body = readonly (readonly [name: string, value: Hcl] | HclBlock)[];

export const literal = (value: null | boolean | number | string | Decimal): Hcl => ({ kind: "literal", value });
export const name = (text: string, marks: readonly Path[] = []): Hcl => ({ kind: "name", text, marks });
export const call = (callee: string, ...items: Hcl[]): Hcl => ({ kind: "call", name: callee, items });
export const list = (items: readonly Hcl[]): Hcl => ({ kind: "list", items });

const WIDTH = 100;
const IDENTIFIER = /^[A-Za-z_][\w-]*$/;
/** As the first key of an object, or as any key, these would not be taken as text. */
const KEYWORDS = ["for", "null", "true", "false"];
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\n": "n", "\r": "r", "\t": "t", '"': '"', "\\": "\\" };

export function printBlocks(blocks: readonly HclBlock[]): string {
  return blocks.map((block) => `${printBlock(block, "")}\n`).join("\n");
}

export function printBody(body: Body, indent = ""): string {
  const attributes = body.flatMap((item) => ("type" in item ? [] : [item]));
  const blocks = body.flatMap((item) => ("type" in item ? [printBlock(item, indent)] : []));
  return [assignments(attributes, indent), ...blocks].filter(Boolean).join("\n\n");
}

export function quote(text: string): string {
  return `"${escapeText(text)}"`;
}

export function traversal(path: Path): string {
  const step = (key: string) => (IDENTIFIER.test(key) ? `.${key}` : `[${quote(key)}]`);
  return path.map((key) => (typeof key === "number" ? `[${key}]` : step(key))).join("");
}

export function printExpression(hcl: Hcl, indent = ""): string {
  const inner = `${indent}  `;
  switch (hcl.kind) {
    case "literal":
      if (hcl.value instanceof Decimal) return numberText(hcl.value);
      return typeof hcl.value === "string" ? quote(hcl.value) : String(hcl.value);
    case "name":
      return hcl.text;
    case "template":
      return `"${hcl.parts.map((part, at) => templatePart(part, at + 1 < hcl.parts.length, indent)).join("")}"`;
    case "call":
      return `${hcl.name}(${hcl.items.map((item) => printExpression(item, indent)).join(", ")})`;
    case "list": {
      const items = hcl.items.map((item) => printExpression(item, inner));
      const line = `[${items.join(", ")}]`;
      if (line.length + indent.length <= WIDTH && !line.includes("\n")) return line;
      return `[\n${items.map((item) => `${inner}${item},\n`).join("")}${indent}]`;
    }
    case "object": {
      const entries = hcl.entries.map(([key, value]) => [objectKey(key), value] as const);
      return entries.length === 0 ? "{}" : `{\n${assignments(entries, inner)}\n${indent}}`;
    }
  }
}

function printBlock({ type, labels, body, comment }: HclBlock, indent: string): string {
  const heading = indent + [type, ...labels.map(quote)].join(" ");
  const text = body.length === 0 ? `${heading} {}` : `${heading} {\n${printBody(body, `${indent}  `)}\n${indent}}`;
  return comment === undefined ? text : `${indent}# ${comment.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")}\n${text}`;
}

function assignments(entries: readonly (readonly [string, Hcl])[], indent: string): string {
  return printAssignments(
    entries.map(([key, value]) => [key, printExpression(value, indent)]),
    indent,
  );
}

function objectKey(key: string): string {
  return IDENTIFIER.test(key) && !KEYWORDS.includes(key) ? key : quote(key);
}

function templatePart(part: string | Hcl, isFollowed: boolean, indent: string): string {
  if (typeof part !== "string") return `\${${printExpression(part, indent)}}`;
  // A closing `$` would join the `${` that follows into an escape.
  return isFollowed ? escapeText(part).replace(/\$+$/, (signs) => "\\u0024".repeat(signs.length)) : escapeText(part);
}

function escapeText(text: string): string {
  return text
    .replace(/["\\\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\ufeff]/gu, (found) => {
      const short = SHORT_ESCAPES[found];
      return short ? `\\${short}` : unicodeEscape(found);
    })
    .replace(/([$%]+)\{/g, (_all, signs: string) =>
      // Doubling works for one sign. In a longer run, HCL would pair them up differently.
      signs.length === 1 ? `${signs}${signs}{` : `${[...signs].map(unicodeEscape).join("")}{`,
    );
}
