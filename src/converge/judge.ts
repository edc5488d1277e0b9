import { objectId } from "../knowledge/conventions/names.ts";
import { isAbsent, looseEqual } from "../values/loose-equality.ts";
import type { Path } from "../values/path.ts";
import { ANY, overlaps } from "../values/path.ts";
import { blockType } from "../values/schema.ts";
import type { ObjectValue } from "../values/value.ts";
import { shownPath } from "./acceptances.ts";
import { alignedLookup } from "./alignment.ts";
import { byFact, OBSERVATION } from "./basis.ts";
import { originalPath, withCopies } from "./copies.ts";
import { memberTest, movedSince, touchedBy } from "./history.ts";
import { isIgnored } from "./ignore-drift.ts";
import type { Mismatch, PlannedMismatch } from "./mismatches.ts";
import { findMismatches, isSubstantial } from "./mismatches.ts";
import type { AwaitedValue, Decision, PlanFrom, Proposal, Receipt, Write } from "./model.ts";
import { needsAttention } from "./model.ts";
import type { Precedents } from "./precedents.ts";
import { precedentsIn } from "./precedents.ts";
import { asPair, issue, isWithdrawn } from "./receipts.ts";
import { remainingMismatches } from "./remaining.ts";
import { showsOldRevision } from "./returned-values.ts";
import type { Observation } from "./verdict.ts";
import { decide, factOn, spellingOf, swappedBlocks } from "./verdict.ts";

/** How long after an update a read of the old value may still be stale. Far above any lag that a service documents. */
export const STALE_MS = 15 * 60_000;

export interface JudgeInput extends Observation {
  readonly write: Write;
  /** What the write returned. */
  readonly result: ObjectValue;
  /** What was decided about the object before the write. */
  readonly precedents: Precedents;
  readonly ignoreDrift?: readonly Path[];
  /**
   * Set when the write was made by an earlier command, so that the object may have drifted since.
   * `arrival`: that command could not find the object yet.
   */
  readonly late?: "refresh" | "arrival";
  /** An earlier read after the same write. What had arrived by then, and has moved since, has drifted. */
  readonly previous?: JudgedRead;
  /** For a late read-back: the program's arguments now. */
  readonly declaredNow?: ObjectValue;
  /** For a create: the object that it replaces, and its arguments. Under the same id, a stale read gives that one. */
  readonly replaced?: JudgedRead & { readonly config?: ObjectValue; readonly tainted?: boolean };
}

export interface JudgedRead {
  readonly observed: ObjectValue;
  readonly receipts: readonly Receipt[];
}

export interface Judgement {
  readonly receipts: readonly Receipt[];
  /** Where the object differs, with no evidence that the write is the cause. These stay in the plan. */
  readonly drifted: readonly string[];
  /** What a later read may yet change: a value that the write has not moved, or that a new object lacks. */
  readonly lag?: "old-value" | "missing-value";
}

/** Plans again from what was read after a write, and gives a verdict to each difference that the write accounts for. */
export async function judge(input: JudgeInput, planFrom: PlanFrom<Proposal>): Promise<Judgement> {
  const { resource, observed, write, precedents } = input;
  const { mismatches, replans } = await remainingMismatches(resource, observed, planFrom);
  if (mismatches.length === 0 && !replans) return { receipts: [], drifted: [] };
  const decisionOn = decider(input, mismatches);
  const awaitedAt = awaiter(input);
  const mayBeReplaced = replacedTest(input);
  const receipts: Receipt[] = [];
  const undecided: PlannedMismatch[] = [];
  let lag: Judgement["lag"];
  for (const mismatch of mismatches) {
    const decision = decisionOn(mismatch);
    if (!decision) {
      undecided.push(mismatch);
      continue;
    }
    const awaited = awaitedAt(mismatch, decision);
    receipts.push(issue(resource, observed, mismatch, { ...decision, awaited }).receipt);
    // What could not be read before is not worth waiting for.
    const isUnreadable = decision.verdict === "unconfirmed" && precedents.atPath(mismatch).some(isUnconfirmed);
    if (awaited && !isUnreadable && !precedents.samePair(mismatch))
      lag ??= write.before ? "old-value" : "missing-value";
    if (mayBeReplaced(mismatch, decision)) lag = "old-value";
  }
  // Long after the write, a renewal may really have fallen due.
  if (replans && (!input.late || !needsAttention(replans))) receipts.push(replans);
  return { receipts, drifted: driftAmong(input, undecided), lag };
}

