// The only door to this folder, which decides what a difference between two values means. It does no I/O.

export { firstContradiction } from "./contradiction.ts";
export { secretPatterns } from "./copies.ts";
export { acceptableAmong, describeReceipts, lossNotices, UNCHECKED, withoutReceipts } from "./differences.ts";
export { withUnwritten } from "./failed-update.ts";
export { planFollowUp } from "./follow-up.ts";
export { type FormerSpelling, spellingsAfterRead, withFormerSpellings } from "./former-spellings.ts";
export { judge, judgeMove, STALE_MS } from "./judge.ts";
export { Ledger } from "./ledger.ts";
export { findMismatches } from "./mismatches.ts";
export {
  type Acceptance,
  type Difference,
  type Digest,
  type Knowledge,
  needsAttention,
  type PlanFrom,
  type Proposal,
  type Receipt,
  type ResourceConfig,
  type Verdict,
  type Write,
} from "./model.ts";
export { precedentsIn, withFormerDefaults } from "./precedents.ts";
export { ReadBack, type ReadBackInput, type Reading } from "./read-back.ts";
export { priorForRead, priorToConfirm, receiptsAfterRead, withArgumentsOf, withSentKeys } from "./reads.ts";
export { isOvertaken } from "./receipts.ts";
export { realReplacePaths } from "./replace-paths.ts";
export { type ReturnedValue, returnedValues, showsLaterWrite, withReturnedValues } from "./returned-values.ts";
export { type Settled, settle, settleGone } from "./settle.ts";
export { shownPlan } from "./shown-plan.ts";
export { goneReceipt, sameArguments } from "./whole-object.ts";
