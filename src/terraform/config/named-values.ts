import {
  applyConstraint,
  type Block,
  type Content,
  errorAt,
  evaluateConstant,
  type HclValue,
  type Range,
  SENSITIVE,
  typeConstraintOf,
  ValueError,
  withMarks,
} from "../../hcl/index.ts";
import { conditionsIn, dependenciesIn, flagIn, nameOf, textIn } from "./arguments.ts";
import { layersOf, mergedContent, requiredIn } from "./layers.ts";
import type { Output, Variable } from "./model.ts";

const DESCRIBING = ["description", "deprecated", "sensitive", "ephemeral"];
/** Terraform keeps these names for the arguments of a module block. */
export const RESERVED_VARIABLES = [
  "source",
  "version",
  "providers",
  "count",
  "for_each",
  "lifecycle",
  "depends_on",
  "locals",
];

/** A block, then those that override it. */
export type Overridden = readonly [Block, ...Block[]];

function described(block: Block, content: Content) {
  return {
    name: nameOf(block),
    range: block.headerRange,
    description: textIn(content, "description"),
    deprecated: textIn(content, "deprecated"),
    sensitive: flagIn(content, "sensitive") ?? false,
    ephemeral: flagIn(content, "ephemeral") ?? false,
  };
}

export function readVariable(blocks: Overridden): Variable {
  const attributes = [...DESCRIBING, "type", "default", "nullable"];
  const content = mergedContent(layersOf(blocks), { attributes, blocks: { validation: [] } });
  const type = content.attributes.get("type");
  const variable: Variable = {
    ...described(blocks[0], content),
    constraint: type && typeConstraintOf(type.expression),
    typeExpression: type?.expression,
    nullable: flagIn(content, "nullable") ?? true,
    validations: conditionsIn(content, "validation"),
  };
  if (RESERVED_VARIABLES.includes(variable.name))
    throw errorAt(variable.range, `"${variable.name}" cannot name a variable, since a module block uses it.`);
  const fallback = content.attributes.get("default")?.expression;
  return fallback ? { ...variable, default: fitted(variable, evaluateConstant(fallback), fallback.range) } : variable;
}

/** A value as the variable takes it: of its type, and with defaults filled in. `range` is where it was given. */
export function fitted(variable: Variable, value: HclValue, range: Range): HclValue {
  const { name, constraint, nullable, sensitive, ephemeral } = variable;
  if (value.kind === "null" && !nullable) {
    if (variable.default) return variable.default;
    throw errorAt(range, `The variable "${name}" cannot be null.`);
  }
  const isSecret = sensitive || ephemeral;
  try {
    if (!constraint) return value;
    // Only a value that is marked keeps its keys out of the error.
    if (isSecret) applyConstraint(withMarks(value, SENSITIVE), constraint);
    return applyConstraint(value, constraint);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    // The error would show the line on which a secret is written.
    throw errorAt(
      isSecret ? variable.range : range,
      `The value of the variable "${name}" is not valid: ${error.message}.`,
    );
  }
}

export function readOutput(blocks: Overridden): Output {
  const attributes = [...DESCRIBING, "value", "depends_on"];
  const content = mergedContent(layersOf(blocks), { attributes, blocks: { precondition: [] } });
  return {
    ...described(blocks[0], content),
    value: requiredIn(content, "value", blocks[0].headerRange).expression,
    dependsOn: dependenciesIn(content),
    preconditions: conditionsIn(content, "precondition"),
  };
}
