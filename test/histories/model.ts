import type { Scope } from "../../src/index.ts";

/** JSON, as programs, plans and servers all give it. */
export type Plain = null | boolean | number | string | readonly Plain[] | PlainObject;
export type PlainObject = { readonly [key: string]: Plain };
export type Path = readonly (string | number)[];

/** What someone does to a value behind the tool's back. */
export type Tampering =
  | { readonly set: Plain }
  | { readonly merge: PlainObject }
  | { readonly prepend: Plain }
  | "drop the first"
  | "reverse";

/** One argument of a resource: what a history may do to it, and what its values mean to the server. */
export interface Field {
  readonly path: Path;
  /** In a `set` the order means nothing, whatever the provider's schema says. */
  readonly shape: "scalar" | "list" | "set" | "map";
  /** `{ $ref: [KEY, ...PATH] }` in one of these refers to another resource. */
  readonly edits: readonly Plain[];
  readonly drifts: readonly Tampering[];
  /** For a required argument: its value before any edit. */
  readonly initial?: Plain;
  /** For blocks: the attribute that tells the members apart. */
  readonly identifiedBy?: string;
  /** The same for each spelling of a scalar, a member or a map's value. */
  readonly meaning?: (value: Plain) => Plain;
  /** What the server or the provider may fill in where nothing is declared. */
  readonly filledIn?: Plain;
  readonly replaces?: boolean;
  /** `nothing`: the provider cannot read it. `declared`: it ignores whatever the program leaves out. */
  readonly reads?: "nothing" | "declared";
}

/** A resource that a history may declare. Its key stays the same when its address changes. */
export interface Part {
  readonly key: string;
  readonly type: string;
  readonly fields: Readonly<Record<string, Field>>;
  /** The arguments that no step changes. `nameOf` gives the name on the server of a key's object. */
  readonly fixed: (nameOf: (key: string) => string) => PlainObject;
  /** It depends on this one whenever both are declared. */
  readonly after?: string;
  /** It has no object of its own, but writes into a field of another's. It exists while that holds its value. */
  readonly rivalOf?: { readonly key: string; readonly field: string };
}

export interface ServerObject {
  readonly key: string;
  /** Never used twice. */
  readonly id: string;
  /** By the names of the fields, and of the computed attributes that can be referred to. */
  readonly values: PlainObject;
}

export type Mishap = "refuse" | "lose the answer";

/** A server tells this of every call that the tool makes. */
export interface Traffic {
  /** Whatever the history has in store for this instant happens here. */
  before(call: "read" | "write"): Promise<Mishap | undefined>;
  read(key: string, freshness: "fresh" | "stale"): void;
  /** `sent` is what the provider was given, where that can be seen. */
  wrote(key: string, sent?: PlainObject): Promise<void>;
}

/** `short` is well within the wait for a read-back, and `long` outlasts the command. */
export type Lag = "short" | "long";

export interface Conditions {
  readonly lag?: Lag;
  /** Writes of this key take seconds. */
  readonly slow?: string;
}

export interface ProviderUse {
  readonly source: string;
  readonly version?: string;
  readonly config?: PlainObject;
  /** For a provider that is written in TypeScript. */
  readonly declare?: (scope: Scope) => unknown;
}

/** One history's share of a server. Everything here goes round the tool. */
export interface Server {
  readonly provider: ProviderUse;
  nameOf(key: string): string;
  objects(): Promise<ServerObject[]>;
  /** Gives the id by which the new object is adopted. */
  create(key: string): Promise<string>;
  set(object: ServerObject, field: string, value: Plain): Promise<void>;
  remove(object: ServerObject): Promise<void>;
  /** They hold until the next call of this. */
  setConditions(conditions: Conditions): void;
  upgradeProvider?(): void;
  close(): Promise<void>;
}

/** How the server, the provider and the program behave throughout one history. */
export type Habits = Readonly<Record<string, string>>;

export interface Timing {
  /** How long a person takes to approve. */
  readonly promptMs: number;
  /** A write that follows a read within this time needs no other read first. Real time needs a wide margin. */
  readonly freshMs: number;
  /** How many reads of an object follow a write, up to and including its read-back. */
  readonly readsUntilReadBack: number;
  readonly readBackTimeoutMs?: number;
  readonly parallelism?: number;
}

export interface Target {
  readonly parts: readonly Part[];
  /** The choices for each habit, the plainest first. One that is listed twice is chosen twice as often. */
  readonly habits: Readonly<Record<string, readonly string[]>>;
  readonly timing: Timing;
  readonly maxSteps: number;
  open(habits: Habits, traffic: Traffic): Promise<Server>;
  stop(): Promise<void>;
}

/** Stands for a value that a plan does not show: it is secret, or not known yet. */
export const NOT_SHOWN = "(not shown)";

export interface ShownValue {
  readonly path: Path;
  readonly before: Plain;
  readonly after: Plain;
}

export interface ShownChange {
  readonly key: string;
  readonly action: string;
  readonly values: readonly ShownValue[];
}

export interface ShownDifference {
  readonly key: string;
  readonly path: Path;
  readonly verdict: string;
  /** Absent under `wrap`, which tells no values. */
  readonly pair?: { readonly wanted: Plain; readonly observed: Plain };
  /** The keys of whatever looks like an address in its explanation. */
  readonly mentions?: readonly string[];
}

/** All that the user is told, by the engine or by OpenTofu under `wrap`. */
export interface ShownPlan {
  readonly changes: readonly ShownChange[];
  readonly differences: readonly ShownDifference[];
  /** The keys that cannot be planned yet. */
  readonly waiting: readonly string[];
}

export function isUnresolved({ verdict }: { readonly verdict: string }): boolean {
  return verdict === "diverged" || verdict === "unconfirmed";
}

export type Rule =
  | "unapproved write"
  | "unshown change"
  | "bent value"
  | "surprise deletion"
  | "made twice"
  | "hidden mismatch"
  | "drift not planned"
  | "loss not planned"
  | "false alarm"
  | "false blame"
  | "changed name"
  | "lost acceptance"
  | "not quiet"
  | "failed command";

export class Violation extends Error {
  /** Failures are counted, and shrunk, within one kind. */
  readonly kind: string;

  constructor(
    readonly rule: Rule,
    detail: string,
    field?: Field,
  ) {
    super(`${rule}: ${detail}`);
    this.kind = field ? `${rule} in a ${field.shape}` : rule;
  }
}
