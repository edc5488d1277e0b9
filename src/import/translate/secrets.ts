// Finds the variables and literals of a configuration that become secrets. They must not stand in the program.
import { basename } from "node:path";
import { type Expression, type HclValue, locationOf, toEngine } from "../../hcl/index.ts";
import { isCredential } from "../../knowledge/conventions/credentials.ts";
import { listSome } from "../../report/text.ts";
import { type BodyTemplate, templateOf } from "../../terraform/bodies/template.ts";
import { providerKey } from "../../terraform/config/arguments.ts";
import type { Variable } from "../../terraform/config/model.ts";
import { type ModuleTree, modulesIn } from "../../terraform/config/tree.ts";
import { indexBy } from "../../values/graph.ts";
import { scalarText } from "../../values/number.ts";
import { ANY, formatPath, type Path } from "../../values/path.ts";
import { isSingle } from "../../values/proposed.ts";
import type { Field } from "../../values/schema.ts";
import { childrenOf, textsIn, unwrap, type Value } from "../../values/value.ts";
import { schemaOf, settingsOf } from "./declarations.ts";
import { type Flow, inBlock, KEY, MEMBER, type Part, type Place, type Placed, Tracer, valuesAt } from "./flow.ts";
import { literalKey, type RootModule, type SecretUse } from "./root-module.ts";
import type { Secrecy } from "./variables.ts";

/** Where a part of an expression's value ends up. */
interface Use extends Placed {
  readonly part: Part;
  readonly to: Flow["to"];
}

type Written = Extract<Expression, { kind: "string" | "number" }>;

/** Notes in `root` the literals to take out, and the parts of variables that can reach a secret. It warns of literals that stay. */
export function findSecrets(root: RootModule): void {
  const { configuration, secretTexts } = root.input;
  const modules = modulesIn(configuration.tree);
  const uses = new Map(modules.map((module) => [module, usesIn(root, module)]));
  const argumentKey = ({ label, path }: SecretUse) => `${label}.${String(path[0])}`;
  const byArgument = new Map(
    [...uses].map(([module, all]) => [
      module,
      indexBy(all, ({ place: { use } }) => (use.path.length === 1 ? [argumentKey(use)] : [])),
    ]),
  );
  const reaching: { literal: Written; use: SecretUse; flow: Flow }[] = [];
  const open = new Set<string>();
  const tracer = new Tracer(configuration.tree, {
    literal(literal, use, flow) {
      if (!root.config.files.some(({ file }) => file === literal.range.source.file)) return;
      const isText = literal.kind === "string";
      if (flow.to === "open") open.add(literalKey(literal));
      else if (flow.to === "secret" && (isText ? literal.value !== "" : flow.isMarked))
        reaching.push({ literal, use, flow });
      // A provider may make a secret of an argument that is none, which only the state shows.
      else if (isText && /^(module|local)\./.test(use.label) && secretTexts.isSecret(literal.value))
        root.secretLiterals.set(literalKey(literal), use);
    },
    variable(name, part, { to }) {
      if (to === "open") root.openVariables.add(name);
      else root.secretParts.set(name, [...(root.secretParts.get(name) ?? []), part]);
    },
    argument: (module, label, name) => byArgument.get(module)?.get(`${label}.${name}`) ?? [],
  });
  for (const use of [...uses.values()].flat()) {
    tracer.trace(use, [], { to: "nowhere" });
    tracer.trace(use, use.part, { to: use.to });
  }
  for (const module of modules.filter((each) => each !== configuration.tree))
    for (const { name, sensitive, ephemeral } of module.config.variables.values())
      if (sensitive || ephemeral) tracer.variable(module, name, [], { to: "secret" });

  // A value that is also used in the open may name an object, which a secret cannot.
  for (const { literal, use, flow } of reaching) {
    const key = literalKey(literal);
    if (!flow.isMixed && !open.has(key) && !root.secretLiterals.has(key)) root.secretLiterals.set(key, use);
  }
  const left = reaching
    .map(({ literal }) => literal)
    .filter((literal) => !root.secretLiterals.has(literalKey(literal)))
    .filter((literal) => literal.kind === "number" || !secretTexts.isOpen(literal.value));
  const places = new Set(
    left.map(({ range }) => locationOf(range)).map(({ file, line }) => `${basename(file)}:${line}`),
  );
  if (places.size > 0)
    root.warnings.push({
      message: `Some text that can become part of a secret is copied into the program: ${listSome([...places], 20)}.`,
      detail: "If it is a secret itself, make it a secret parameter before you commit the program.",
    });
}

