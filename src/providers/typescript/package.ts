import { setMaxListeners } from "node:events";
import type { Kind } from "../../values/address.ts";
import { messageOf, StillpointError } from "../../values/problem.ts";
import { type ObjectValue, own } from "../../values/value.ts";
import { failure, type Provider, type ProviderPackage, type ProviderSchemas, type Reply } from "../provider.ts";
import { normalizeSource } from "../source-names.ts";
import type { HandlerContext, Implementation, ProviderDefinition, TypeDefinition } from "./definition.ts";
import type { Fields } from "./fields.ts";
import { mergeAnswer } from "./plain.ts";
import { withDefaults } from "./planning.ts";
import { argumentsOf, attributesOf, ResourceType } from "./resource.ts";
import { schemasOf } from "./schemas.ts";

type Surroundings = Omit<HandlerContext, "client" | "signal">;

export function typescriptPackage(definition: ProviderDefinition, surroundings: Surroundings): ProviderPackage {
  if (!/^[\w-]+\/[\w-]+$/.test(definition.source)) {
    throw new StillpointError(`A provider's source must be NAMESPACE/NAME, not ${JSON.stringify(definition.source)}.`);
  }
  const schemas = schemasOf(definition);
  return {
    source: normalizeSource(definition.source),
    version: "",
    schemas: async () => schemas,
    start: async () => startProvider(definition, schemas, surroundings),
  };
}

function startProvider(code: Implementation, schemas: ProviderSchemas, surroundings: Surroundings): Provider {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const { directory, env, isDestroying, progress } = surroundings;
  const base = { directory, env, isDestroying, progress, signal: stopping.signal };
  let connected: HandlerContext | undefined;

  const context = () => {
    if (!connected) throw new Error(`${code.source} is not configured`);
    return connected;
  };
  const find = <Definition>(kind: Kind, types: Readonly<Record<string, Definition>> | undefined, type: string) => {
    const definition = own(types ?? {}, type);
    const schema = schemas.get(kind, type);
    if (!definition || !schema) throw new Error(`${code.source} has no ${kind} type ${JSON.stringify(type)}`);
    return { definition, schema };
  };
  const resource = (type: string) => {
    const { definition, schema } = find("resource", code.resources, type);
    return new ResourceType(type, definition, schema);
  };

  async function configure(config: ObjectValue) {
    const settings = argumentsOf(code.config ?? {}, config);
    connected = { ...base, client: code.connect ? await code.connect(settings, base) : settings };
  }

  async function readData(type: string, config: ObjectValue) {
    const { definition, schema } = find("data", code.data, type);
    const answer = await definition.read(argumentsOf(definition.fields, config), context());
    return mergeAnswer(schema.block, withDefaults(definition.fields, config), answer);
  }

  async function openEphemeral(type: string, config: ObjectValue) {
    const { definition, schema } = find("ephemeral", code.ephemeral, type);
    const answer = await definition.open(argumentsOf(definition.fields, config), context());
    const attributes = mergeAnswer(schema.block, withDefaults(definition.fields, config), answer);
    // Closing is cleanup, which an interrupted run needs too.
    const cleanup = { ...context(), signal: new AbortController().signal };
    return { attributes, close: async () => void (await definition.close?.(attributesOf(attributes), cleanup)) };
  }

  return {
    configure: (config) => reply(() => configure(config)),
    async validate(kind, type, config) {
      const types = { resource: code.resources, data: code.data, ephemeral: code.ephemeral }[kind];
      try {
        const { definition } = find<TypeDefinition<Fields>>(kind, types, type);
        const args = argumentsOf(definition.fields, config);
        await definition.validate?.(args);
        return [];
      } catch (error) {
        return [{ severity: "error", summary: messageOf(error) }];
      }
    },
    upgrade: (type, stored) => reply(() => resource(type).upgrade(stored)),
    move: (type, from) => reply(() => Promise.reject(new Error(`${from.type} cannot be converted to ${type}`))),
    read: (type, current) => reply(() => resource(type).read(current, context())),
    lookUp: (type, id) => reply(() => resource(type).lookUp(id, context())),
    plan: (type, request) => reply(() => resource(type).plan(request, context())),
    apply: async (type, request) => resource(type).apply(request, context()),
    delete: async (type, prior) => resource(type).delete(prior, context()),
    readData: (type, config) => reply(() => readData(type, config)),
    openEphemeral: (type, config) => reply(() => openEphemeral(type, config)),
    stop: async () => stopping.abort(new Error("Interrupted")),
    async close() {
      const closing = connected;
      connected = undefined;
      stopping.abort(new Error("The provider was closed"));
      if (closing) await reply(async () => code.disconnect?.(closing.client)).catch(() => {});
    },
  };
}

async function reply<T>(answer: () => Promise<T>): Promise<Reply<T>> {
  try {
    return { value: await answer(), warnings: [] };
  } catch (error) {
    throw failure(messageOf(error));
  }
}
