import type { Difference } from "../../converge/index.ts";
import { parseAddress } from "../../values/address.ts";
import type { Path } from "../../values/path.ts";
import type { Location, Problem } from "../../values/problem.ts";
import type { Type } from "../../values/schema.ts";
import { shellWord } from "../../values/shell-word.ts";
import type { Value } from "../../values/value.ts";

// Everything in this file is safe to show: each secret has been replaced with MASKED.

/** How an unknown reads, by itself or inside a text. */
export const UNKNOWN_TEXT = "(known after apply)";

/** `adopt` and `move` change only state. With an edit as well, the action is that of the edit. */
export type Action = "create" | "update" | "replace" | "delete" | "adopt" | "move";

export type Origin =
  /** With `follows`, it also refers to a resource that changes. */
  | { readonly kind: "edit"; readonly location?: Location; readonly follows?: string }
  | { readonly kind: "drift" }
  /** It refers to a resource that changes. */
  | {
      readonly kind: "consequence";
      readonly of: string;
      /** The data source through which it does. */
      readonly through?: string;
      /** It passes through a data source or a function, so an edit cannot be ruled out. */
      readonly mayBeEdited?: boolean;
    }
  /** The provider computes it. */
  | { readonly kind: "provider" }
  | { readonly kind: "retry" }
  /** The difference was settled, but an update of other values cannot leave it as it is. */
  | { readonly kind: "undone" };

/** The smallest part that differs. A set, or a list whose length changes, is one part. */
export interface ValueChange {
  readonly path: Path;
  readonly type: Type;
  readonly before: Value;
  readonly after: Value;
  /** `after` with all that is known of its unknown parts. An unknown part of a text reads "(known after apply)". */
  readonly known?: Value;
  /** For an edit to what a function makes of an unknown: what it would be if its inputs stayed as they are. */
  readonly withOldInputs?: Value;
  readonly origin: Origin;
  readonly forcesReplacement: boolean;
}

export interface Replacement {
  readonly cause: "values" | "tainted" | "requested";
  /** The entry of `replaceTriggeredBy` that requests it, or the new object behind a trigger argument. */
  readonly triggeredBy?: string;
  /** That has changed already, in an earlier round or run. */
  readonly isOwed?: boolean;
  /** The paths that force it. */
  readonly paths: readonly string[];
  /** False when only a value that is not known yet forces it: it "may be replaced". */
  readonly certain: boolean;
  readonly order: "delete-first" | "create-first";
  /** Nothing but tags or labels forces it. */
  readonly tagsOnly: boolean;
}

export interface Change {
  readonly address: string;
  readonly type: string;
  readonly action: Action;
  readonly location?: Location;
  /** For a create, each top-level value that is set. For a delete, each that it had. */
  readonly values: readonly ValueChange[];
  readonly replacement?: Replacement;
  /** The changes that this one is a consequence of. */
  readonly follows: readonly string[];
  /** The key of the leftover object that is deleted. */
  readonly deposed?: string;
  readonly movedFrom?: string;
  /** The id under which it is adopted. */
  readonly adopts?: string;
  /** For a create: it was in state, but has been deleted outside. */
  readonly vanished?: boolean;
  /** For a delete: the create that looks like the same thing under a new name. */
  readonly renamedTo?: string;
  /** With `renamedTo`, when others look renamed in the same way. */
  readonly scopeMove?: ScopeMove;
  /** With `renamedTo`, when that is declared in Terraform's language. */
  readonly needsMovedBlock?: boolean;
  /** With `renamedTo`, when that comes from a cluster's spec, which has no way to say what has moved. */
  readonly isInSpec?: boolean;
}

/** Giving the scope `to` the option `movedFrom: from` would keep the objects. */
export interface ScopeMove {
  readonly from: string;
  readonly to: string;
}

/** How to keep an object that looks renamed, as the end of a sentence. */
export function renameAdvice(
  rename: Pick<Change, "address" | "renamedTo" | "scopeMove" | "needsMovedBlock" | "isInSpec">,
): string {
  const { address, renamedTo, scopeMove, needsMovedBlock } = rename;
  if (rename.isInSpec) return "put its old name back in the spec";
  // Few providers convert between their types, so a move would be refused.
  if (parseAddress(address)?.type !== parseAddress(renamedTo ?? address)?.type) {
    const means = needsMovedBlock ? 'an "import" block' : "the option adopt";
    return `have the new one take it over with ${means}, and then run \`stillpoint state forget ${shellWord(address)}\``;
  }
  if (needsMovedBlock && !scopeMove) return `add a "moved" block from ${address} to ${renamedTo}`;
  return scopeMove
    ? `give the scope ${scopeMove.to} the option movedFrom: ${JSON.stringify(scopeMove.from)}, which covers all that is in it`
    : `give the new one the option movedFrom: ${JSON.stringify(address)}`;
}

/** A data source that is read during apply, once what it needs has changed. */
export interface Read {
  readonly address: string;
  readonly type: string;
  readonly location?: Location;
  /** Each argument that is set. */
  readonly values: readonly ValueChange[];
}

