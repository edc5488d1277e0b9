import type { Kind } from "../values/address.ts";
import type { Path } from "../values/path.ts";
import type { Block, Schema, Type } from "../values/schema.ts";
import type { ObjectValue, Value } from "../values/value.ts";

/** Environment variables. They are passed down, since only the command line knows `process`. */
export type Environment = Readonly<Record<string, string | undefined>>;

/** Finds plugin providers, and installs them on first use. */
export interface PluginCatalog {
  /** `source` is `[HOST/]NAMESPACE/TYPE`. Throws a StillpointError that says where it looked. */
  find(source: string, constraint: string | undefined): Promise<ProviderPackage>;
  /** Ends any process that was started only to fetch schemas. */
  close(): Promise<void>;
}

/** One version of a provider, plugin or TypeScript. */
export interface ProviderPackage {
  /** In the form that `normalizeSource` gives. */
  readonly source: string;
  /** Empty for a TypeScript provider, whose code can change at any time. */
  readonly version: string;
  schemas(): Promise<ProviderSchemas>;
  /** A new, unconfigured instance. Each configuration needs its own. */
  start(): Promise<Provider>;
}

export interface ProviderSchemas {
  readonly config: Block;
  names(kind: Kind): readonly string[];
  /** Loads only this type's schema, and returns the same object each time. */
  get(kind: Kind, type: string): Schema | undefined;
  /** The attributes that identify an object of this resource type, where the provider says. */
  identity(type: string): Schema | undefined;
  /** By name. Only plugins have them. */
  functions?(): ReadonlyMap<string, FunctionSignature>;
}

export interface FunctionSignature {
  readonly parameters: readonly FunctionParameter[];
  /** Takes any further arguments. */
  readonly variadic?: FunctionParameter;
  readonly returns: Type;
}

interface FunctionParameter {
  readonly name: string;
  readonly type: Type;
  readonly allowsNull: boolean;
  readonly allowsUnknown: boolean;
}

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly summary: string;
  readonly detail?: string;
  readonly path?: Path;
}

/** The provider answered, with errors. */
export class ProviderError extends Error {
  constructor(
    readonly diagnostics: readonly Diagnostic[],
    /** Those that came in the same answer. */
    readonly warnings: readonly Diagnostic[] = [],
  ) {
    super(diagnostics.map(({ summary, detail }) => (detail ? `${summary}: ${detail}` : summary)).join("\n"));
  }
}

/** The provider gave no answer, so the outcome of a write is unknown. */
export class ProviderCrash extends Error {
  constructor(
    message: string,
    /** The panic, or the end of the provider's standard error. */
    readonly trace: string,
  ) {
    super(message);
  }
}

export interface Identity {
  readonly version: number;
  readonly value: ObjectValue;
}

/** An object's values, with the provider's own notes on it. */
export interface RemoteObject {
  readonly attributes: ObjectValue;
  /** Opaque, in base64. */
  readonly private?: string;
  readonly identity?: Identity;
}

/** An object as some earlier version of a provider left it. */
export interface StoredObject extends RemoteObject {
  readonly schemaVersion: number;
}

export interface PlannedObject extends RemoteObject {
  /** As the provider gave them: unfiltered. */
  readonly requiresReplace: readonly Path[];
  /** Where it contradicts the arguments. Such a plan can be compared with, but never applied. */
  readonly faults?: readonly PlanFault[];
}

export interface PlanFault {
  readonly path: Path;
  /** What is wrong, as the rest of a sentence that starts with the path. */
  readonly fault: string;
}

export interface PlanRequest {
  /** Null for a create. */
  readonly prior: RemoteObject | null;
  readonly proposed: ObjectValue;
  readonly config: ObjectValue;
  /** For the create of a replacement: the private bytes of the plan that asked for it. */
  readonly replacedPrivate?: string;
}

