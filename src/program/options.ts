import { parseAddress } from "../values/address.ts";
import { ANY, type Path, parsePath } from "../values/path.ts";
import { suggestion } from "../values/problem.ts";
import { own } from "../values/value.ts";
import type { ResourceOptions } from "./api.ts";
import type { Lifecycle } from "./declarations.ts";
import type { Reference } from "./expression.ts";
import { expressionOfRef } from "./ref.ts";
import { Mistake } from "./site.ts";

type OptionKind = "boolean" | "string" | "list" | "anything";

const DEPENDS_ON = { dependsOn: "list" } as const;
const GUARDS = { protect: "boolean", retainOnDelete: "boolean" } as const;

const OPTIONS = {
  resource: {
    ...DEPENDS_ON,
    adopt: "anything",
    createBeforeDestroy: "boolean",
    ...GUARDS,
    allowReplace: "boolean",
    movedFrom: "anything",
    ignoreDrift: "list",
    ignoreChanges: "anything",
    replaceTriggeredBy: "list",
    guards: "list",
  },
  data: DEPENDS_ON,
  ephemeral: DEPENDS_ON,
  scope: { ...DEPENDS_ON, ...GUARDS, movedFrom: "string" },
  module: {
    ...DEPENDS_ON,
    movedFrom: "string",
    ...GUARDS,
    source: "string",
    version: "string",
    inputs: "anything",
    providers: "anything",
  },
  provider: { ...DEPENDS_ON, version: "string", alias: "string", config: "anything" },
  outputsOf: { stack: "string", project: "string", store: "string", passphraseEnv: "string", terraform: "string" },
  param: { env: "string", secret: "boolean", secretParts: "list", type: "anything", default: "anything" },
} satisfies Record<string, Record<string, OptionKind>>;

/** Programs run without a type check, and a misspelt `protect` must not pass in silence. */
export function checkOptions(of: keyof typeof OPTIONS, options: object): void {
  const known: Readonly<Record<string, OptionKind>> = OPTIONS[of];
  for (const [name, value] of Object.entries(options)) {
    const kind = own(known, name);
    if (!kind) throw new Mistake(`"${name}" is not an option here.${suggestion(name, Object.keys(known))}`);
    const fits =
      value === undefined || kind === "anything" || (kind === "list" ? Array.isArray(value) : typeof value === kind);
    if (!fits) throw new Mistake(`The option "${name}" must be a ${kind}.`);
  }
}

export function earlierAddresses(movedFrom: string | readonly string[] = []): string[] {
  const addresses = [movedFrom].flat();
  if (addresses.every((address) => typeof address === "string" && parseAddress(address))) return addresses;
  throw new Mistake('movedFrom takes full addresses, such as "network/aws_vpc.main".');
}

export function driftPatterns(ignoreDrift: readonly string[] = []): Path[] {
  return ignoreDrift.map((text) => {
    const path = typeof text === "string" ? parsePath(text) : undefined;
    if (!path) throw new Mistake('ignoreDrift takes paths, such as "desired_count", "tags.*" or "rule[*].priority".');
    return path;
  });
}

export function secretPatterns(secretParts: readonly string[] = []): Path[] {
  return secretParts.map((text) => {
    const path = typeof text === "string" ? parsePath(text) : undefined;
    if (!path) throw new Mistake('secretParts takes paths, such as "password" or "[*].token".');
    return path;
  });
}

export function ignoredPaths(ignoreChanges: ResourceOptions["ignoreChanges"]): Lifecycle["ignoreChanges"] {
  if (ignoreChanges === undefined || ignoreChanges === "all") return ignoreChanges;
  return (Array.isArray(ignoreChanges) ? ignoreChanges : [undefined]).map((text) => {
    const path = typeof text === "string" ? parsePath(text) : undefined;
    if (path && !path.includes(ANY)) return path;
    throw new Mistake('ignoreChanges takes "all", or a list of paths with no "*", such as "ami" or "tags.Name".');
  });
}

export function resourcesIn(options: ResourceOptions, name: "replaceTriggeredBy" | "guards"): Reference[] {
  return (options[name] ?? []).map((entry) => {
    const expression = expressionOfRef(entry);
    if (expression?.kind === "reference" && expression.target.kind === "resource") return expression;
    throw new Mistake(`${name} takes resources, or attributes of resources.`);
  });
}