/** A record that is dropped from state, with nothing deleted. */
export interface Forgetting {
  readonly address: string;
  readonly type: string;
  readonly deposed?: string;
  readonly reason: string;
}

/** A change of `retainOnDelete` on a resource that exists. Only state changes. */
export interface Retention {
  readonly address: string;
  readonly retainOnDelete: boolean;
}

export interface ResourceDifference extends Difference {
  readonly address: string;
}

/** Something that cannot be planned until a later round. */
export interface Waiting {
  /** Absent for an `s.later` whose resources are not declared yet. */
  readonly address?: string;
  readonly location?: Location;
  readonly reason: string;
}

export interface OutputChange {
  readonly name: string;
  /** Undefined when the output is new. */
  readonly before?: Value;
  /** Undefined when the output is removed. */
  readonly after?: Value;
  /** As in a ValueChange. */
  readonly known?: Value;
}

export interface GraphNode {
  readonly address: string;
  readonly dependencies: readonly string[];
  /** Where it depends on a large scope: `dependencies`, with the scope's path and a slash in place of its members. */
  readonly compact?: readonly string[];
}

export interface Plan extends Pick<PlanOptions, "destroy" | "targets" | "excludes"> {
  readonly stack?: string;
  /** From 1. */
  readonly round: number;
  /** Set when the stack has no state. */
  readonly neverApplied?: true;
  /** Only resources with something to do, dependencies first. */
  readonly changes: readonly Change[];
  readonly reads?: readonly Read[];
  /** These are approved with the changes. */
  readonly forgets?: readonly Forgetting[];
  readonly retentions?: readonly Retention[];
  readonly differences: readonly ResourceDifference[];
  readonly waiting: readonly Waiting[];
  readonly outputs: readonly OutputChange[];
  /** What moved outside since it was last stored, whether or not that leads to a change. */
  readonly drift: readonly Drift[];
  readonly warnings: readonly Problem[];
  /** Every resource, changed or not. */
  readonly graph: readonly GraphNode[];
}

export interface Drift {
  readonly address: string;
  readonly gone: boolean;
  readonly values: readonly ValueChange[];
}

export type Operation = "create" | "update" | "delete";

export type EngineEvent =
  /** A resource has been read and planned. `total` can grow. */
  | { readonly event: "planning"; readonly done: number; readonly total: number }
  | { readonly event: "planned"; readonly plan: Plan }
  /** The plan was approved. */
  | { readonly event: "applying"; readonly plan: Plan }
  | { readonly event: "started"; readonly address: string; readonly operation: Operation }
  | { readonly event: "finished"; readonly address: string; readonly operation: Operation; readonly ms: number }
  | { readonly event: "failed"; readonly address: string; readonly problems: readonly Problem[] }
  /** A planned change was not tried, or turned out not to be needed. */
  | { readonly event: "skipped"; readonly address: string; readonly reason: string }
  | { readonly event: "warning"; readonly problem: Problem }
  /** Such as a provider's download. */
  | { readonly event: "progress"; readonly message: string };

export interface RunOptions {
  /** How many resources are worked on at once. The default is 10. */
  readonly parallelism?: number;
  /** Aborting starts nothing new, asks providers to stop, and saves what finishes. */
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: EngineEvent) => void;
}

export interface PlanOptions extends RunOptions {
  /** Plan to delete everything. */
  readonly destroy?: boolean;
  /** Addresses or scopes. What they need comes with them. */
  readonly targets?: readonly string[];
  /** Addresses or scopes. What needs them is left out too. */
  readonly excludes?: readonly string[];
  readonly replace?: readonly string[];
  /** Plan the unconfirmed and diverged values again. */
  readonly retry?: boolean;
}

export interface LockingOptions extends RunOptions {
  readonly lockTimeoutMs?: number;
}

export interface ApplyOptions extends PlanOptions, LockingOptions {
  /** Asks a person about each round that has something to do. Without it, replacements need `allowReplace`. */
  readonly approve?: (plan: Plan) => Promise<boolean>;
  /** True or `"*"` for all, or addresses and scopes. A replacement that only tags force must be named by its address. */
  readonly allowReplace?: boolean | readonly string[];
  /** How long to wait for a write to show in reads. The default is 10 s, or more where a service documents its lag. */
  readonly readBackTimeoutMs?: number;
}

export interface ApplyResult {
  /** `declined`: a round was not approved. `interrupted`: the signal was aborted. */
  readonly outcome: "done" | "failed" | "declined" | "interrupted";
  /** The plan of each round. */
  readonly plans: readonly Plan[];
  /** What was really done. */
  readonly applied: readonly { readonly address: string; readonly action: Action }[];
  /** The addresses that were dropped from state, with nothing deleted. */
  readonly forgotten?: readonly string[];
  /** The writes that this run sent, and that may or may not have taken effect. They are pending in state. */
  readonly unknown?: readonly { readonly address: string; readonly operation: Operation }[];
  /** The addresses of other writes that it sent, and that did not complete. */
  readonly failed?: readonly string[];
  readonly problems: readonly Problem[];
  /** Of the whole stack, as they stand after the run. */
  readonly differences: readonly ResourceDifference[];
  readonly outputs: Readonly<Record<string, Value>>;
}
