import { findSpelling } from "../knowledge/spellings/spelling.ts";
import { equal } from "../values/equality.ts";
import { overlaps, type Path } from "../values/path.ts";
import { blockType } from "../values/schema.ts";
import type { ObjectValue } from "../values/value.ts";
import { findAcceptance, shownPath } from "./acceptances.ts";
import { isAboutValue, OBSERVATION } from "./basis.ts";
import { originalPath, withCopies } from "./copies.ts";
import { describeReceipts } from "./differences.ts";
import type { FormerSpelling } from "./former-spellings.ts";
import { IgnoredDrift } from "./ignore-drift.ts";
import { findMismatches, isSubstantial, placeKey } from "./mismatches.ts";
import { type Difference, needsAttention, type PlanFrom, type Proposal, type Receipt } from "./model.ts";
import { patched } from "./patch.ts";
import { asPair, holding, isOvertaken, isWithdrawn, type LocatedReceipt } from "./receipts.ts";
import { MAX_PLANS } from "./remaining.ts";
import { reviewReceipts, settleWithoutReceipt } from "./review.ts";
import { factOn, type Observation } from "./verdict.ts";
import { argumentsHash, plansChange, replansReceipt, sameReplans } from "./whole-object.ts";
import { type Planned, planWrite } from "./write-plan.ts";

export interface SettleInput extends Observation {
  readonly receipts: readonly Receipt[];
  readonly formerSpellings?: readonly FormerSpelling[];
  /** The program's arguments at the last apply, where they are kept. */
  readonly lastConfig?: ObjectValue;
  readonly adopted?: boolean;
  /** For an object from Terraform's state, which keeps no arguments: the attributes that it had there. */
  readonly inherited?: ObjectValue;
  readonly ignoreDrift?: readonly Path[];
  readonly retry?: boolean;
  /** The types of the resources that change in this plan, and that the receipt's wanted value may name. */
  readonly changingTypes?: (receipt: Receipt) => readonly string[];
  /** The provider is sent the arguments as they are, whatever `planFrom` is given. */
  readonly hasFixedArguments?: boolean;
}

export interface Settled<P extends Proposal> {
  /** Apply gets this prior and this config. State gets the observed values and the program's own arguments. */
  readonly prior: ObjectValue;
  readonly config: ObjectValue;
  readonly proposal: P;
  readonly action: "none" | "update" | "replace";
  /** Those that still hold. */
  readonly receipts: readonly Receipt[];
  readonly differences: readonly Difference[];
  readonly retried: readonly Path[];
  /** The differences that were settled, and that this update changes all the same. */
  readonly undone: readonly Undone[];
}

export interface Undone {
  readonly path: Path;
  /** A sentence for the user, which holds no value. */
  readonly notice: string;
  /** Where the update would change something in the same argument anyway, for drift or an edit. */
  readonly beside: readonly Path[];
  readonly changedBy?: string;
}

/** Plans an existing object, with the differences that are settled kept out of the provider's sight. */
export async function settle<P extends Proposal>(given: SettleInput, planFrom: PlanFrom<P>): Promise<Settled<P>> {
  const input =
    given.receipts.length === 0
      ? given
      : { ...given, receipts: given.receipts.map((each) => judgedAgain(given, each)) };
  const { resource, observed } = input;
  const type = blockType(resource.block);
  const { held, doubtful, retried } = sortReceipts(input);
  const drift = new IgnoredDrift(input);
  const dropped = new Set<Receipt>();
  let located = held;
  for (let plans = 1; ; plans += 1) {
    const { config } = drift;
    const prior = patched(type, observed, [...located, ...drift.patches], config);
    const proposal = await planFrom(prior, config);
    if (located.length === 0 && !plansChange(resource, prior, proposal)) {
      return { prior, config, proposal, action: "none", receipts: [], differences: [], retried: [], undone: [] };
    }
    const mismatches = findMismatches(resource, observed, proposal.attributes);
    const { standing, edited, outdated } = reviewReceipts(input, located, mismatches, proposal);
    for (const { receipt } of outdated) dropped.add(receipt);
    const kept = [...standing, ...edited];
    const covered = new Set(kept.map(placeKey));
    const open = mismatches.filter((mismatch) => !covered.has(placeKey(mismatch)));
    const settled = settleWithoutReceipt(
      input,
      open,
      proposal,
      doubtful.filter(({ receipt }) => !dropped.has(receipt)),
    );
    const revised = outdated.length > 0 || settled.length > 0 || drift.absorb(open, proposal);
    if (!revised || plans === MAX_PLANS) {
      const first = { prior, config, proposal };
      const settled = conclude(input, { ...first, retried }, standing, edited);
      if (settled.action !== "update") return settled;
      const { undone, ...write } = await planWrite(
        { ...input, standing, edited, patches: drift.patches },
        first,
        planFrom,
      );
      return write.proposal === proposal
        ? settled
        : concludeWrite(input, first, { ...settled, ...write }, standing, undone);
    }
    located = [...kept, ...settled];
  }
}

/** For an object that reads as gone. Undefined when that is news, so that it is to be created again. */
export function settleGone(
  input: Observation & Pick<SettleInput, "receipts" | "retry">,
): readonly Difference[] | undefined {
  const { resource, receipts, retry } = input;
  const gone = receipts.find(({ kind }) => kind === "gone");
  if (!gone || gone.anchors?.[0] !== argumentsHash(resource, resource.config)) return undefined;
  const differences = describeReceipts(input, [gone]);
  return retry && differences.some(needsAttention) ? undefined : differences;
}