/** Gives no decision on drift. */
function decider(input: JudgeInput, mismatches: readonly PlannedMismatch[]) {
  const { resource, observed, write, result, precedents, late, previous, ignoreDrift = [] } = input;
  const hasMoved = movedSince(resource, observed, write.before);
  const isTouched = touchedBy(resource, observed, write);
  const differsFromResult = movedSince(resource, observed, result);
  const cameMeanwhile = previous ? meanwhileTest(input, previous) : () => false;
  const declaredNow = input.declaredNow && withCopies(resource, input.declaredNow);
  const swapped = swappedBlocks(mismatches);
  const copiesSentValue = copyTest(input);

  return (mismatch: PlannedMismatch): Decision | undefined => {
    const moved = hasMoved(mismatch);
    const isSent = write.before === null || isTouched(mismatch);
    const kept = precedents.samePair(mismatch);
    // Where another system owns the value, only an edit that did nothing is worth a word.
    if (kept || (isIgnored(resource, ignoreDrift, mismatch) && (moved || !isSent))) return kept;
    const fact = factOn(input, mismatch);
    if (fact && fact.verdict !== "diverged") return byFact(fact);
    if (cameMeanwhile(mismatch)) return undefined;

    const earlier = precedents.atPath(mismatch);
    const isReturned = !differsFromResult(mismatch);
    // A default may copy another argument. Most answers end with a read, so the answer alone does not rule out drift.
    const wasDefaulted = earlier.some(({ verdict }) => verdict === "defaulted");
    const defaultFollowed = !isSent && moved && isReturned && wasDefaulted && copiesSentValue(mismatch);
    if (!isSent && !defaultFollowed) return undefined;
    const appeared = (moved || precedents.wasDefault(mismatch)) && (!late || isReturned);
    const decision = decide(input, mismatch, { moved, appeared, earlier, swapped: swapped.has(mismatch) });
    if (!late || isReturned) return decision;
    if (decision.verdict === "unconfirmed" && mismatch.declared !== null && isWithdrawn(mismatch, declaredNow))
      return decision;
    return late === "arrival" && decision.verdict !== "diverged" ? decision : undefined;
  };
}

/** Tells whether an observed value is one that the update set somewhere else. */
function copyTest({ resource, write: { prior, planned } }: JudgeInput) {
  let sent: readonly Mismatch[] | undefined;
  return ({ observed }: Mismatch): boolean => {
    sent ??= prior ? findMismatches(resource, prior, planned) : [];
    return sent.some(({ wanted }) => looseEqual("dynamic", wanted, observed));
  };
}

/** Tells the differences that came after an earlier read, where nothing was awaited, and that the write did not return. */
function meanwhileTest({ resource, observed, result }: JudgeInput, previous: JudgedRead) {
  const hasMoved = movedSince(resource, observed, previous.observed);
  const differsFromResult = movedSince(resource, observed, result);
  const { samePair } = precedentsIn(resource, previous.observed, previous.receipts);
  const awaited = previous.receipts.flatMap((receipt) => {
    if (receipt.awaited?.until === undefined) return receipt.awaited ? [receipt.path] : [];
    // A member that had not arrived in a set may have been paired with any other.
    const inSet = asPair(resource, previous.observed, receipt).pattern.indexOf(ANY);
    return [receipt.anchors ? receipt.path.slice(0, inSet) : receipt.path];
  });
  // A list of another length is one difference, which covered the spellings of its members.
  const wasCovered = (mismatch: PlannedMismatch) =>
    previous.receipts.some(({ path }) => path.length < mismatch.path.length && overlaps(mismatch.path, path)) &&
    spellingOf(resource, mismatch) !== undefined;
  return (mismatch: PlannedMismatch): boolean =>
    !samePair(mismatch) &&
    !wasCovered(mismatch) &&
    !awaited.some((path) => overlaps(mismatch.path, path)) &&
    (!hasMoved(mismatch) || differsFromResult(mismatch));
}

/** The object that a create replaces, if a stale read may give it. */
function replacedUnderSameId({ observed, replaced }: JudgeInput): JudgeInput["replaced"] {
  return replaced && objectId(replaced.observed) === objectId(observed) ? replaced : undefined;
}

/** Whether the read gives the revision from before the write. For a create, that is the replaced object's. */
export function isBehindWrite(input: JudgeInput): boolean {
  const before = input.write.before ?? replacedUnderSameId(input)?.observed ?? null;
  return showsOldRevision(input.resource.block, before, input.result, input.observed);
}

