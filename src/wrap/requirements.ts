import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { moduleFiles } from "../hcl/module-files.ts";
import {
  asItems,
  asKeyword,
  asText,
  attributesOf,
  type Block,
  type Expression,
  parseFile,
  partialContentOf,
} from "../hcl/syntax/index.ts";
import { namesIn } from "../providers/install/folders.ts";
import { normalizeSource } from "../providers/source-names.ts";
import { messageOf } from "../values/problem.ts";
import { decodeText } from "../values/text.ts";
import type { Invocation } from "./invocation.ts";

export interface Requirement {
  /** In the form that `normalizeSource` gives. */
  readonly source: string;
  readonly constraint: string;
}

interface ModuleManifest {
  readonly Modules?: readonly { readonly Key: string; readonly Dir: string }[];
}

/** What one file says of versions, by the module's own names for providers. */
interface Outline {
  readonly calls: readonly string[];
  readonly required: readonly (readonly [name: string, entry: Expression])[];
  /** The `version` of each `provider` block. */
  readonly configured: readonly (readonly [name: string, version: Expression])[];
}

const BLOCKS = { terraform: [], provider: ["name"], module: ["name"] };

type Warn = (message: string) => void;

/** The version constraints of the root module, and of every module that it calls. */
export async function readRequirements(invocation: Invocation, warn: Warn): Promise<Requirement[]> {
  const { directory, dataDirectory, isOpenTofu } = invocation;
  const manifest = await readFile(join(dataDirectory, "modules", "modules.json"), "utf8").catch(() => "{}");
  const installed = new Map((JSON.parse(manifest) as ModuleManifest).Modules?.map(({ Key, Dir }) => [Key, Dir]));
  const modules = new Map<string, Promise<Outline[]>>();

  async function visit(key: string, folder: string): Promise<Requirement[]> {
    const reading = modules.get(folder) ?? readModule(folder, isOpenTofu, warn);
    modules.set(folder, reading);
    const files = await reading;
    const calls = new Set(files.flatMap(({ calls }) => calls).map((name) => (key ? `${key}.${name}` : name)));
    const below = [...calls].map((call) => {
      const location = installed.get(call);
      // The CLI itself refuses a module that is not installed.
      return location === undefined ? [] : visit(call, resolve(directory, location));
    });
    return [...requirementsOf(files), ...(await Promise.all(below)).flat()];
  }

  return visit("", directory);
}

async function readOutline(file: string): Promise<Outline> {
  const { blocks } = partialContentOf(parseFile(decodeText(await readFile(file)), file), { blocks: BLOCKS });
  const ofType = (type: string): Block[] => blocks.filter((block) => block.type === type);
  return {
    calls: ofType("module").flatMap(({ labels }) => labels),
    required: ofType("terraform")
      .flatMap(({ body }) => partialContentOf(body, { blocks: { required_providers: [] } }).blocks)
      .flatMap(({ body }) => [...attributesOf(body).values()])
      .map(({ name, expression }) => [name, expression]),
    configured: ofType("provider").flatMap(({ labels: [name = ""], body }) => {
      const version = partialContentOf(body, { attributes: ["version"] }).attributes.get("version");
      return version ? [[name, version.expression] as const] : [];
    }),
  };
}

async function readModule(folder: string, isOpenTofu: boolean, warn: Warn): Promise<Outline[]> {
  const used = moduleFiles(await namesIn(folder), isOpenTofu);
  // The CLI explains a broken file better, and then refuses to go on.
  const skip = (file: string, error: unknown) => {
    warn(`Version constraints in ${file} are not checked: ${messageOf(error)}`);
    return { calls: [], required: [], configured: [] };
  };
  const files = used.map((name) => join(folder, name));
  return Promise.all(files.map((file) => readOutline(file).catch((error: unknown) => skip(file, error))));
}

function requirementsOf(files: readonly Outline[]): Requirement[] {
  // An override file's entry replaces the earlier one.
  const entries = new Map(files.flatMap(({ required }) => required));
  return [...entries, ...files.flatMap(({ configured }) => configured)].flatMap(([name, entry]) => {
    const constraint = asText(entry) ?? textAt(entry, "version");
    const source = normalizeSource(textAt(entries.get(name), "source") ?? name);
    return constraint === undefined ? [] : [{ source, constraint }];
  });
}

function textAt(object: Expression | undefined, name: string): string | undefined {
  const item = object && asItems(object)?.find(({ key }) => (asText(key) ?? asKeyword(key)) === name);
  return item && asText(item.value);
}
