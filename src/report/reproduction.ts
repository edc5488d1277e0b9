import type { Reproduction } from "../engine/commands/reproduction.ts";
import { isList, isObject, type Value } from "../values/value.ts";
import { renderJson } from "./json.ts";
import { safeLine } from "./text.ts";

/** Markdown. All that comes from a user or a provider is in indented code blocks, where it stays text. */
export function renderReproduction(found: Reproduction, stillpoint: string): string {
  const { provider, differences } = found;
  const code = (lines: readonly string[]) => lines.map((line) => `    ${safeLine(line)}`).join("\n");
  const json = (data: unknown) => code(renderJson(data).split("\n"));
  const described = differences.map(({ path, verdict, wanted, observed, reason }) =>
    code([
      `${path || "the whole resource"}: ${verdict}`,
      `  sent       ${renderJson(wanted, "line")}`,
      `  read back  ${renderJson(observed, "line")}`,
      `  ${reason}`,
    ]),
  );
  const sections = [
    "## Versions",
    code([`${provider.source} ${provider.version}`.trimEnd(), `Stillpoint ${stillpoint}`]),
    "## What differs after a successful write",
    ...(described.length > 0 ? described : ["Nothing: each value is read back as it was sent."]),
    // Only a plugin has a version, and only a plugin can be installed by another tool.
    ...(provider.version
      ? [
          "## To reproduce",
          "Apply this as `main.tf.json`, with your own provider settings and secrets, then plan again. References have been replaced with their values.",
          json(configurationOf(found)),
        ]
      : ["## Arguments", "References have been replaced with their values.", json(found.arguments)]),
    found.changePlanned ? "## What the change that is now planned would send" : "## What was sent",
    json(found.sent),
    "## What was read back",
    json(found.readBack),
  ];
  return sections.join("\n\n");
}

function configurationOf({ type, provider, arguments: given }: Reproduction) {
  // Terraform looks for a resource's provider under the first word of its type, also for one such as google-beta.
  const [localName = type] = type.split("_");
  return {
    terraform: { required_providers: { [localName]: { source: provider.source, version: provider.version } } },
    resource: { [type]: { example: withoutTemplates(given) } },
  };
}

/** In a `.tf.json` file, each string and each key of a map is a template. */
function withoutTemplates(value: Value): Value {
  if (typeof value === "string") return literalText(value);
  if (isList(value)) return value.map(withoutTemplates);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [literalText(key), withoutTemplates(item)]));
}

/** Doubling works for one sign. In a longer run, HCL would pair them up differently. */
function literalText(text: string): string {
  return text.replace(/([$%]+)(\{?)/g, (all, signs: string, brace: string) => {
    if (!brace) return all;
    return signs.length === 1 ? signs + all : `\${"${signs}"}{`;
  });
}
