import { ARGUMENT_NAMES, ATTRIBUTE_NAMES } from "../program/types/declarations.ts";
import type { Type } from "../values/schema.ts";
import type { ModuleConfig, Output, Variable } from "./config/model.ts";
import type { Node } from "./instances/nodes.ts";

/** A module's `ModuleShape`, as TypeScript text. The outputs have the types that `validate` has found for them. */
export function declareModule(config: ModuleConfig, outputs?: ReadonlyMap<string, Node>): string {
  const inputs = [...config.variables.values()].map((variable) => {
    const type = typeText(variable.constraint?.type ?? "dynamic", true);
    return `${comment(variable)}${JSON.stringify(variable.name)}${variable.default ? `?: Opt<${type}>` : `: Input<${type}> | null`};\n`;
  });
  const results = [...config.outputs.values()]
    .filter(({ ephemeral }) => !ephemeral)
    .map((output) => {
      const type = typeText(outputs?.get(output.name)?.standIn.type ?? "dynamic", false);
      return `${comment(output)}${JSON.stringify(output.name)}: ${type};\n`;
    });
  // An empty type would accept any input.
  return `{\ninputs: {\n${inputs.join("") || "[none: string]: never;\n"}};\noutputs: {\n${results.join("")}};\n}`;
}

function typeText(type: Type, isInput: boolean): string {
  if (typeof type === "string") return (isInput ? ARGUMENT_NAMES : ATTRIBUTE_NAMES)[type];
  if (type[0] === "tuple") return `readonly [${type[1].map((item) => typeText(item, isInput)).join(", ")}]`;
  if (type[0] === "map") return `Dict<${typeText(type[1], isInput)}>`;
  if (type[0] !== "object") return `ReadonlyArray<${typeText(type[1], isInput)}>`;
  const [, attributes, optional = []] = type;
  const members = Object.entries(attributes).map(([name, inner]) => {
    const text = typeText(inner, isInput);
    return `${JSON.stringify(name)}${optional.includes(name) ? `?: ${text} | null | undefined` : `: ${text}${isInput ? " | null" : ""}`}`;
  });
  return `{ ${members.join("; ")} }`;
}

function comment({ description, deprecated }: Variable | Output): string {
  const plain = (text: string) => text.trim().replaceAll("*/", "*\\/").replaceAll("@", "\\@");
  const parts = [description && plain(description), deprecated && `@deprecated ${plain(deprecated)}`].filter(Boolean);
  return parts.length > 0 ? `/** ${parts.join("\n")} */\n` : "";
}
