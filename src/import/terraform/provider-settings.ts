import {
  type Context,
  evaluate,
  fromEngine,
  type HclValue,
  objectValue,
  type Reference,
  stringValue,
  tupleValue,
  unknownValue,
  withNames,
} from "../../hcl/index.ts";
import type { TerraformInstance, TerraformState } from "../../state/terraform.ts";
import { evaluateBody } from "../../terraform/bodies/evaluate.ts";
import { templateOf } from "../../terraform/bodies/template.ts";
import type { ProviderBlock } from "../../terraform/config/model.ts";
import type { ModuleTree } from "../../terraform/config/tree.ts";
import { eachNames, keyedValue } from "../../terraform/instances/repetition.ts";
import { sourceOf } from "../../terraform/requirements.ts";
import type { TerraformProvider } from "../../terraform/state/addresses.ts";
import type { Path } from "../../values/path.ts";
import { StillpointError } from "../../values/problem.ts";
import type { Block } from "../../values/schema.ts";
import { childrenOf, mapRecord, UNKNOWN, unwrap, type Value, withoutUnknowns } from "../../values/value.ts";
import { NO_SETTINGS, type Settings } from "../settings.ts";
import type { Configuration } from "./configuration.ts";

/** A state names its providers, but holds neither their versions nor their settings. The files beside it do. */
export async function settingsOf(
  { calls, source, alias, key }: TerraformProvider,
  configuration: Configuration,
  state: Pick<TerraformState, "resources">,
  schemaOf: (version: string | undefined) => Promise<Block | undefined>,
): Promise<Settings> {
  const version = configuration.versionOf(source);
  const module = configuration.moduleAt(calls);
  const isWanted = (block: ProviderBlock) =>
    module && sourceOf(module.config, block.name) === source && block.alias === alias;
  const block = [...(module?.config.providers.values() ?? [])].find(isWanted);
  const schema = block && (await schemaOf(version));
  if (!module || !block || !schema) return { ...NO_SETTINGS, version };
  const context = withNames(new StoredNames(module, state), boundNames(module, block, key));
  const { value, sensitive, ephemeral } = await evaluateBody(templateOf(block.body, schema), context, false);
  const config = mapRecord(value, withoutUnknowns);
  return {
    version,
    config,
    secrets: [...sensitive, ...ephemeral],
    unresolved: unknownsIn(value, []),
    isComplete: true,
  };
}

function boundNames({ statics }: ModuleTree, { forEach }: ProviderBlock, key: string | undefined) {
  if (!forEach || key === undefined) return {};
  const all = keyedValue(statics.evaluate(forEach), forEach.range);
  return eachNames(stringValue(key), ("entries" in all && all.entries.get(key)) || unknownValue());
}

function unknownsIn(value: Value, path: Path): Path[] {
  if (unwrap(value) === UNKNOWN) return [path];
  return childrenOf(value).flatMap(([step, child]) => unknownsIn(child, [...path, step]));
}

/** A module's names, with its objects as the state holds them. Whatever else is asked for is unknown. */
class StoredNames implements Context {
  readonly host;
  readonly #open = new Set<string>();

  constructor(
    private readonly module: ModuleTree,
    private readonly state: Pick<TerraformState, "resources">,
  ) {
    this.host = module.statics.host;
  }

  resolve(reference: Reference) {
    const { root } = reference;
    const names = reference.steps.map((step) => (step.kind === "attribute" ? step.name : ""));
    if (root === "data") return { value: this.#stored("data", names), steps: 2 };
    if (root === "local") return { value: this.#local(names[0] ?? ""), steps: 1 };
    if (!["var", "path", "terraform", "tofu"].includes(root))
      return { value: this.#stored("managed", [root, ...names]), steps: 1 };
    try {
      return this.module.statics.resolve(reference);
    } catch (error) {
      if (!(error instanceof StillpointError)) throw error;
      return { value: unknownValue(), steps: 1 };
    }
  }

  #local(name: string): HclValue {
    const local = this.module.config.locals.get(name);
    if (!local || this.#open.has(name)) return unknownValue();
    this.#open.add(name);
    const value = evaluate(local.expression, this);
    this.#open.delete(name);
    return value;
  }

  #stored(mode: string, [type, name]: readonly string[]): HclValue {
    const module = this.module.path.map((call) => `module.${call}`).join(".");
    const resource = this.state.resources.find(
      (one) => (one.module ?? "") === module && one.mode === mode && one.type === type && one.name === name,
    );
    const instances = resource?.instances.filter(({ deposed }) => !deposed) ?? [];
    const objectOf = ({ attributes, sensitive_attributes }: TerraformInstance) =>
      fromEngine(attributes ?? UNKNOWN, "dynamic", sensitive_attributes);
    const [first] = instances;
    if (first?.index_key === undefined) return first ? objectOf(first) : unknownValue();
    if (typeof first.index_key === "number") return tupleValue(instances.map(objectOf));
    return objectValue(instances.map((instance) => [String(instance.index_key), objectOf(instance)]));
  }
}
