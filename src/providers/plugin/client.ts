import type { Kind } from "../../values/address.ts";
import { extended } from "../../values/extended.ts";
import { messageOf } from "../../values/problem.ts";
import type { Schema } from "../../values/schema.ts";
import { isEmpty, isKnown, mapRecord, type ObjectValue, type Value, withoutUnknowns } from "../../values/value.ts";
import { GrpcError } from "../grpc/client.ts";
import {
  type ApplyRequest,
  type Diagnostic,
  failure,
  type Identity,
  invalidPlan,
  isError,
  type OpenEphemeral,
  type PlannedObject,
  type PlanRequest,
  type Provider,
  ProviderCrash,
  ProviderError,
  type RemoteObject,
  type Reply,
  type StoredObject,
  TERRAFORM_VERSION,
  type WriteResult,
} from "../provider.ts";
import { qualifiedSource } from "../source-names.ts";
import * as calls from "./calls.ts";
import { capabilities } from "./calls.ts";
import { ENCODED_NULL, type Encoded, encode } from "./codec.ts";
import { NotSent } from "./connection.ts";
import { diagnosticsOf, pathFromWire, warningsOf } from "./diagnostics.ts";
import { callFunction } from "./functions.ts";
import { keepRenewed } from "./lease.ts";
import { planFaults } from "./plan-validity.ts";
import type { Decoded, Encodable, Fields } from "./protobuf.ts";
import type { Caller } from "./recycling-connection.ts";
import { decodeObject, privateBytes, ResourceCodec, rawJson } from "./resource-codec.ts";
import type { PluginSchemas } from "./schemas.ts";
import type { ValidateOnce } from "./validated-settings.ts";

const NO_OBJECT: Diagnostic = {
  severity: "error",
  summary: "The provider returned no object",
  detail: "It reported no error, so it has probably written the object and then failed to find it again.",
};

/** A provider configuration that runs as a plugin process. */
export class PluginProvider implements Provider {
  readonly #connection: Caller;
  readonly #schemas: PluginSchemas;
  readonly #meta: Encoded | undefined;
  #configured = false;

  constructor(
    connection: Caller,
    schemas: PluginSchemas,
    private readonly validateOnce: ValidateOnce = (_settings, validate) => validate(),
  ) {
    this.#connection = connection;
    this.#schemas = schemas;
    this.#meta = schemas.hasMeta ? ENCODED_NULL : undefined;
  }

