import { bridgedSource } from "../../knowledge/other-tools/pulumi.ts";
import { partsOf } from "../../knowledge/other-tools/pulumi-types.ts";
import { normalizeSource } from "../../providers/source-names.ts";
import { parseJson, toPlainJson } from "../../values/json.ts";
import { formatPath, type Path } from "../../values/path.ts";
import { StillpointError } from "../../values/problem.ts";
import { type Block, blockType } from "../../values/schema.ts";
import { isObject, mapRecord, type ObjectValue, type Value } from "../../values/value.ts";
import type { Connection } from "../connection.ts";
import type { Connections } from "../connections.ts";
import { type ProviderName, providerKey, Refusal } from "../model.ts";
import { NO_SETTINGS, type Settings } from "../settings.ts";
import { plainName, takeName } from "./addresses.ts";
import { clusterSettings, isKubernetes } from "./kubernetes.ts";
import { convert, fieldFor, fieldsOf, isReserved } from "./properties.ts";
import { isProvider, type PulumiResource } from "./stack.ts";
import { readProperties } from "./values.ts";

/** They say which Pulumi plugin to run. */
const PLUGIN_SETTINGS = ["version", "pluginDownloadURL"];

/** Which Terraform provider, with which settings, takes the place of each of Pulumi's. */
export class Providers {
  readonly #records: ReadonlyMap<string, PulumiResource>;
  /** By package and settings for a default provider, and by URN and settings for the others. */
  readonly #names = new Map<string, ProviderName>();
  readonly #taken = new Set<string>();

  constructor(
    resources: readonly PulumiResource[],
    private readonly connections: Connections,
  ) {
    this.#records = new Map(resources.filter(isProvider).map((each) => [`${each.urn}::${each.id}`, each]));
  }

  /** Starts the resource's provider if need be. Call it for one at a time. `type` is what the user says that it is. */
  async connect(resource: PulumiResource, type: string | undefined): Promise<Connection> {
    const record = this.#records.get(resource.provider ?? "");
    if (!record) throw new Refusal("The export has no record of its provider.");
    const { source, version } = this.#origin(partsOf(resource.type).package, record, type);
    const name = this.#nameOf(source, record);
    const findSettings = async () => {
      const block = await this.connections.settingsSchema(name, version);
      if (!block) return { ...NO_SETTINGS, version };
      return { ...(isKubernetes(resource) ? clusterSettings(record.inputs) : settingsOf(record, block)), version };
    };
    await this.connections.prepare(name, findSettings).catch((error: unknown) => {
      // A cluster that is out of reach must not hold up the resources that it runs on.
      throw isKubernetes(resource) && error instanceof StillpointError ? new Refusal(error.message) : error;
    });
    return this.connections.get(name);
  }

  /** One of its provider's settings, as Pulumi had it. */
  setting({ provider = "" }: PulumiResource, name: string): Value {
    return this.#records.get(provider)?.inputs.values[name] ?? null;
  }

  /** Pulumi's version numbers are its own, so only a package that was made from a registry's provider names one. */
  #origin(name: string, record: PulumiResource, type: string | undefined): { source: string; version?: string } {
    const remote = remoteOf(record);
    if (remote) return remote;
    const usual = bridgedSource(name);
    const nameIn = (source: string) => source.slice(source.lastIndexOf("/") + 1).replace(/-beta$/, "");
    const names = [name, usual && nameIn(usual), type?.split("_")[0]];
    const known = this.connections.known.map(({ source }) => source);
    const source = known.find((each) => each === usual) ?? known.find((each) => names.includes(nameIn(each))) ?? usual;
    if (source) return { source };
    throw new Refusal(
      `It is not known which Terraform provider the package ${name} is built on. Name its source in --providers FILE.`,
    );
  }

  #nameOf(source: string, record: PulumiResource): ProviderName {
    // Each version of a package has a default provider of its own.
    const isDefault = /^default(?:_\d.*)?$/.test(record.name);
    const key = `${source} ${isDefault ? "" : record.urn} ${toPlainJson(ownSettings(record))}`;
    const known = this.#names.get(key);
    if (known) return known;
    const keyOf = (alias: string) => providerKey({ source, alias: alias || undefined });
    const alias = takeName(this.#taken, [...(isDefault ? [""] : []), plainName(record.name)], keyOf) || undefined;
    this.#names.set(key, { source, alias });
    return { source, alias };
  }
}

function ownSettings({ inputs }: PulumiResource): ObjectValue {
  const entries = Object.entries(inputs.values).filter(
    ([name]) => !isReserved(name) && !PLUGIN_SETTINGS.includes(name),
  );
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

function decoded(text: Value | undefined): Value | undefined {
  try {
    return typeof text === "string" ? parseJson(text) : text;
  } catch {
    return text;
  }
}

/** What `pulumi package add terraform-provider SOURCE` was given. */
function remoteOf({ inputs }: PulumiResource): { source: string; version: string } | undefined {
  const { __internal: internal } = inputs.values;
  const encoded = isObject(internal) ? internal.parameterization : undefined;
  const parameters = typeof encoded === "string" ? decoded(Buffer.from(encoded, "base64").toString()) : undefined;
  const { url, version } =
    isObject(parameters) && isObject(parameters.remote) ? parameters.remote : ({} as ObjectValue);
  return typeof url === "string" && typeof version === "string" ? { source: normalizeSource(url), version } : undefined;
}

/** Pulumi stores every setting as text, in JSON unless it is a string. */
export function settingsOf(record: PulumiResource, block: Block): Settings {
  const type = blockType(block);
  const fields = fieldsOf(type) ?? {};
  const { values, secrets } = readProperties(
    mapRecord(ownSettings(record), (value, name) =>
      fields[fieldFor(name, fields) ?? ""] === "string" ? value : (decoded(value) ?? null),
    ),
  );
  const converted = convert({ values, secrets: [...record.inputs.secrets, ...secrets] }, type, {});
  const fieldPath = ([first, ...rest]: Path): Path => [fieldFor(String(first), fields) ?? String(first), ...rest];
  const unresolved = converted.unmatched.map(fieldPath);
  const [name] = unresolved[0] ?? [];
  const remedy = `The Terraform provider does not take them in this form. In --providers FILE, give what it takes, or drop one with \`${formatPath([name ?? ""])}: null\`.`;
  return { config: converted.attributes, secrets: converted.secrets, unresolved, remedy, isComplete: true };
}
