import type { Difference, Settled } from "../../converge/index.ts";
import type { ObjectDeclaration } from "../../program/declarations.ts";
import type { ResourceRecord } from "../../state/model.ts";
import type { Replacement, ScopeMove } from "../run/model.ts";
import type { Arguments } from "./arguments.ts";
import type { LiveResource, ProviderPlan } from "./live-resource.ts";
import type { ResourceType } from "./records.ts";

// Steps are the plan as apply needs it, secrets and all. `describe.ts` turns them into the plan that is shown.

/** Where a declared resource stands before any change. */
export interface Prior {
  /** As state has it, perhaps under an earlier address. */
  readonly stored?: ResourceRecord;
  /** As it was stored, in the provider's schema of today. */
  readonly upgraded?: ResourceRecord;
  /** As it is now, under its present address. Absent when there is no such object. */
  readonly refreshed?: ResourceRecord;
  /** The id under which an object that is not in state was found. */
  readonly adopts?: string;
}

export interface ResourceStep extends Prior {
  readonly declaration: ObjectDeclaration;
  readonly resourceType: ResourceType;
  readonly args: Arguments;
  readonly live: LiveResource;
  /** The resources that it needs, directly or through data sources and its provider. */
  readonly dependencies: readonly string[];
  readonly action: "none" | "create" | "update" | "replace";
  /** For a create or a replacement, the plan of the new object. */
  readonly plan: ProviderPlan;
  /** Absent for a create, and for a tainted object. */
  readonly settlement?: Settled<ProviderPlan>;
  readonly differences: readonly Difference[];
  /** The new objects that leave a trigger argument unknown. If one is made, so is this, whatever the value comes to. */
  readonly renewals?: readonly ResourceStep[];
  /** Its order and certainty are revised once the whole plan is known. */
  replacement?: Replacement;
}

export interface DeleteStep {
  readonly resourceType: ResourceType;
  readonly stored: ResourceRecord;
  /** Null when it is gone already, and only its record is left to drop. */
  readonly refreshed: ResourceRecord | null;
  /** Why only its record is dropped, though the object is still there. */
  readonly sparedBecause?: string;
  /** It is spared because of `retainOnDelete`. */
  readonly isRetained?: boolean;
  renamedTo?: string;
  scopeMove?: ScopeMove;
  needsMovedBlock?: boolean;
  isInSpec?: boolean;
}

export function writes(step: ResourceStep): boolean {
  return step.action !== "none";
}

export function makesNewObject(step: ResourceStep): boolean {
  return step.action === "create" || step.action === "replace";
}

/** Thrown when something cannot be planned in this round. */
export class MustWait extends Error {
  constructor(
    readonly reason: string,
    /** No round can end the wait: the user has to act. */
    readonly isBlocked = false,
  ) {
    super(reason);
  }
}
