import { readFile } from "node:fs/promises";
import { parseDocument } from "yaml";
import { z } from "zod";
import { normalizeSource } from "../providers/source-names.ts";
import { conform } from "../values/conform.ts";
import { looseEqual } from "../values/loose-equality.ts";
import { formatPath, type Path } from "../values/path.ts";
import { messageOf, StillpointError } from "../values/problem.ts";
import type { Block } from "../values/schema.ts";
import type { Secrets } from "../values/secrets.ts";
import { decodeText } from "../values/text.ts";
import { isObject, type ObjectValue, type Value } from "../values/value.ts";
import { yamlFaults } from "../values/yaml-errors.ts";
import { providerKey } from "./model.ts";

/** What is known of a provider configuration that no program declares yet. */
export interface Settings {
  readonly version?: string;
  /** As a program would write it. */
  readonly config: ObjectValue;
  readonly secrets: Secrets;
  /** The settings whose values could not be worked out. */
  readonly unresolved: readonly Path[];
  /** What to do about those, if variables are not at fault. */
  readonly remedy?: string;
  /** These are all that the objects were reached with, so a setting that is not among them was not set. */
  readonly isComplete?: boolean;
}

export const NO_SETTINGS: Settings = { config: {}, secrets: [], unresolved: [] };

const entries = z.array(
  z.strictObject({
    source: z.string().transform(normalizeSource),
    alias: z.string().optional(),
    version: z.string().optional(),
    config: z.custom<ObjectValue>((value) => isObject(value as Value), "Expected a map of settings").default({}),
  }),
);

export type GivenProvider = z.output<typeof entries>[number];

/** Reads the file of `--providers`, by `providerKey`. */
export async function readGivenProviders(file: string): Promise<Map<string, GivenProvider>> {
  let document: unknown;
  try {
    const text = decodeText(await readFile(file));
    // Plain errors quote none of the text, which may hold credentials.
    const parsed = parseDocument(text, { prettyErrors: false });
    const [fault] = yamlFaults(text, parsed.errors);
    if (fault) throw new Error(`line ${text.slice(0, fault.offset).split("\n").length}: ${fault.message}`);
    document = parsed.toJS();
  } catch (error) {
    throw new StillpointError(`Cannot read ${file}: ${messageOf(error)}`);
  }
  const { data, error } = entries.safeParse(document);
  if (data) return new Map(data.map((entry) => [providerKey(entry), entry]));
  const [issue] = error.issues;
  throw new StillpointError({
    message: `${file}${formatPath((issue?.path ?? []) as Path)}: ${issue?.message}`,
    detail: "It must be a list of { source, alias, version, config }, in JSON or YAML.",
  });
}

/** A given setting replaces the one that was found. Null takes it away. */
export function withGiven(found: Settings, given: GivenProvider | undefined): Settings {
  if (!given) return found;
  const isOpen = ([name]: Path) => !Object.hasOwn(given.config, String(name));
  const merged = Object.entries({ ...found.config, ...given.config }).filter(([, value]) => value !== null);
  return {
    ...found,
    version: given.version ?? found.version,
    config: Object.fromEntries(merged),
    unresolved: found.unresolved.filter(isOpen),
  };
}

/** They say how a provider works, and not where. */
const MANNER = /(?:^|_)(?:tags|labels|retry|retries|timeout|connections)(?:_|$)/;

/** The settings that may lead the program to another place than the one where the objects are. A given null waives one. */
export function differingSettings(
  block: Block,
  declared: ObjectValue,
  found: Settings,
  given: GivenProvider | undefined,
): string[] {
  const settings = withGiven(found, given);
  const { config } = conform(block, settings.config, []);
  const isStated = (name: string) =>
    given?.config[name] !== null &&
    !settings.unresolved.some(([first]) => first === name) &&
    (found.isComplete || (settings.config[name] ?? null) !== null);
  return Object.entries(block.fields)
    .filter(([name, { type }]) => type !== "bool" && !MANNER.test(name) && isStated(name))
    .filter(([name, { type }]) => !looseEqual(type, config[name] ?? null, declared[name] ?? null))
    .map(([name]) => name);
}
