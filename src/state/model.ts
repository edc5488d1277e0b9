import type { FormerSpelling, Receipt, ReturnedValue } from "../converge/index.ts";
import type { StoredObject } from "../providers/provider.ts";
import type { Path } from "../values/path.ts";
import type { Secrets } from "../values/secrets.ts";
import type { ObjectValue, Value } from "../values/value.ts";
import type { Project } from "./ownership/projects.ts";

/** Which provider configuration manages an object. Settings are never stored: they hold credentials. */
export interface ProviderRef {
  readonly source: string;
  readonly alias?: string;
  /** The version that last wrote the attributes. Empty when that is not known, which forces an upgrade call. */
  readonly version: string;
  /** It had no settings, so it can be started again after the program has dropped it. */
  readonly bare?: boolean;
  /** Of the settings that last reached the object. Absent when those are not known. */
  readonly settings?: SettingDigests;
}

/** A short digest of each setting that is not a credential, by name. */
export type SettingDigests = Readonly<Record<string, string>>;

/** Names one object. An address has one current object, and any number that await deletion. */
export interface ObjectId {
  readonly address: string;
  /** Set on an object that has been replaced and not yet deleted. */
  readonly deposed?: string;
}

/** A write whose read-back has not been done yet. */
export interface OwedReadBack {
  /** The observed attributes before the write. Null for a create. */
  readonly before: ObjectValue | null;
  /** The prior state that the write was planned from: `before`, with the receipts applied. */
  readonly prior: ObjectValue | null;
  /** What was sent. It may hold unknowns. */
  readonly planned: ObjectValue;
  /** What the write returned, once a read has replaced that in `attributes`. */
  readonly result?: ObjectValue;
  /** Until this time, in milliseconds since 1970, an object that is not found is waited for. */
  readonly until?: number;
}

/** A write to another resource, as it was planned. It holds no values. */
export interface MissedChange {
  readonly address: string;
  readonly action: "create" | "update" | "replace";
  /** Where it changed, or was not known. */
  readonly paths: readonly Path[];
  readonly unknown: readonly Path[];
}

export interface ResourceRecord extends ObjectId, StoredObject {
  readonly type: string;
  readonly provider: ProviderRef;
  /** The arguments as last applied, less write-only ones. Absent for an import that has not been applied yet. */
  readonly config?: ObjectValue;
  /** Covers `attributes`, `config`, `owed` and `receipts`. Empty only when none of them holds a secret. */
  readonly secrets: Secrets;
  /** Addresses of the resources that must outlive this one. */
  readonly dependencies: readonly string[];
  readonly receipts: readonly Receipt[];
  readonly owed?: OwedReadBack;
  /** The computed values in `attributes` that came from a write, since reads do not give them. */
  readonly returned?: readonly ReturnedValue[];
  /** Hashes of the values that the cloud filled in before the program declared one. */
  readonly formerDefaults?: readonly string[];
  /** The spellings that the cloud answered with a value that it still holds, and that are no longer declared. */
  readonly formerSpellings?: readonly FormerSpelling[];
  /** The addresses that it was moved from. */
  readonly formerAddresses?: readonly string[];
  /** Keyed digests of the write-only values that were last sent, by path. */
  readonly writeOnly?: Readonly<Record<string, string>>;
  /** The name of the program or spec that last applied it. */
  readonly declaredIn?: string;
  /** Hashes of the lines whose work that program did not wait for. It declared this all the same. */
  readonly declaredUnawaited?: readonly string[];
  /** The id of the project that owns it, unless that is the state's first. */
  readonly project?: string;
  /** Its create failed part-way. */
  readonly tainted?: boolean;
  /** An update failed or was cut short, so what cannot be read may hold the values of that update. */
  readonly halfUpdated?: boolean;
  /** Changes since it was last applied, which may trigger its replacement and which no plan shows any more. */
  readonly missed?: readonly MissedChange[];
  /** That update changed the id, perhaps in a step that was rolled back, so the object may be under this one. */
  readonly otherId?: { readonly id: Value; readonly identity?: StoredObject["identity"] };
  readonly protect?: boolean;
  /** It is forgotten where it would be deleted. */
  readonly retainOnDelete?: boolean;
  /** Where it was moved to, before `state restore` brought this record back. Until it is claimed, no plan touches it. */
  readonly movedTo?: string;
  /** It had been let go, and `state restore` brought it back. It is not deleted until a program has declared it. */
  readonly restored?: boolean;
  /** `state claim` said that it is this stack's, whichever other stack records the like. */
  readonly claimed?: boolean;
  /** The addresses of what it depended on, or what depended on it, when those were moved to another stack. */
  readonly partedFrom?: readonly string[];
  /** It was not created by this stack, so values that cannot be read were never seen. */
  readonly adopted?: boolean;
  /** It is as Terraform's state had it: Terraform applied its arguments, and kept no copy of them. */
  readonly inherited?: boolean;
  /** What `wrap` had recorded of it in that state. Its acceptances are keyed by this. */
  readonly ledger?: string;
}

