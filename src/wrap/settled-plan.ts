import {
  type Ledger,
  type PlanFrom,
  type Receipt,
  type ResourceConfig,
  type Settled,
  settle,
} from "../converge/index.ts";
import { overlaps } from "../values/path.ts";
import type { ObjectValue } from "../values/value.ts";
import type { RelayedPlan } from "./planner.ts";
import type { Review } from "./review.ts";
import { nameOf } from "./review.ts";

const KEEP = "To keep a member that the cloud added, declare it.";

export interface PlanInput {
  readonly resource: ResourceConfig;
  readonly observed: ObjectValue;
  readonly ledger: Ledger;
  readonly review: Review;
  readonly planFrom: PlanFrom<RelayedPlan>;
  changingTypes(receipt: Receipt): readonly string[];
}

/** Plans an object with its settled and accepted differences out of the provider's sight, and all others in it. */
export async function settlePlan(input: PlanInput): Promise<Settled<RelayedPlan>> {
  const { resource, observed, ledger, review, planFrom, changingTypes } = input;
  const receipts = review.sift(resource, observed, ledger, await ledger.recognise(resource, observed, planFrom));
  const { knowledge } = review;
  const settled = await settle(
    { resource, observed, receipts, knowledge, changingTypes, hasFixedArguments: true },
    planFrom,
  );
  for (const { notice } of settled.undone) review.note(`${nameOf(resource, observed)}: ${notice}`);
  // The ledger has no wanted values, so after an edit it cannot tell which members were the cloud's.
  for (const { path, digest } of ledger.shrinkingLists(resource.block, observed, settled.proposal.attributes)) {
    const isKnown = receipts.some((receipt) => overlaps(receipt.path, path));
    if (!isKnown && review.knowledge.acceptances.some(({ hmac }) => hmac === digest))
      review.note(
        `${nameOf(resource, observed)}: ${path[0]} is a known difference, and this edit writes all of it. ${KEEP}`,
      );
  }
  review.countSettled(resource, observed, settled.differences);
  return settled;
}
