import { Names, snakeCase } from "../program/identifiers.ts";
import { RESERVED_VARIABLES } from "../terraform/config/named-values.ts";
import { toPlainJson } from "../values/json.ts";
import type { Value } from "../values/value.ts";
import { type Body, type Hcl, type HclBlock, literal, name } from "./hcl.ts";
import { valueHcl } from "./hcl-values.ts";

interface Variable {
  readonly name: string;
  readonly value: Value;
  /** Its value goes into the variables file. */
  isSaved: boolean;
}

/** The secrets of an export. None of them is written into a .tf file. */
export class Variables {
  readonly #names = new Names(RESERVED_VARIABLES, "_");
  readonly #all = new Map<string, Variable>();

  get blocks(): HclBlock[] {
    return [...this.#all.values()].map((variable) => {
      const type: Body = typeof variable.value === "string" ? [["type", name("string")]] : [];
      return { type: "variable", labels: [variable.name], body: [...type, ["sensitive", literal(true)]] };
    });
  }

  get values(): Body {
    return [...this.#all.values()].filter(({ isSaved }) => isSaved).map((one) => [one.name, valueHcl(one.value)]);
  }

  /** Those that the user must set. */
  get unsaved(): string[] {
    return [...this.#all.values()].filter(({ isSaved }) => !isSaved).map((variable) => variable.name);
  }

  use(stem: string, value: Value, isSaved = true): Hcl {
    const key = `${stem}=${toPlainJson(value)}`;
    const variable = this.#all.get(key) ?? { name: this.#names.take(snakeCase(stem)), value, isSaved };
    variable.isSaved ||= isSaved;
    this.#all.set(key, variable);
    return name(`var.${variable.name}`, [[]]);
  }
}
