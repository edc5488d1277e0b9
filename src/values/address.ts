/**
 * `[scope/][data.|ephemeral.]type.name`, where a scope or name may end in a key: `private["a"]`, `web[0]`.
 * In a Terraform configuration a scope is `module.NAME`, and a dot follows it.
 */
export interface Address {
  readonly scopes: readonly string[];
  readonly kind: Kind;
  readonly type: string;
  readonly name: string;
}

export type Kind = "resource" | "data" | "ephemeral";

const NAME = String.raw`[\p{L}\p{N}_][\p{L}\p{N}_-]*(?:\[(?:\d+|"(?:[^"\\\p{Cc}]|\\.)*")\])?`;
const WHOLE_NAME = new RegExp(`^${NAME}$`, "u");
const SCOPE = new RegExp(String.raw`(${NAME})/|(module\.${NAME})\.`, "guy");
const MODULE_PATH = new RegExp(String.raw`^(?:module\.${NAME}\.)*module\.${NAME}$`, "u");
const ADDRESS = new RegExp(
  String.raw`^((?:${NAME}/|module\.${NAME}\.)*)(?:(data|ephemeral)\.)?([\w-]+)\.(${NAME})$`,
  "u",
);

export function isName(text: string): boolean {
  return WHOLE_NAME.test(text);
}

export function withoutKey(name: string): string {
  return name.replace(/\[.*$/s, "");
}

export function formatAddress({ scopes, kind, type, name }: Address): string {
  return `${scopePrefix(scopes)}${kind === "resource" ? "" : `${kind}.`}${type}.${name}`;
}

/** What the addresses in a scope start with. */
export function scopePrefix(scopes: readonly string[]): string {
  return scopes.map((scope) => (scope.startsWith("module.") ? `${scope}.` : `${scope}/`)).join("");
}

export function parseAddress(text: string): Address | undefined {
  const [, prefix = "", kind = "resource", type, name] = ADDRESS.exec(text) ?? [];
  if (type === undefined || name === undefined) return undefined;
  return {
    scopes: [...prefix.matchAll(SCOPE)].map(([, scope, module = ""]) => scope ?? module),
    kind: kind as Kind,
    type,
    name,
  };
}

/** A selector is an address, an address without its key, or a scope (`network`, `network/` or `module.network`). */
export function selects(selector: string, address: string): boolean {
  if (!address.startsWith(selector)) return false;
  const next = address[selector.length];
  if (next === "." && MODULE_PATH.test(selector)) return true;
  return next === undefined || next === "/" || next === "[" || selector.endsWith("/");
}