export interface ApplyRequest {
  readonly prior: RemoteObject | null;
  readonly planned: RemoteObject & Pick<PlannedObject, "faults">;
  readonly config: ObjectValue;
  /** Terraform would not have sent it, so a crash over it must cost no other write. */
  readonly isFollowUp?: boolean;
}

/** A write can fail and still leave an object, which must be kept. */
export interface WriteResult {
  readonly object: RemoteObject | null;
  readonly diagnostics: readonly Diagnostic[];
  /** For a failure, where more is known of it than its words say: that it did nothing, or that nobody can tell. */
  readonly outcome?: "refused" | "unknown";
}

export interface Reply<T> {
  readonly value: T;
  readonly warnings: readonly Diagnostic[];
}

export interface OpenEphemeral {
  readonly attributes: ObjectValue;
  /** Stops renewing it, and closes it. Rejects if a renewal or the close failed. */
  close(): Promise<void>;
  /** What the provider has said in renewing and closing it. */
  readonly warnings?: readonly Diagnostic[];
}

/**
 * One provider configuration. Every method may throw ProviderCrash, but only for a call that was sent.
 * Those that return a Reply throw ProviderError when the provider reports an error.
 */
export interface Provider {
  /** Validates the settings, then applies them. At most once. */
  configure(config: ObjectValue): Promise<Reply<void>>;
  /** Works before `configure`, and with unknowns in `config`. */
  validate(kind: Kind, type: string, config: ObjectValue): Promise<readonly Diagnostic[]>;
  /** Brings attributes and identity to the current schema. Refuses a newer schema version. */
  upgrade(type: string, stored: StoredObject): Promise<Reply<RemoteObject>>;
  /** Converts an object that was stored under another resource type. */
  move(type: string, from: { source: string; type: string; stored: StoredObject }): Promise<Reply<RemoteObject>>;
  /** Null when the object is gone. */
  read(type: string, current: RemoteObject): Promise<Reply<RemoteObject | null>>;
  /** Imports by id or identity, then reads. Null when there is no such object. */
  lookUp(type: string, id: string | ObjectValue): Promise<Reply<RemoteObject | null>>;
  plan(type: string, request: PlanRequest): Promise<Reply<PlannedObject>>;
  /** Asks whether the object may be deleted. Absent where the provider has no say in that. */
  planDelete?(type: string, prior: RemoteObject): Promise<Reply<void>>;
  /** Creates or updates. */
  apply(type: string, request: ApplyRequest): Promise<WriteResult>;
  /** Plans the deletion where the provider wants that, then deletes. */
  delete(type: string, prior: RemoteObject): Promise<WriteResult>;
  readData(type: string, config: ObjectValue): Promise<Reply<ObjectValue>>;
  /** Keeps the value renewed until it is closed. */
  openEphemeral(type: string, config: ObjectValue): Promise<Reply<OpenEphemeral>>;
  /** Works before `configure`. Throws ProviderError when the function fails. */
  callFunction?(name: string, args: readonly Value[]): Promise<Value>;
  /** Asks running calls to finish early. They still answer. */
  stop(): Promise<void>;
  /** Never rejects. */
  close(): Promise<void>;
}

export function isError({ severity }: Diagnostic): boolean {
  return severity === "error";
}

/** An error of the provider's that has one diagnostic. */
export function failure(summary: string, detail?: string): ProviderError {
  return new ProviderError([{ severity: "error", summary, ...(detail ? { detail } : {}) }]);
}

/** The refusal of a plan that contradicts its arguments. */
export function invalidPlan(faults: readonly PlanFault[]): ProviderError {
  // Below the top, a path may hold the key of a secret map.
  const lines = new Set(faults.map(({ path, fault }) => `${path.length > 1 ? "A part of " : ""}${path[0]} ${fault}.`));
  const blame = "That is a bug in the provider. Try another version, or report it to its makers.";
  return failure("The provider made an invalid plan", [...lines, blame].join("\n"));
}

/** The first release with every protocol feature that is used here. Providers put it in their user agent. */
export const TERRAFORM_VERSION = "1.12.0";
