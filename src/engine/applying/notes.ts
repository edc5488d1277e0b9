import { isDeepStrictEqual } from "node:util";
import { partsOf } from "../../program/expression.ts";
import type { Program } from "../../program/program.ts";
import type { Entry, Output, State } from "../../state/model.ts";
import { withoutPlaces } from "../../state/notes.ts";
import { scalarText } from "../../values/number.ts";
import { childrenOf, type Value } from "../../values/value.ts";
import type { Round } from "../planning/round.ts";

/** A shorter text stands inside a provider's setting by chance. */
const SHORTEST_PART = 4;

/** Brings the state's notes up to date, before a round's first write. It only adds to what they say of parameters. */
export function noteEntries({ planner, steps }: Round): Entry[] {
  const { run, state, options } = planner;
  const { notes = {} } = state;
  const params = options.destroy ? notes.params : paramsToKeep(run.program, notes.params);
  const givenParams = options.destroy ? notes.givenParams : namesToKeep(run.program, notes.givenParams);
  const settled = [
    ...steps.flatMap(({ stored }) => stored?.address ?? []),
    ...Object.keys(notes.movedIn ?? {}).filter((address) => !state.resources.has(address)),
  ];
  const movedIn = withoutPlaces(notes.movedIn, settled);
  const isSame = isDeepStrictEqual([params, givenParams, movedIn], [notes.params, notes.givenParams, notes.movedIn]);
  return isSame ? [] : [{ op: "notes", notes: { ...notes, params, givenParams, movedIn } }];
}

/** After an apply that has succeeded. Only one that covered the whole stack shows that a parameter is no longer needed. */
export function entriesAfterApply({ planner: { run, options } }: Round, { notes }: State): Entry[] {
  if (!notes?.givenParams || options.destroy || options.targets?.length || options.excludes?.length) return [];
  const { program, loaded } = run;
  // A .tf configuration reads all its variables at once.
  const isKept = (name: string) =>
    program.params.given.has(name) || !(loaded.configuration || program.params.values.has(name));
  const names = notes.givenParams.filter(isKept);
  if (names.length === notes.givenParams.length) return [];
  const params = sealable(childrenOf(notes.params?.value ?? {}).filter(([name]) => isKept(String(name))));
  return [{ op: "notes", notes: { ...notes, params, givenParams: names.length > 0 ? names : undefined } }];
}

function namesToKeep({ params }: Program, earlier: readonly string[] = []): string[] | undefined {
  const names = [...new Set([...earlier, ...params.given])].sort();
  return names.length > 0 ? names : undefined;
}

/**
 * A destroy runs the program to learn its providers' settings. A made-up value could send it down another branch, to
 * another account, so it gets the real ones from here. Secrets and providers' settings are never kept.
 */
function paramsToKeep(program: Program, earlier: Output | undefined): Output | undefined {
  const settings = program.declarations
    .flatMap(({ kind, args }) => (kind === "provider" ? partsOf(args) : []))
    .flatMap((part) => (part.kind === "literal" ? leavesOf(part.value) : part.kind === "template" ? part.parts : []))
    .filter((text) => typeof text === "string");
  const isSetting = (text: string) =>
    settings.some((setting) => (text.length < SHORTEST_PART ? setting === text : setting.includes(text)));
  const others = childrenOf(earlier?.value ?? {}).filter(([name]) => !program.params.given.has(String(name)));
  const read = [...program.params.values].flatMap(([name, { value, isSecret }]) =>
    !isSecret && program.params.given.has(name) && !leavesOf(value).some(isSetting) ? [[name, value] as const] : [],
  );
  return sealable([...others, ...read]);
}

function sealable(kept: readonly (readonly [string | number, Value])[]): Output | undefined {
  return kept.length > 0 ? { value: Object.fromEntries(kept), secrets: [[]] } : undefined;
}

/** True and false give nothing away. */
function leavesOf(value: Value): string[] {
  const text = typeof value === "boolean" ? undefined : scalarText(value);
  return text ? [text] : childrenOf(value).flatMap(([, child]) => leavesOf(child));
}
