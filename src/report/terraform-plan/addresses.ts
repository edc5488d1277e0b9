import { parseAddress, withoutKey } from "../../values/address.ts";

/** An address as Terraform spells it. A scope is a module: `net/aws_vpc.main` is `module.net.aws_vpc.main`. */
export interface TerraformAddress {
  readonly address: string;
  /** Outermost first, such as `module.net["a"]`. */
  readonly modules: readonly string[];
  readonly mode: "managed" | "data";
  readonly type: string;
  readonly name: string;
  readonly index?: string | number;
  /** Within its module, with its key and without. */
  readonly instance: string;
  readonly resource: string;
}

export function terraformAddress(text: string): TerraformAddress {
  const parsed = parseAddress(text);
  if (!parsed) throw new Error(`${text} is not an address.`);
  const { scopes, kind, type } = parsed;
  const modules = scopes.map((scope) => (scope.startsWith("module.") ? scope : `module.${scope}`));
  const name = withoutKey(parsed.name);
  const key = parsed.name.slice(name.length);
  const resource = `${kind === "resource" ? "" : `${kind}.`}${type}.${name}`;
  const instance = resource + key;
  const mode = kind === "resource" ? "managed" : "data";
  return {
    address: [...modules, instance].join("."),
    modules,
    mode,
    type,
    name,
    index: indexOf(key),
    instance,
    resource,
  };
}

function indexOf(key: string): string | number | undefined {
  try {
    return key === "" ? undefined : JSON.parse(key.slice(1, -1));
  } catch {
    // A name may hold an escape that JSON lacks.
    return key.slice(2, -2);
  }
}
