import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ParamData } from "../../program/api.ts";
import type { Environment } from "../../providers/provider.ts";
import { ifPresent } from "../../state/files.ts";
import type { KeySource } from "../../state/keys/keyring.ts";
import { LOCAL } from "../../state/stores/place.ts";
import { messageOf, StillpointError, suggestion } from "../../values/problem.ts";
import { decodeText } from "../../values/text.ts";

export const PROJECT_FILE = "stillpoint.yaml";
export const DEFAULT_STACK = "default";
const STACK_VARIABLE = "STILLPOINT_STACK";

export interface Settings {
  readonly store?: string;
  readonly key?: KeySource;
  readonly params?: Readonly<Record<string, ParamData>>;
}

export interface Project extends Settings {
  /** By name, or by a pattern such as `pr-*`. When the file lists stacks, there are no others. */
  readonly stacks?: ReadonlyMap<string, Settings>;
}

export interface StackSettings {
  readonly name: string;
  /** The pattern that it is listed under, unless it is listed by name. */
  readonly pattern?: string;
  readonly store: string;
  readonly key?: KeySource;
  readonly params: Readonly<Record<string, ParamData>>;
}

/** It becomes a folder's name, on file systems that may ignore case. */
export const STACK_NAME = /^[a-z0-9][a-z0-9._-]{0,63}$/;
export const STACK_NAME_RULE = 'A stack\'s name has up to 64 lower-case letters, digits, "-", "_" and ".".';

/** A stack's name with one `*` in it. */
export function isStackPattern(text: string): boolean {
  return text.includes("*") && STACK_NAME.test(text.replace("*", "x"));
}

/** `--stack` wins over the environment. CI systems give an unset variable as empty text. */
export function chosenStack(given: string | undefined, env: Environment): string | undefined {
  return given ?? (env[STACK_VARIABLE] || undefined);
}

/** The key of `stacks` that covers a name: the name itself, or else the longest pattern that fits. */
export function listingOf({ stacks }: Project, name: string): string | undefined {
  if (stacks?.has(name)) return name;
  const fits = (pattern: string) => {
    const [start = "", end] = pattern.split("*");
    return end !== undefined && name.length >= pattern.length && name.startsWith(start) && name.endsWith(end);
  };
  return [...(stacks?.keys() ?? [])].filter(fits).sort((a, b) => b.length - a.length)[0];
}

/** Undefined when there is no project file. */
export function readProjectText(directory: string): string | undefined {
  const read = (name: string) => ifPresent(() => decodeText(readFileSync(join(directory, name))));
  try {
    const text = read(PROJECT_FILE);
    // Ignoring it would mean an empty local state.
    if (text === undefined && read("stillpoint.yml") !== undefined) throw new Error("rename stillpoint.yml to it");
    return text;
  } catch (error) {
    throw new StillpointError(`Cannot read ${join(directory, PROJECT_FILE)}: ${messageOf(error)}`);
  }
}

export async function readProject(directory: string): Promise<Project> {
  const text = readProjectText(directory);
  if (text === undefined) return {};
  const { parseProject } = await import("./parse-project.ts");
  return parseProject(text, join(directory, PROJECT_FILE));
}

export function stackSettings(project: Project, given: string | undefined): StackSettings {
  const name = given ?? DEFAULT_STACK;
  if (!STACK_NAME.test(name)) throw new StillpointError(`"${name}" cannot name a stack. ${STACK_NAME_RULE}`);
  const listing = listingOf(project, name);
  // A pattern such as `*` must not make a forgotten --stack mean a new stack.
  if (project.stacks && (listing === undefined || (given === undefined && listing !== name))) {
    const names = [...project.stacks.keys()];
    throw new StillpointError({
      message: given
        ? `There is no stack "${name}".${suggestion(
            name,
            names.flatMap((listed) => meantAs(name, listed)),
          )}`
        : `Choose a stack with --stack, or with ${STACK_VARIABLE}.`,
      detail: `${PROJECT_FILE} lists ${names.join(", ")}.`,
    });
  }
  return { ...listedSettings(project, listing), name, pattern: listing === name ? undefined : listing };
}

/** What a mistyped name may have meant under one listing: `pr-1` for `pr1` under `pr-*`. */
function meantAs(name: string, listed: string): string[] {
  const [prefix = "", suffix] = listed.split("*");
  if (suffix === undefined) return [listed];
  const word = prefix.replace(/[\W_]+$/, "");
  const rest = name.slice(word.length);
  if (!name.startsWith(word) || (word !== "" && /^\p{L}/u.test(rest))) return [];
  const meant = prefix + rest.replace(/^[\W_]+/, "");
  return meant === prefix ? [] : [meant.endsWith(suffix) ? meant : meant + suffix];
}

/** What holds under one key of `stacks`. */
export function listedSettings(project: Project, listing: string | undefined): Omit<StackSettings, "name"> {
  const own = listing === undefined ? undefined : project.stacks?.get(listing);
  return {
    store: own?.store ?? project.store ?? LOCAL,
    key: own?.key ?? project.key,
    params: { ...project.params, ...own?.params },
  };
}
