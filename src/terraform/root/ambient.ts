// What Terraform would read by itself, with no flag: `TF_VAR_name`, and the automatic files.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { attributesOf, evaluateConstant, HclError, parseExpression, toEngine } from "../../hcl/index.ts";
import type { Environment } from "../../providers/provider.ts";
import { equal } from "../../values/equality.ts";
import { toPlainJson } from "../../values/json.ts";
import type { Value } from "../../values/value.ts";
import { readBody } from "../config/files.ts";
import { automaticFiles, withoutExcerpts } from "./variables.ts";

export interface Ambient {
  /** An environment variable, or a file. */
  readonly origin: string;
  /** As the environment has it, or else as JSON. */
  readonly text: string;
}

/** It needs no configuration, which may have been deleted since it was translated. */
export function ambientVariables(folder: string, env: Environment, names: readonly string[]): Map<string, Ambient> {
  const found = new Map<string, Ambient>();
  for (const name of names) {
    const text = env[`TF_VAR_${name}`];
    if (text !== undefined) found.set(name, { origin: `TF_VAR_${name}`, text });
  }
  for (const file of existsSync(folder) ? automaticFiles(folder) : [])
    withoutExcerpts(() => {
      for (const { name, expression } of attributesOf(readBody(join(folder, file))).values()) {
        if (!names.includes(name)) continue;
        const { value } = toEngine(evaluateConstant(expression));
        found.set(name, { origin: file, text: typeof value === "string" ? value : toPlainJson(value) });
      }
    });
  return found;
}

/** Either may be a text that spells a value, as a secret parameter does. */
export function saysSame({ text }: Ambient, value: Value): boolean {
  if (text === value) return true;
  const [theirs, ours] = [parsed(text), typeof value === "string" ? parsed(value) : value];
  if (theirs === undefined || ours === undefined) return false;
  return (typeof value !== "string" || typeof ours === "object") && equal("dynamic", theirs, ours);
}

function parsed(text: string): Value | undefined {
  try {
    return toEngine(evaluateConstant(parseExpression(text, "value"))).value;
  } catch (error) {
    if (error instanceof HclError) return undefined;
    throw error;
  }
}
