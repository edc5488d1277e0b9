import { createHash } from "node:crypto";
import type { Digest } from "../../../converge/index.ts";
import type { Declaration, ObjectDeclaration } from "../../../program/declarations.ts";
import {
  type Expression,
  expressionAt,
  partsOf,
  referenceName,
  secretParamsIn,
  sourceAt,
} from "../../../program/expression.ts";
import { fingerprint } from "../../../values/equality.ts";
import { valueAt } from "../../../values/path.ts";
import type { Problem } from "../../../values/problem.ts";
import type { Block } from "../../../values/schema.ts";
import { type Secrets, touchesSecret, writeOnlyPatterns } from "../../../values/secrets.ts";
import { isKnown, type ObjectValue, own, someLeaf, UNKNOWN, type Value } from "../../../values/value.ts";
import { deferredReads } from "../../planning/known-parts.ts";
import type { Round } from "../../planning/round.ts";
import { unresolvedLaters } from "../../planning/selection.ts";
import type { SavedInputs } from "./file.ts";

/** Something that decides what is sent, though no change in the plan spells it out. */
interface Input {
  readonly name: string;
  readonly value: Value;
  readonly isSecret: boolean;
}

/** The key is asked for only if one of them is secret. */
export async function digestInputs(round: Round, key: () => Promise<Digest>): Promise<SavedInputs> {
  async function digests(inputs: readonly Input[]) {
    const entries = inputs.map(async ({ name, value, isSecret }) => {
      const text = `${name} ${fingerprint("dynamic", value)}`;
      return [name, isSecret ? (await key())(text) : createHash("sha256").update(text).digest("base64url")];
    });
    return Object.fromEntries(await Promise.all(entries));
  }
  return { params: await digests(paramsOf(round)), arguments: await digests(await hiddenArgumentsOf(round)) };
}

export function changedInputs(saved: SavedInputs, now: SavedInputs): Problem[] {
  // One that was not read then is read by a part of the program that now runs, whose changes are compared.
  const params = Object.keys(now.params).filter(
    (name) => (own(saved.params, name) ?? now.params[name]) !== now.params[name],
  );
  const args = Object.keys(now.arguments).filter((name) => own(saved.arguments, name) !== now.arguments[name]);
  return [
    ...params.map((name) => ({ message: `The parameter "${name}" has another value.` })),
    ...args.map((name) => ({ message: `${name} would now be made of other values.` })),
  ];
}

/** A secret that goes only into providers' settings or is used for reading is a credential, and each run has its own. */
function paramsOf({ planner, included }: Round): Input[] {
  const { program } = planner.run;
  const isWritten = (each: Declaration) =>
    each.kind !== "provider" && each.kind !== "ephemeral" && (each.kind !== "data" || planner.ready(each)?.deferred);
  const outputs = planner.options.destroy ? [] : Object.values(program.outputs);
  const written = secretParamsIn([...included.filter(isWritten).map(({ args }) => args), ...outputs]);
  const used = secretParamsIn(program.declarations.map(({ args }) => args));
  const mayBeUsedLater = unresolvedLaters(planner).length > 0;
  return [...program.params.values]
    .filter(([name, { isSecret }]) => !isSecret || written.has(name) || (mayBeUsedLater && !used.has(name)))
    .map(([name, { value, isSecret }]) => ({ name, value, isSecret }));
}

/** The arguments that are partly unknown or write-only, and those of data sources that are read during apply. */
async function hiddenArgumentsOf(round: Round): Promise<Input[]> {
  const { planner, steps, included } = round;
  const inputs = steps.flatMap(({ action, declaration, args, live }) => {
    const isHidden = (name: string) =>
      !isKnown(args.config[name] ?? null) || touchesSecret(writeOnlyPatterns(live.block), [name]);
    return action === "none" ? [] : inputsOf(round, declaration, { ...live, config: args.config }, isHidden);
  });
  for (const read of await deferredReads(planner, included))
    inputs.push(...inputsOf(round, read.declaration, read, () => true));
  return inputs;
}

function inputsOf(
  round: Round,
  { address, args }: ObjectDeclaration,
  { block, config, secrets }: { block: Block; config: ObjectValue; secrets: Secrets },
  isHidden: (name: string) => boolean,
): Input[] {
  return Object.keys(block.fields)
    .filter((name) => config[name] !== null && isHidden(name))
    .map((name) => {
      const source = sourceAt(args, [name]);
      // An ephemeral value is new at each run.
      const references = source?.references.filter(({ target }) => target.kind !== "ephemeral") ?? [];
      const parts = [
        source?.isEphemeral ? UNKNOWN : (config[name] ?? null),
        ...references.map(({ target, path }) => valueAt(round.planner.lookup(target, path).value, path)),
        ...literalsIn(expressionAt(args, [name])),
      ];
      const hasKnownPart = someLeaf(parts, (leaf) => leaf !== UNKNOWN && leaf !== null);
      const value = [parts, references.map(referenceName)];
      return { name: `${address}.${name}`, value, isSecret: hasKnownPart && touchesSecret(secrets, [name]) };
    });
}

/** What the program wrote into templates, and gave to functions. */
function literalsIn(expression: Expression | undefined): Value[] {
  return (expression ? partsOf(expression) : []).flatMap((part): Value[] => {
    if (part.kind === "template") return part.parts.filter((piece) => typeof piece === "string");
    return part.kind === "literal" ? [part.value] : [];
  });
}