/** A write that was begun. While it is in state, its outcome is unknown. */
export interface Intent extends ObjectId {
  readonly action: "create" | "update" | "delete";
  readonly type: string;
  readonly provider: ProviderRef;
  /** An ISO 8601 instant. */
  readonly startedAt: string;
  /** As in a record. */
  readonly project?: string;
  /** For a create or update: the arguments, less write-only ones. */
  readonly config?: ObjectValue;
  /** For a create or update: what was sent. It may hold unknowns. */
  readonly planned?: ObjectValue;
  readonly secrets: Secrets;
  readonly dependencies: readonly string[];
}

export interface Output {
  readonly value: Value;
  readonly secrets: Secrets;
}

/** What a state remembers besides its objects and outputs. */
export interface Notes<O = Output> {
  /** The names of the parameters that the command line or the environment gave to the last complete apply, or to one since. */
  readonly givenParams?: readonly string[];
  /** Their values, for `destroy`, less secrets and providers' settings. Always sealed. */
  readonly params?: O;
  /** While it is there, nothing but that move may use the state. */
  readonly transfer?: Transfer;
  /** Where each of these addresses went. Until it is forgotten, nothing new is made there. */
  readonly movedOut?: Readonly<Record<string, string>>;
  /** Where the objects went, by a keyed digest of their ids, so that one is known if it is adopted again. */
  readonly movedObjects?: Readonly<Record<string, string>>;
  /** Where each of these addresses came from. Until a program has declared it, only a destroy deletes it. */
  readonly movedIn?: Readonly<Record<string, string>>;
}

/** An unfinished move of resources from one state to another. Both states note it. */
export interface Transfer {
  readonly id: string;
  /** At the source it is `leaving`, and then `left`. At the destination it is `arriving`. */
  readonly stage: "leaving" | "left" | "arriving";
  readonly source: TransferEnd;
  readonly destination: TransferEnd;
  readonly moves: readonly (readonly [from: string, to: string])[];
  /** How to run it again, for whoever finds it unfinished. */
  readonly command: string;
}

export interface TransferEnd {
  readonly location: string;
  /** Empty for a state that has not been written yet. */
  readonly lineage: string;
}

export interface State {
  /** Tells one stack's state from another's. Empty until the first write. */
  readonly lineage: string;
  /** Rises with each batch of entries. */
  readonly serial: number;
  /** Absent until a version that records them has applied to it. */
  readonly projects?: readonly Project[];
  /** By `objectKey`. */
  readonly resources: ReadonlyMap<string, ResourceRecord>;
  /** By `objectKey`. */
  readonly pending: ReadonlyMap<string, Intent>;
  readonly outputs: Readonly<Record<string, Output>>;
  readonly notes?: Notes;
}

/** The only ways in which state changes. */
export type Entry<R = ResourceRecord, I = Intent, O = Output> =
  | { readonly op: "begin"; readonly intent: I }
  | { readonly op: "end"; readonly id: ObjectId }
  | { readonly op: "put"; readonly record: R }
  | { readonly op: "remove"; readonly id: ObjectId }
  | { readonly op: "outputs"; readonly outputs: Readonly<Record<string, O>> }
  | { readonly op: "notes"; readonly notes: Notes<O> };

/** For a current object, this is its address. */
export function objectKey({ address, deposed }: ObjectId): string {
  return deposed === undefined ? address : `${address} (deposed ${deposed})`;
}
