// Slips that are only likely. A program that has one may work, so most are warnings.
import { type Problem, suggestion } from "../values/problem.ts";
import { outsideAnyProgram } from "./activation.ts";
import { type Expression, literalTextsIn } from "./expression.ts";
import { paramVariable } from "./params.ts";
import type { Program } from "./program.ts";

/** Hexadecimal or base64, with both letters and digits. */
const DIGEST = /(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{6,}|(?=[\da-z+/]*[A-Z])(?=[A-Za-z+/]*\d)[\dA-Za-z+/]{16,}/g;

/** What JavaScript makes of an object in a template string. A script that compares with it has its own reasons. */
const OBJECT_AS_TEXT = /(?<!= ?["'])\[object (Promise|Object)\]/;
/** In prose or in a script, the word is usually meant. */
const UNDEFINED_IN_NAME = /^(?=[^\s=(]{9,300}$).*undefined/;

export function objectsInText(expression: Expression): string[] {
  return literalTextsIn(expression).flatMap((text) => {
    if (UNDEFINED_IN_NAME.test(text))
      return 'A text here holds "undefined", so a value that went into it may be missing.';
    const [found, kind] = OBJECT_AS_TEXT.exec(text) ?? [];
    const advice = kind === "Promise" ? "Await the promise first." : "Use JSON.stringify(…), or one of its members.";
    return found ? `A text here holds "${found}". ${advice}` : [];
  });
}

/**
 * Values for parameters that the program did not read. `mayReadMore` while an `s.later` is still to run.
 * The project file and the environment also serve other stacks and branches, so theirs are not errors.
 */
export function unreadParamWarnings({ host }: Program, read: readonly string[], mayReadMore: boolean): Problem[] {
  const inProject = Object.keys(host.stackParams).flatMap((name) => {
    const nearest = suggestion(name, read);
    if (read.includes(name) || (mayReadMore && !nearest)) return [];
    return { message: `The project file sets the parameter "${name}", which the program does not read.${nearest}` };
  });
  // A secret is often set before the code that reads it is merged, so only a near miss is pointed out.
  const inSecrets = [...(host.stackSecrets?.keys() ?? [])].flatMap((name) => {
    const nearest = !read.includes(name) && suggestion(name, read);
    return nearest ? { message: `The stack has the secret "${name}", which the program does not read.${nearest}` } : [];
  });
  const variables = read.map(paramVariable);
  const prefix = paramVariable("");
  const unset = variables.filter((name) => host.env[name] === undefined).map((name) => name.slice(prefix.length));
  const inEnvironment = Object.keys(host.env).flatMap((name) => {
    const nearest =
      name.startsWith(prefix) && !variables.includes(name) && suggestion(name.slice(prefix.length), unset);
    return nearest ? { message: `${name} is set, but the program reads no such parameter.${nearest}` } : [];
  });
  return [...inProject, ...inSecrets, ...inEnvironment];
}

/** A forgotten `--param` may point the whole stack at another server. Secrets differ from run to run by design. */
export function droppedParams({ host, params }: Program): string[] {
  const { plain, variables, given } = params;
  // A destroy gives a parameter its last value, or asks for it. It does neither for a variable.
  return [...(host.isDestroying ? [] : plain), ...variables].filter(
    (name) => !given.has(name) && host.lastGiven?.(name),
  );
}

export function droppedParamWarnings(program: Program): Problem[] {
  return droppedParams(program).flatMap((name) => {
    if (!program.params.values.has(name)) return [];
    const source = Object.hasOwn(program.host.stackParams, name) ? "the project file's value" : "its default";
    return { message: `The last apply was given the parameter "${name}". This run is not, and uses ${source}.` };
  });
}

/** A name in the project file that looks like that of a parameter which was left to its default. */
export function misspeltParam({ host, params }: Program): string | undefined {
  const read = [...params.values.keys()];
  const isGiven = (name: string) =>
    Object.hasOwn(host.params, name) || Object.hasOwn(host.stackParams, name) || host.env[paramVariable(name)];
  const defaulted = params.plain.filter((name) => !isGiven(name));
  return Object.keys(host.stackParams).find((name) => !read.includes(name) && suggestion(name, defaulted) !== "");
}

/**
 * A reference that became text outside the stack's function, and has not come back. It may be a constant that this
 * stack does not use. But if an argument holds a digest that nobody wrote down, that was made from the stand-in text.
 */
export function lostAtTopLevel(program: Program, mayReturn: boolean): { errors: Problem[]; warnings: Problem[] } {
  const { modules, params, stackParams } = program.host;
  const sites = outsideAnyProgram.placeholders.lostSites().filter((site) => modules?.ran(site) ?? true);
  if (sites.length === 0) return { errors: [], warnings: [] };
  const written = JSON.stringify([modules?.sources, params, stackParams]);
  const expressions = [...program.declarations.map(({ args }) => args), ...Object.values(program.outputs)];
  const digests = expressions.flatMap(literalTextsIn).flatMap((text) => text.match(DIGEST) ?? []);
  const isMangled = digests.some((digest) => !written.includes(digest));
  const message =
    "A reference was turned into text here, and that text did not reach an argument or output intact. Anything made from it is wrong. Compute it with derive(reference, (value) => …) instead.";
  const problems = sites.map((site) => program.problemAt({ site }, message));
  // A program that is given as an object shares its process, so the text may be another's.
  if (!modules) return { errors: [], warnings: isMangled ? problems : [] };
  return isMangled ? { errors: problems, warnings: [] } : { errors: [], warnings: mayReturn ? [] : problems };
}