/** Held receipts go straight into the prior state. Doubtful ones count only if their very pair turns up again. */
function sortReceipts(input: SettleInput) {
  const { resource, observed, lastConfig, changingTypes } = input;
  const floatsOn = (receipt: Receipt) => isOvertaken(receipt, changingTypes?.(receipt) ?? []);
  const declared = input.retry ? withCopies(resource, resource.config) : undefined;
  const isRetried = (pair: LocatedReceipt) =>
    input.retry &&
    needsAttention(pair.receipt) &&
    !(pair.receipt.verdict === "unconfirmed" && pair.receipt.declared && isWithdrawn(pair, declared)) &&
    (factOn(input, pair)?.verdict ?? "diverged") === "diverged" &&
    !findAcceptance(input, pair);
  // An edit of a value that cannot be read shows only against its receipt, whichever provider issued that.
  const isEdited = ({ path: [name = ""] }: Receipt) => {
    const [was, is] = [lastConfig ?? resource.config, resource.config].map((args) => withCopies(resource, args)[name]);
    return !equal(resource.block.fields[name]?.type ?? "dynamic", was ?? null, is ?? null);
  };
  const pairs = input.receipts.filter(isAboutValue).map((receipt) => asPair(resource, observed, receipt));
  const retried = new Set(pairs.filter(isRetried));
  const usable = pairs.filter((pair) => !retried.has(pair) && !floatsOn(pair.receipt));
  const trusted = usable
    .map(({ receipt }) => receipt)
    .filter((receipt) => receipt.providerVersion === resource.providerVersion || isEdited(receipt));
  const held = holding(resource, observed, trusted);
  const heldValues = new Set(held.map(({ receipt }) => identify(receipt)));
  const doubtful = usable.filter(({ receipt }) => !heldValues.has(identify(receipt)));
  return { held, doubtful, retried: [...retried].map(({ path }) => path) };
}

function identify({ path, anchors }: Receipt): string {
  return JSON.stringify([path.filter((step) => !anchors || typeof step === "string"), anchors]);
}

function conclude<P extends Proposal>(
  input: SettleInput,
  plan: Pick<Settled<P>, "prior" | "config" | "proposal" | "retried">,
  standing: readonly LocatedReceipt[],
  edited: readonly LocatedReceipt[],
): Settled<P> {
  const { resource, observed } = input;
  const { prior, proposal } = plan;
  const stored = [...standing, ...edited].filter(({ transient }) => !transient).map(({ receipt }) => receipt);
  const shown = standing.map(({ receipt }) => receipt);
  const changes = plansChange(resource, prior, proposal);
  const replans = changes ? knownReplans(input, replansReceipt(resource, observed, prior, proposal)) : undefined;
  if (changes && !replans) {
    const action = proposal.replacePaths.length > 0 ? "replace" : "update";
    return { ...plan, action, receipts: stored, differences: describeReceipts(input, shown), undone: [] };
  }
  const whole = replans ? [replans] : [];
  return {
    ...plan,
    proposal: { ...proposal, attributes: prior, replacePaths: [] },
    action: "none",
    receipts: [...stored, ...whole],
    differences: describeReceipts(input, [...shown, ...whole]),
    retried: [],
    undone: [],
  };
}

function concludeWrite<P extends Proposal>(
  input: SettleInput,
  first: Planned<P>,
  settled: Settled<P>,
  standing: readonly LocatedReceipt[],
  undone: readonly LocatedReceipt[],
): Settled<P> {
  const { resource } = input;
  const isUndone = new Set(undone);
  const needed = findMismatches(resource, first.prior, first.proposal.attributes).filter(isSubstantial);
  const notices = undone.map(({ path, pattern, receipt: { changedBy } }) => {
    const beside = needed.flatMap((each) => (each.path[0] === path[0] ? [each.path] : []));
    const place = shownPath(resource, originalPath(resource, pattern) ?? pattern);
    const isPart = beside.some((each) => overlaps(each, path));
    const notice =
      `${isPart ? "A part of " : ""}${place} is a known difference, and this update undoes it. ` +
      `${changedBy ? `${isPart ? "That part" : "It"} was set by ${changedBy}. ` : ""}To keep it, declare it as the cloud holds it.`;
    return { path, notice, beside, changedBy };
  });
  return {
    ...settled,
    action: plansChange(resource, settled.prior, settled.proposal) ? "update" : "none",
    differences: describeReceipts(
      input,
      standing.filter((pair) => !isUndone.has(pair)).map(({ receipt }) => receipt),
    ),
    undone: notices,
  };
}

function knownReplans({ receipts, retry }: SettleInput, now: Receipt): Receipt | undefined {
  const isKnown = receipts.some((receipt) => sameReplans(receipt, now));
  return isKnown && !(retry && needsAttention(now)) ? now : undefined;
}

/** A rule may have been narrowed, or a fact taken out, since it settled a difference. That is then listed again. */
function judgedAgain(input: SettleInput, receipt: Receipt): Receipt {
  if (needsAttention(receipt) || (receipt.kind !== "spelling" && receipt.kind !== "fact")) return receipt;
  const pair = asPair(input.resource, input.observed, receipt);
  const fact = factOn(input, pair, true);
  if (fact ? fact.verdict !== "diverged" : findSpelling(pair) !== undefined) return receipt;
  const isDefault = receipt.verdict === "defaulted" && !receipt.declared;
  return { ...receipt, ...OBSERVATION, rule: undefined, verdict: isDefault ? "defaulted" : "diverged" };
}
