import { normalizeSource } from "../../providers/source-names.ts";
import { keyText } from "../addresses.ts";

const KEY = String.raw`\[(?:\d+|"(?:[^"\\]|\\.)*")\]`;
const MODULE = new RegExp(String.raw`module\.([^.[\]]+)(${KEY})?(?:\.|$)`, "gy");
const PROVIDER = new RegExp(
  String.raw`^((?:module\.[^.]+\.)*)provider(?:\["([^"]+)"\]|\.([\w-]+))(?:\.([^.[]+))?(${KEY})?$`,
);

export interface ModulePath {
  /** The names of the module blocks, without keys. */
  readonly calls: readonly string[];
  /** The same with their keys, as Stillpoint spells them. */
  readonly scopes: readonly string[];
}

/** A provider configuration, and where Terraform declares it. */
export interface TerraformProvider {
  readonly source: string;
  readonly calls: readonly string[];
  readonly alias?: string;
  /** OpenTofu's `for_each` on a provider. */
  readonly key?: string;
}

/** Such as `module.app["eu"].module.db`. */
export function parseModulePath(text: string): ModulePath | undefined {
  const steps = [...text.matchAll(MODULE)];
  if (steps.map(([whole]) => whole).join("") !== text) return undefined;
  return {
    calls: steps.map(([, name = ""]) => name),
    scopes: steps.map(([, name, key]) => `${name}${keyText(readKey(key))}`),
  };
}

/** Such as `module.app.provider["registry.terraform.io/hashicorp/aws"].europe`. */
export function parseProvider(text: string): TerraformProvider | undefined {
  const [whole, module = "", source, legacyName = "", alias, quotedKey] = PROVIDER.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const calls = parseModulePath(module)?.calls ?? [];
  const key = quotedKey === undefined ? undefined : String(readKey(quotedKey));
  return { source: normalizeSource(source ?? legacyName), calls, alias, key };
}

/** An address's key as Terraform writes it in a state. */
export function quoteKey(key: string | number | undefined): string {
  return keyText(key)
    .replace(/([$%])\{/g, "$1$1{")
    .replace(/\\(.)/g, (escaped, letter) => ({ b: "\\u0008", f: "\\u000c" })[letter as "b" | "f"] ?? escaped);
}

/** Terraform quotes a key as HCL would. */
function readKey(text: string | undefined): string | number | undefined {
  const inner = text?.slice(1, -1);
  if (!inner?.startsWith('"')) return inner === undefined ? undefined : Number(inner);
  const short: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };
  return inner
    .slice(1, -1)
    .replace(/\\u([\da-f]{4})|\\U00([\da-f]{6})|\\(.)|([$%])\4\{/g, (_all, four, six, letter, sign) => {
      if (sign) return `${sign}{`;
      return letter ? (short[letter] ?? letter) : String.fromCodePoint(Number.parseInt(four ?? six, 16));
    });
}

/** The parts of the alias that a running configuration gives a provider, such as `module.app.europe["a"]`. */
export function parseAlias(text: string): Omit<TerraformProvider, "source"> {
  const [, module = "", alias, key] = /^((?:module\.[^.[]+(?:\.|$))*)([^[]*)(\[.*\])?$/s.exec(text) ?? [];
  const calls = parseModulePath(module)?.calls ?? [];
  return { calls, alias: alias || undefined, key: key && (JSON.parse(key) as [string])[0] };
}
