import {
  type Attribute,
  asItems,
  asKeyword,
  asText,
  attributesOf,
  type Block,
  type Content,
  contentOf,
  errorAt,
  problemAt,
  type Range,
} from "../../hcl/index.ts";
import { type Constraint, parseConstraint } from "../../providers/install/constraint.ts";
import { normalizeSource, registryIn } from "../../providers/source-names.ts";
import { messageOf, type Problem } from "../../values/problem.ts";
import { TERRAFORM_PROVIDER } from "../builtin/source.ts";
import { listIn, textIn } from "./arguments.ts";
import { blocksOf } from "./layers.ts";
import type { Requirement, Settings } from "./model.ts";

/** The language is that of OpenTofu 1.11. */
const LANGUAGE_MINOR = 11;

const SCHEMA = {
  attributes: ["required_version", "experiments", "language"],
  // `provider_meta` lets a module's author count its use. It changes no object.
  blocks: { required_providers: [], backend: ["type"], cloud: [], provider_meta: ["provider"], encryption: [] },
};

/** The blocks of override files come last, and so win. */
export function readSettings(blocks: readonly Block[], overrides: readonly Block[]): Settings {
  const read = (list: readonly Block[]) => list.map(({ body }) => contentOf(body, SCHEMA));
  const [own, overriding] = [read(blocks), read(overrides)];
  const contents = [...own, ...overriding];
  const [experiment] = contents.flatMap((content) => listIn(content, "experiments"));
  if (experiment) throw errorAt(experiment.range, 'Stillpoint has no language experiments. Remove "experiments".');
  const all = (type: string) => contents.flatMap((content) => blocksOf(content, type));
  const required = all("required_providers").flatMap(({ body }) => [...attributesOf(body).values()]);
  const versioned = overriding.some(({ attributes }) => attributes.has("required_version")) ? overriding : own;
  const encryption = `"encryption" applies to OpenTofu's state. Stillpoint encrypts the secrets in its own, with the stack's key.`;
  return {
    requirements: new Map(required.map((attribute) => [attribute.name, readRequirement(attribute)])),
    backend: contents.flatMap((content) => content.blocks).findLast(({ type }) => /^(backend|cloud)$/.test(type)),
    warnings: [
      ...versioned.flatMap(versionWarnings),
      ...all("encryption").map(({ headerRange }) => problemAt(headerRange, encryption)),
    ],
  };
}

/** The provider that a module means by a name for which it gives no source. */
export function impliedSource(name: string): string {
  return name === "terraform" ? TERRAFORM_PROVIDER : normalizeSource(name);
}

function readRequirement({ name, expression, range }: Attribute): Requirement {
  const items = asItems(expression) ?? [{ key: undefined, value: expression }];
  const fields = new Map<string, string>();
  for (const { key, value } of items) {
    const field = key ? (asText(key) ?? asKeyword(key)) : "version";
    if (field === "configuration_aliases") continue;
    const text = value.kind === "number" ? value.text : asText(value);
    if ((field !== "source" && field !== "version") || text === undefined)
      throw errorAt(value.range, 'A provider is required as { source = "hashicorp/aws", version = "~> 6.0" }.');
    fields.set(field, text);
  }
  const [source, version] = [fields.get("source"), fields.get("version")];
  constraintAt(version, range);
  if (source === undefined) return { source: impliedSource(name), version, range };
  return { source: normalizeSource(source), registry: registryIn(source), version, range };
}

export function constraintAt(text: string | undefined, range: Range): Constraint {
  try {
    return parseConstraint(text);
  } catch (error) {
    throw errorAt(range, messageOf(error));
  }
}

/** An estate that is pinned to an older Terraform is written in a part of this language. One that needs a newer is not. */
function versionWarnings(content: Content): Problem[] {
  const range = content.attributes.get("required_version")?.range;
  if (!range) return [];
  const text = textIn(content, "required_version");
  const { allows } = constraintAt(text?.replace(/\bv(?=\d)/g, ""), range);
  const allowsAny = (series: string) => Array.from({ length: 32 }, (_, patch) => `${series}.${patch}`).some(allows);
  if (allowsAny(`1.${LANGUAGE_MINOR}`)) return [];
  const message = `This asks for version ${text}, and Stillpoint runs the language of OpenTofu 1.${LANGUAGE_MINOR}.`;
  const older = ["0.12", "0.13", "0.14", "0.15", ...Array.from({ length: LANGUAGE_MINOR }, (_, minor) => `1.${minor}`)];
  if (!older.some(allowsAny)) throw errorAt(range, message);
  return [problemAt(range, message)];
}