/** How to keep a variable's value out of the program. It warns where that is not what the configuration says. */
export function secrecyOf(root: RootModule, variable: Variable, value: HclValue | undefined): Secrecy {
  const { name, sensitive, ephemeral, range } = variable;
  const parts = root.secretParts.get(name) ?? [];
  const isWhollySecret = parts.some((part) => part.length === 0) && !root.openVariables.has(name);
  if (sensitive || ephemeral || (isWhollySecret && value?.kind !== "bool")) return "secret";
  const { secretTexts } = root.input;
  const plain = value ? toEngine(value).value : null;
  const held = textsIn(plain).filter((text) => secretTexts.holderOf(text));
  const hidden = held.find((text) => !secretTexts.isOpen(text));
  const reaching = [
    ...parts.flatMap((part) => valuesAt(plain, part)).flatMap(scalarsIn),
    ...textsIn(plain).filter((text) => isCredential([], text)),
  ];
  const inFiles = new Set(variable.default ? wordsIn(toEngine(variable.default).value) : []);
  const given = reaching.filter((text) => !inFiles.has(text));
  const warn = (message: string, detail: string) =>
    root.warnings.push({ address: `var.${name}`, message, detail, location: locationOf(range) });
  if (hidden !== undefined || given.length > 0) {
    if (value?.kind === "string" && !secretTexts.isOpen(value.value)) return "secret";
    const why =
      hidden === undefined ? "It can become part of a secret" : `It holds a secret of ${secretTexts.holderOf(hidden)}`;
    warn(
      `${why}, so its value is not written into the program.`,
      "The parameter is not secret as a whole, since it may also name objects. Give it through the environment.",
    );
    return { secretParts: [...new Set(parts.flatMap((part) => closedParts(root, plain, part)))] };
  }
  const [doubtful] = held;
  const advice = "If it is a secret, take the default out before you commit the program.";
  if (doubtful !== undefined)
    warn(
      `Its value is in a secret of ${secretTexts.holderOf(doubtful)}, but the state also has it in the open, so it is written into the program.`,
      advice,
    );
  else if (reaching.some((text) => !secretTexts.isOpen(text)))
    warn("Its default can become part of a secret, and is copied into the program.", advice);
  return "open";
}

/** As patterns: where a part holds nothing but text that the state does not have in the open. */
function closedParts(root: RootModule, value: Value, part: Part): string[] {
  const found = part.includes(KEY) ? [] : valuesAt(value, part);
  const texts = found.flatMap(scalarsIn);
  if (texts.length === 0) return [];
  const isClosed = (text: string) => found.flatMap(textsIn).includes(text) && !root.input.secretTexts.isOpen(text);
  if (part.length > 0 && texts.every(isClosed))
    return [formatPath(part.map((step) => (typeof step === "string" ? step : ANY)))];
  const steps = new Set(found.flatMap(childrenOf).map(([step]) => (typeof step === "string" ? step : MEMBER)));
  return [...steps].flatMap((step) => closedParts(root, value, [...part, step]));
}

/** True, false and empty text give nothing away. */
function scalarsIn(value: Value): string[] {
  const text = typeof unwrap(value) === "boolean" ? undefined : scalarText(value);
  return text ? [text] : childrenOf(value).flatMap(([, child]) => scalarsIn(child));
}