/** Tells where a new object reads as the one that it replaces did, though the argument has been edited or that one had drifted. */
function replacedTest(input: JudgeInput) {
  const { resource, observed } = input;
  const replaced = replacedUnderSameId(input);
  if (!replaced) return () => false;
  // The old object may have drifted after its last read.
  const isOldObject = isBehindWrite(input);
  const hasMoved = movedSince(resource, observed, replaced.observed);
  const { atPath, samePair } = precedentsIn(resource, replaced.observed, replaced.receipts);
  const { config, tainted } = replaced;
  const isEdited = ([name = ""]: Path) =>
    config !== undefined && !looseEqual("dynamic", config[name] ?? null, resource.config[name] ?? null);
  // An object that was never read back has no receipts for its defaults and unreadable values.
  const wasJudged = config !== undefined && !tainted;
  return (mismatch: PlannedMismatch, { verdict }: Decision): boolean => {
    if (verdict === "equivalent" || atPath(mismatch).some(isUnconfirmed)) return false;
    if (hasMoved(mismatch)) return isOldObject;
    return isEdited(mismatch.path) || (!samePair(mismatch) && (wasJudged || verdict === "diverged"));
  };
}

/** Tells which of the differences that need attention may only be the cloud lagging. */
function awaiter(input: JudgeInput) {
  const { resource, observed, write, result, precedents } = input;
  const mayBeReplaced = replacedTest(input);
  const hasMoved = movedSince(resource, observed, write.before);
  const returnedAt = alignedLookup(blockType(resource.block), observed, result);
  const hasMember = memberTest();
  return (mismatch: PlannedMismatch, decision: Decision): AwaitedValue | undefined => {
    if (!needsAttention(decision) || decision.changedBy !== undefined) return undefined;
    const isOld = write.before === null ? mayBeReplaced(mismatch, decision) : !hasMoved(mismatch);
    if (!isOld && !isAbsent(mismatch.observed)) return undefined;
    const inResult = returnedAt(mismatch.path) ?? null;
    const members = hasMember(inResult, mismatch.wanted) ? mismatch.wanted : [];
    const returned = mismatch.member ? members : inResult;
    return isOld && !precedents.samePair(mismatch) ? { returned, until: Date.now() + STALE_MS } : { returned };
  };
}

function isUnconfirmed({ verdict }: Decision): boolean {
  return verdict === "unconfirmed";
}

export interface MoveInput extends Observation {
  /** What was read earlier in the run. */
  readonly before: ObjectValue;
  readonly receipts: readonly Receipt[];
  readonly ignoreDrift: readonly Path[];
  /** The resource whose write accounts for a value that moved, if there is one. */
  rivalAt(mismatch: Mismatch): string | undefined;
}

/** Judges an object that has moved since it was last read in a run. What no rival's write explains is left as drift. */
export async function judgeMove(
  input: MoveInput,
  planFrom: PlanFrom<Proposal>,
): Promise<Pick<Judgement, "receipts" | "drifted">> {
  const { resource, observed, before, ignoreDrift } = input;
  const { mismatches, replans } = await remainingMismatches(resource, observed, planFrom);
  const { samePair } = precedentsIn(resource, observed, input.receipts);
  const hasMoved = movedSince(resource, observed, before);
  const decisionOn = (mismatch: PlannedMismatch): Decision | undefined => {
    const kept = samePair(mismatch);
    if (kept) return kept;
    const fact = factOn(input, mismatch);
    if (fact && fact.verdict !== "diverged") return byFact(fact);
    if (!hasMoved(mismatch) || isIgnored(resource, ignoreDrift, mismatch)) return undefined;
    const changedBy = input.rivalAt(mismatch);
    return changedBy === undefined ? undefined : { ...OBSERVATION, verdict: "diverged", changedBy };
  };
  const receipts: Receipt[] = [];
  const undecided: PlannedMismatch[] = [];
  for (const mismatch of mismatches) {
    const decision = decisionOn(mismatch);
    if (decision) receipts.push(issue(resource, observed, mismatch, decision).receipt);
    else undecided.push(mismatch);
  }
  if (replans && input.receipts.some(({ kind }) => kind === "replans")) receipts.push(replans);
  return { receipts, drifted: driftAmong(input, undecided) };
}

function driftAmong(
  { resource, ignoreDrift = [] }: Pick<JudgeInput, "resource" | "ignoreDrift">,
  undecided: readonly PlannedMismatch[],
): string[] {
  const own = undecided.filter(
    (mismatch) =>
      isSubstantial(mismatch) && !originalPath(resource, mismatch.path) && !isIgnored(resource, ignoreDrift, mismatch),
  );
  return [...new Set(own.map(({ pattern }) => shownPath(resource, pattern)))];
}