  async configure(settings: ObjectValue): Promise<Reply<void>> {
    // A second call would silently redirect the first configuration's resources.
    if (this.#configured) throw new Error(`The provider ${this.#connection.source} is configured already`);
    this.#configured = true;
    const config = encode(this.#schemas.config, settings);
    const validate = async () => warningsOf(await this.#call(calls.ValidateProvider, { config }));
    // With nothing to validate only a busy machine makes it slow, and every later run would pay for the mark's hash.
    const warnings = await (isEmpty(settings) ? validate() : this.validateOnce(config.msgpack, validate));
    const reply = await this.#call(calls.Configure, { terraformVersion: TERRAFORM_VERSION, config, capabilities });
    return { value: undefined, warnings: [...(this.#schemas.warnings ?? []), ...warnings, ...warningsOf(reply)] };
  }

  async validate(kind: Kind, typeName: string, value: ObjectValue): Promise<readonly Diagnostic[]> {
    const config = encode(this.#schema(kind, typeName).block, value);
    const request = kind === "resource" ? { typeName, config, capabilities } : { typeName, config };
    return diagnosticsOf(await this.#call(calls.Validate[kind], request));
  }

  async upgrade(typeName: string, stored: StoredObject): Promise<Reply<RemoteObject>> {
    const codec = this.#codec(typeName);
    const version = stored.schemaVersion;
    refuseNewer("schema", version, codec.schema);
    const raw = codec.rawState(stored.attributes, version);
    const reply = await this.#call(calls.UpgradeState, { typeName, version, raw });
    const warnings = warningsOf(reply);
    const { attributes } = present(codec.decode(reply), "upgraded");
    const upgraded = stored.identity && (await this.#upgradeIdentity(typeName, stored.identity));
    const identity = upgraded?.value;
    const notes = { ...(stored.private ? { private: stored.private } : {}), ...(identity && { identity }) };
    return { value: { attributes, ...notes }, warnings: [...warnings, ...(upgraded?.warnings ?? [])] };
  }

  async move(
    typeName: string,
    { source, type, stored }: { source: string; type: string; stored: StoredObject },
  ): Promise<Reply<RemoteObject>> {
    if (!this.#schemas.capabilities.move) {
      throw failure(`The provider ${this.#connection.source} cannot convert a ${type} to a ${typeName}`);
    }
    const reply = await this.#call(calls.Move, {
      typeName,
      sourceProvider: qualifiedSource(source),
      sourceType: type,
      sourceVersion: stored.schemaVersion,
      raw: rawJson(stored.attributes),
      private: privateBytes(stored.private),
      rawIdentity: stored.identity && rawJson(stored.identity.value),
      identityVersion: stored.identity?.version,
    });
    const warnings = warningsOf(reply);
    return { value: present(this.#codec(typeName).decode(reply), "converted"), warnings };
  }

  async read(typeName: string, current: RemoteObject): Promise<Reply<RemoteObject | null>> {
    const codec = this.#codec(typeName);
    const reply = await this.#call(calls.Read, {
      typeName,
      state: codec.encode(current.attributes),
      private: privateBytes(current.private),
      identity: codec.encodeIdentity(current.identity?.value),
      meta: this.#meta,
      capabilities,
    });
    const warnings = warningsOf(reply);
    const object = codec.decode(reply);
    return { value: object && storable(object), warnings };
  }

  async lookUp(typeName: string, id: string | ObjectValue): Promise<Reply<RemoteObject | null>> {
    const codec = this.#codec(typeName);
    if (typeof id !== "string" && !codec.identitySchema) throw failure(`A ${typeName} can be found only by its id`);
    const target = typeof id === "string" ? { id } : { identity: codec.encodeIdentity(id) };
    const reply = await this.#call(calls.Import, { typeName, capabilities, ...target });
    const warnings = warningsOf(reply);
    // Older providers add related objects of other types, such as a bucket's policy.
    const [first, ...others] = reply.imported.filter((imported) => imported.typeName === typeName);
    if (others.length > 0) throw failure(`That id names ${others.length + 1} objects of type ${typeName}`);
    const stub = first && codec.decode(first);
    if (!stub) return { value: null, warnings };
    const read = await this.read(typeName, stub);
    return { value: read.value, warnings: [...warnings, ...read.warnings] };
  }

  async plan(typeName: string, request: PlanRequest): Promise<Reply<PlannedObject>> {
    const codec = this.#codec(typeName);
    const reply = await this.#plan(typeName, request);
    const warnings = warningsOf(reply);
    const planned = present(codec.decode(reply), "planned");
    const requiresReplace = reply.requiresReplace.map(pathFromWire);
    const versions = { prior: request.prior?.attributes ?? null, config: request.config, planned: planned.attributes };
    // The old SDK cannot keep the contract, and says so in each answer.
    const faults = reply.legacy ? [] : planFaults(codec.schema.block, versions);
    return { value: extended(planned, { requiresReplace, ...(faults.length > 0 && { faults }) }), warnings };
  }

  async planDelete(typeName: string, prior: RemoteObject): Promise<Reply<void>> {
    return { value: undefined, warnings: (await this.#planDelete(typeName, prior)).warnings };
  }

  async apply(typeName: string, { prior, planned, config, isFollowUp }: ApplyRequest): Promise<WriteResult> {
    if (planned.faults) return refusal(prior, invalidPlan(planned.faults));
    const codec = this.#codec(typeName);
    const written = await this.#write(
      typeName,
      prior,
      {
        planned: codec.encode(planned.attributes),
        config: codec.encode(config),
        private: privateBytes(planned.private),
        identity: codec.encodeIdentity(planned.identity?.value),
      },
      isFollowUp ? this.#connection.callApart : undefined,
    );
    const { object, diagnostics } = written;
    if (!object && diagnostics.some(isError)) return { ...written, object: prior };
    if (!object) return { object: prior, diagnostics: [...diagnostics, NO_OBJECT], outcome: "unknown" };
    if (isKnown(object.attributes)) return written;
    const summary = "The provider left a value unknown after apply";
    return { object: storable(object), diagnostics: orError(diagnostics, summary) };
  }

  async delete(typeName: string, prior: RemoteObject): Promise<WriteResult> {
    const plan = await this.#planDelete(typeName, prior).catch(asValue);
    if (plan instanceof ProviderError) return refusal(prior, plan);
    const written = await this.#write(typeName, prior, {
      planned: ENCODED_NULL,
      config: ENCODED_NULL,
      private: plan.value,
      identity: this.#codec(typeName).encodeIdentity(prior.identity?.value),
    });
    const diagnostics = [...plan.warnings, ...written.diagnostics];
    if (!written.object) return { ...written, object: diagnostics.some(isError) ? prior : null, diagnostics };
    const summary = "The provider still returned the object after deleting it";
    return { object: storable(written.object), diagnostics: orError(diagnostics, summary) };
  }

  async readData(typeName: string, value: ObjectValue): Promise<Reply<ObjectValue>> {
    const { block } = this.#schema("data", typeName);
    const config = encode(block, value);
    const reply = await this.#call(calls.ReadData, { typeName, config, meta: this.#meta, capabilities });
    const warnings = warningsOf(reply);
    const attributes = present(decodeObject(block, reply.state), "data");
    if (!isKnown(attributes)) throw failure("The provider left a value unknown after reading it");
    return { value: attributes, warnings };
  }

  async openEphemeral(typeName: string, value: ObjectValue): Promise<Reply<OpenEphemeral>> {
    const { block } = this.#schema("ephemeral", typeName);
    const reply = await this.#call(calls.OpenEphemeral, { typeName, config: encode(block, value), capabilities });
    const warnings = warningsOf(reply);
    const attributes = present(decodeObject(block, reply.result), "ephemeral");
    const lease = keepRenewed({ call: this.#call.bind(this) }, typeName, reply);
    return { value: { attributes, ...lease }, warnings };
  }

  async callFunction(name: string, args: readonly Value[]): Promise<Value> {
    const signature = this.#schemas.functions().get(name);
    if (!signature) throw failure(`The provider ${this.#connection.source} has no function ${name}`);
    return callFunction((request) => this.#call(calls.CallFunction, request), name, signature, args);
  }

  async stop(): Promise<void> {
    // It is only advice, and the calls in flight report a provider that has died.
    await this.#call(calls.Stop, {}).catch(() => {});
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  #plan(
    typeName: string,
    {
      prior,
      proposed,
      config,
      replacedPrivate,
    }: Omit<PlanRequest, "proposed" | "config"> & Record<"proposed" | "config", Value>,
  ) {
    const codec = this.#codec(typeName);
    return this.#call(calls.Plan, {
      typeName,
      prior: codec.encode(prior?.attributes ?? null),
      proposed: codec.encode(proposed),
      config: codec.encode(config),
      private: privateBytes(prior ? prior.private : replacedPrivate),
      identity: codec.encodeIdentity(prior?.identity?.value),
      meta: this.#meta,
      capabilities,
    });
  }

  /** Gives the private bytes to delete with. */
  async #planDelete(typeName: string, prior: RemoteObject): Promise<Reply<Uint8Array | undefined>> {
    if (!this.#schemas.capabilities.planDestroy) return { value: privateBytes(prior.private), warnings: [] };
    const reply = await this.#plan(typeName, { prior, proposed: null, config: null });
    const warnings = warningsOf(reply);
    if (this.#codec(typeName).decode(reply))
      throw failure("The provider was asked to plan a deletion, and planned to keep the object");
    return { value: reply.private, warnings };
  }

  async #write(
    typeName: string,
    prior: RemoteObject | null,
    change: Encodable<typeof calls.Apply.request.fields>,
    send: Caller["call"] = (call, request) => this.#connection.call(call, request),
  ): Promise<WriteResult> {
    const codec = this.#codec(typeName);
    const request = { typeName, prior: codec.encode(prior?.attributes ?? null), meta: this.#meta, ...change };
    try {
      const reply = await send(calls.Apply, request);
      return { object: codec.decode(reply), diagnostics: diagnosticsOf(reply) };
    } catch (error) {
      if (error instanceof NotSent) return refusal(null, error);
      if (error instanceof ProviderCrash) throw error;
      // Without a reply that can be read, nobody knows whether the write took place.
      throw new ProviderCrash(`The provider ${this.#connection.source} gave no usable answer`, messageOf(error));
    }
  }

  async #upgradeIdentity(typeName: string, stored: Identity): Promise<Reply<Identity | undefined> | undefined> {
    const codec = this.#codec(typeName);
    if (!codec.identitySchema) return undefined;
    const { version, value } = stored;
    refuseNewer("identity", version, codec.identitySchema);
    if (version === codec.identitySchema.version) return { value: stored, warnings: [] };
    const reply = await this.#call(calls.UpgradeIdentity, { typeName, version, raw: rawJson(value) });
    const warnings = warningsOf(reply);
    return { value: codec.decodeIdentity(reply.identity), warnings };
  }

  #call<Request extends Fields, Response extends Fields>(
    call: calls.Call<Request, Response>,
    request: NoInfer<Encodable<Request>>,
  ): Promise<Decoded<Response>> {
    return this.#connection.call(call, request).catch((error: unknown) => {
      if (!(error instanceof GrpcError)) throw error;
      throw failure(`The provider ${this.#connection.source} refused a call`, error.message);
    });
  }

  #schema(kind: Kind, type: string): Schema {
    const schema = this.#schemas.get(kind, type);
    if (!schema) throw failure(`The provider ${this.#connection.source} has no ${kind} type ${type}`);
    return schema;
  }

  #codec(type: string): ResourceCodec {
    return new ResourceCodec(this.#schema("resource", type), this.#schemas.identity(type));
  }
}

function refuseNewer(what: string, version: number, current: Schema): void {
  if (version <= current.version) return;
  throw failure(
    "This object was stored by a newer version of its provider",
    `Its ${what} version is ${version}, and this provider knows only up to ${current.version}. Use the newer provider.`,
  );
}

function present<T>(value: T | null, what: string): T {
  if (value === null) throw failure(`The provider returned no ${what} value`);
  return value;
}

function asValue(error: unknown): ProviderError {
  if (error instanceof ProviderError) return error;
  throw error;
}

/** A write that was never sent. */
function refusal(object: RemoteObject | null, { diagnostics, warnings }: ProviderError): WriteResult {
  return { object, diagnostics: [...warnings, ...diagnostics], outcome: "refused" };
}

/** Adds an error, unless the provider gave its own. */
function orError(diagnostics: readonly Diagnostic[], summary: string): readonly Diagnostic[] {
  return diagnostics.some(isError) ? diagnostics : [...diagnostics, { severity: "error", summary }];
}

function storable(object: RemoteObject): RemoteObject {
  return isKnown(object.attributes) ? object : { ...object, attributes: mapRecord(object.attributes, withoutUnknowns) };
}