function wordsIn(value: Value): string[] {
  const children = childrenOf(value);
  if (children.length === 0) return scalarsIn(value);
  return children.flatMap(([step, child]) => [...(typeof step === "string" ? [step] : []), ...wordsIn(child)]);
}

function usesIn(root: RootModule, module: ModuleTree): Use[] {
  const { config } = module;
  const placeOf = (label: string, stem: string, path: Path = []): Place => ({ module, use: { label, stem, path } });
  const whole = (place: Place, expression: Expression, to: Use["to"]): Use => ({ place, expression, part: [], to });
  const counting = (place: Place, expression: Expression | undefined, kind = "for_each"): Use[] =>
    expression ? [{ place, expression, part: kind === "for_each" ? [KEY] : [], to: "open" }] : [];
  const isRoot = module === root.input.configuration.tree;
  return [
    ...[...config.locals.values()].map(({ name, expression }) =>
      whole(placeOf(`local.${name}`, name), expression, "nowhere"),
    ),
    ...[...config.outputs.values()].map(({ name, value, sensitive }) =>
      whole(placeOf(`output.${name}`, name), value, sensitive ? "secret" : isRoot ? "open" : "nowhere"),
    ),
    ...[...config.providers.values()].flatMap((block) => {
      const place = placeOf(`provider ${providerKey(block)}`, providerKey(block));
      const body = settingsOf(root, block, config);
      return [...counting(place, block.forEach), ...usesInBody(body, inBlock(place, block.forEach), true)];
    }),
    ...[...config.resources].flatMap(([label, block]) => {
      if (block.isInCheck) return [];
      const place = placeOf(label, block.name);
      const { expression, kind } = block.repetition ?? {};
      const body = templateOf(block.body, schemaOf(root, block, config));
      return [...counting(place, expression, kind), ...usesInBody(body, inBlock(place, expression), false)];
    }),
    ...[...config.calls.values()].flatMap(({ name: stem, args, repetition }) => [
      ...counting(placeOf(`module.${stem}`, stem), repetition?.expression, repetition?.kind),
      ...[...args.values()].map(({ name, expression }) =>
        whole(inBlock(placeOf(`module.${stem}`, stem, [name]), repetition?.expression), expression, "nowhere"),
      ),
    ]),
  ];
}

function usesInBody({ fields }: BodyTemplate, outer: Place, isProvider: boolean, isInSecret = false): Use[] {
  return [...fields].flatMap(([name, written]): Use[] => {
    const path = [...outer.use.path, name];
    const place = { ...outer, use: { ...outer.use, path } };
    const isSecret = (field: Field, at: Path) =>
      Boolean(isInSecret || field.sensitive || field.writeOnly || (isProvider && isCredential(at, "")));
    if ("expression" in written) {
      // An attribute may have attributes of its own, of which only some are secret.
      const leaves = (field: Field, at: Path, part: Part): Use[] => {
        const { nested } = field;
        const to = isSecret(field, at) ? "secret" : "open";
        if (!nested || to === "secret") return [{ place, expression: written.expression, part, to }];
        const members: Part = isSingle(nested) ? part : [...part, MEMBER];
        return Object.entries(nested.block.fields).flatMap(([inner, each]) =>
          leaves(each, [...at, inner], [...members, inner]),
        );
      };
      return leaves(written.field, path, []);
    }
    return written.blocks.flatMap(({ body, dynamic }): Use[] => [
      ...(dynamic ? [{ place, expression: dynamic.forEach, part: [KEY], to: "open" } as const] : []),
      ...usesInBody(
        body,
        inBlock(place, dynamic?.forEach, dynamic?.iterator),
        isProvider,
        isInSecret || Boolean(written.field.sensitive || written.field.writeOnly),
      ),
    ]);
  });
}
