import type { Knowledge, Receipt } from "../../converge/index.ts";
import {
  describeReceipts,
  goneReceipt,
  isOvertaken,
  judgeMove,
  needsAttention,
  sameArguments,
} from "../../converge/index.ts";
import { ProviderCrash, ProviderError } from "../../providers/provider.ts";
import type { ResourceRecord, State } from "../../state/model.ts";
import { dependenciesCovering } from "../../values/dependencies.ts";
import { indexBy } from "../../values/graph.ts";
import { isAbsent, looseEqual } from "../../values/loose-equality.ts";
import { isWithin, valueAt } from "../../values/path.ts";
import { blockType } from "../../values/schema.ts";
import { isKnown, textsIn } from "../../values/value.ts";
import type { Judged } from "../resource/context.ts";
import type { Moved } from "../resource/fights.ts";
import { ownsPlace, rivalFor, withoutEndedFights } from "../resource/fights.ts";
import { ignoringChanges } from "../resource/ignored.ts";
import { updatePlanner } from "../resource/live-resource.ts";
import { readRecord } from "../resource/reads.ts";
import { isKnownGone } from "../resource/records.ts";
import { Relations } from "../resource/relations.ts";
import { haveSimilarIds } from "../resource/same-object.ts";
import type { ResourceStep } from "../resource/steps.ts";
import { Interrupted, type Run } from "../run/run.ts";
import type { Executor } from "./executor.ts";

/** A resource that stands as declared. */
export interface Tracked extends Pick<ResourceStep, "declaration" | "resourceType" | "live"> {
  readonly record: ResourceRecord;
}

export interface Rechecked extends Judged {
  /** This round took away its rival, or a value that it shared with another resource, so it has to be planned again. */
  readonly needsMending: boolean;
  /** It has gone with an object that the round deleted under nearly the same id, so the read is not just stale. */
  readonly wasDeleted: boolean;
}

/** What the round did. */
type Effects = Pick<Executor, "answered" | "overtaken" | "deleted" | "undoneRivals">;

interface Reread {
  readonly record: ResourceRecord;
  /** It differs from the program, and no rival accounts for that. */
  readonly hasDrifted?: boolean;
  readonly isMissing?: boolean;
  /** It holds a text that it did not hold before, which no deletion accounts for. */
  readonly hasGained?: boolean;
}

const DRIFTED = "It changed during this apply, after it was last read. The next plan shows how.";

/** Which deletion may account for what a read found. A `twin` had nearly the id of an object that is now missing. */
function blame(stored: ResourceRecord, { isMissing, hasGained }: Reread, deleted: readonly ResourceRecord[]) {
  const twin = isMissing ? deleted.find((each) => haveSimilarIds(each, stored)) : undefined;
  // Mending may mean a second replacement, so an old object is blamed only for values that have been taken away.
  const hasOnlyLost = !isMissing && !hasGained;
  return { twin, culprit: twin ?? deleted.find(({ deposed }) => !deposed || hasOnlyLost) };
}

function undoneBy({ address, deposed }: ResourceRecord, { isMissing }: Reread): string {
  const deleted = deposed ? `the old object of ${address}` : address;
  return `It ${isMissing ? "is not found" : "has changed"} since ${deleted} was deleted. The two may have overlapped.`;
}

/** The check at the end of a round, which finds the resources that undo each other. It repairs nothing. */
export class Recheck {
  readonly #writers: Relations;
  readonly #deleted: Relations;
  /** By address: the old objects that were deleted after their new ones were made. The two may have overlapped. */
  readonly #outlived: ReadonlyMap<string, readonly ResourceRecord[]>;
  #everything?: Relations;
  /** Under each dependency that covers a written resource. */
  readonly #typesWritten = new Map<string, Set<string>>();

  constructor(
    private readonly run: Run,
    private readonly knowledge: Knowledge,
    private readonly state: State,
    private readonly effects: Effects,
  ) {
    const inOrder = [...effects.answered]
      .sort(([, a], [, b]) => a - b)
      .flatMap(([address]) => state.resources.get(address) ?? []);
    this.#writers = new Relations(inOrder);
    this.#deleted = new Relations(effects.deleted);
    this.#outlived = indexBy(effects.deleted, ({ address, deposed }) => (deposed ? [address] : []));
    for (const { address, type } of inOrder) {
      for (const each of dependenciesCovering(address))
        this.#typesWritten.set(each, (this.#typesWritten.get(each) ?? new Set<string>()).add(type));
    }
  }

  /** Undefined when there is nothing new to say of it. */
  async visit(tracked: Tracked): Promise<Rechecked | undefined> {
    const { live: resource, record: stored } = tracked;
    const start = this.#withoutOvertaken(stored);
    const deleted = this.#deletedBeside(stored);
    const hasLostRival = this.effects.undoneRivals.has(stored.address);
    const found = await this.#readAgain({ ...tracked, record: start }, hasLostRival || deleted.length > 0);
    const { twin, culprit } = blame(stored, found, deleted);
    const isUndone = found.hasDrifted === true && (hasLostRival || culprit !== undefined);
    if (found.hasDrifted && (culprit || !hasLostRival)) {
      const message = culprit ? undoneBy(culprit, found) : DRIFTED;
      this.run.emit({ event: "warning", problem: { address: stored.address, message } });
    }
    const read = this.#withRivalsNamed(tracked, found.record);
    const receipts = withoutEndedFights(this.state, read);
    const hasEndedFight = receipts.length < read.receipts.length;
    const record = hasEndedFight ? { ...read, receipts } : read;
    const needsMending = hasEndedFight || isUndone;
    if (record === stored && !needsMending) return undefined;
    const observation = { resource, observed: record.attributes, knowledge: this.knowledge };
    const shown = record.owed ? record.receipts.filter(({ kind }) => kind === "gone") : record.receipts;
    return { record, differences: describeReceipts(observation, shown), needsMending, wasDeleted: twin !== undefined };
  }

  /** What the round has deleted that may have overlapped with this object. */
  #deletedBeside(record: ResourceRecord): ResourceRecord[] {
    const others = this.#deleted.tiedTo(record).filter((each) => !each.deposed || haveSimilarIds(each, record));
    return [...(this.#outlived.get(record.address) ?? []), ...others];
  }

  /** A floating name whose target was written without it has to be planned again. */
  #withoutOvertaken(record: ResourceRecord): ResourceRecord {
    if (record.receipts.length === 0 || this.effects.answered.has(record.address)) return record;
    const written = record.dependencies.flatMap((address) => [...(this.#typesWritten.get(address) ?? [])]);
    const receipts = record.receipts.filter((receipt) => !isOvertaken(receipt, written));
    return receipts.length < record.receipts.length ? { ...record, receipts } : record;
  }

  /** Real APIs are rate-limited, so it is read only if a tied resource was written or deleted since its last read. */
  async #readAgain(tracked: Tracked, mayBeUndone: boolean): Promise<Reread> {
    const { live, record } = tracked;
    if (record.tainted || record.owed || this.run.signal.aborted) return { record };
    const own = this.effects.answered.get(record.address) ?? 0;
    const tied = this.#writers.tiedTo(record);
    if (!mayBeUndone && !tied.some(({ address }) => (this.effects.answered.get(address) ?? 0) > own)) return { record };
    // An edit that has not been applied must stay planned.
    if (!isKnown(live.config) || !sameArguments(live, live.config, record.config ?? live.config)) return { record };
    try {
      return await this.run.limit(() => this.#compare(tracked, tied));
    } catch (error) {
      // Every write has been saved by now. The next plan reads this object too, and reports the error if it lasts.
      if (error instanceof ProviderError || error instanceof ProviderCrash || error instanceof Interrupted)
        return { record };
      throw error;
    }
  }

  async #compare(
    { declaration, resourceType, live, record }: Tracked,
    tied: readonly ResourceRecord[],
  ): Promise<Reread> {
    const rivalAt = (moved: Moved) => rivalFor(this.state.resources, tied, record, moved)?.address;
    const read = await readRecord(resourceType, record);
    if (!read) {
      if (isKnownGone(record)) return { record };
      const changedBy = rivalAt(goneReceipt(live));
      if (changedBy === undefined) return { record, hasDrifted: true, isMissing: true };
      return { record: { ...record, receipts: [...record.receipts, goneReceipt(live, changedBy)] } };
    }
    if (!isKnownGone(record) && looseEqual(blockType(live.block), read.attributes, record.attributes))
      return { record };
    // As the next plan will see it: where changes are ignored, whatever it holds now is wanted.
    const resource = ignoringChanges(declaration, live, read.attributes);
    const observation = { resource, observed: read.attributes, knowledge: this.knowledge };
    const input = { ...observation, before: record.attributes, receipts: read.receipts, ignoreDrift: live.ignoreDrift };
    const { receipts, drifted } = await judgeMove({ ...input, rivalAt }, updatePlanner(resource, read));
    const held = new Set(textsIn(record.attributes));
    // Drift is for the next plan to find, and to show as such.
    const isMereDrift = drifted.length > 0 && receipts.every(({ changedBy }) => changedBy === undefined);
    return {
      record: isMereDrift ? { ...record, receipts: read.receipts } : { ...read, receipts },
      hasDrifted: drifted.length > 0,
      hasGained: textsIn(read.attributes).some((text) => text !== "" && !held.has(text)),
    };
  }

  /** A read-back may already see another resource's value, and take it for a default or a refusal. */
  #withRivalsNamed({ declaration }: Tracked, record: ResourceRecord): ResourceRecord {
    const { ignoreChanges = [], ignoreDrift } = declaration.lifecycle;
    const isIgnored = ({ path }: Receipt) =>
      ignoreChanges === "all" || [...ignoreChanges, ...ignoreDrift].some((pattern) => isWithin(path, pattern));
    const isSuspect = (receipt: Receipt) =>
      receipt.changedBy === undefined &&
      receipt.kind !== "replans" &&
      (needsAttention(receipt) || (receipt.verdict === "defaulted" && !isIgnored(receipt)));
    if (!this.effects.answered.has(record.address) || !record.receipts.some(isSuspect)) return record;
    if (record.owed && !isKnownGone(record)) return record;
    this.#everything ??= new Relations([...this.state.resources.values()].filter(({ deposed }) => !deposed));
    const tied = this.#everything.tiedTo(record);
    const returned = this.effects.overtaken.get(record.address);
    const wasPassedOn = ({ path }: Receipt) => !returned || !isAbsent(valueAt(returned, path));
    const receipts = record.receipts.map((receipt): Receipt => {
      if (!isSuspect(receipt)) return receipt;
      const mayBeCopied = receipt.verdict === "defaulted" && wasPassedOn(receipt);
      const owners = mayBeCopied ? tied.filter((rival) => ownsPlace(rival, record, receipt)) : tied;
      const rival = rivalFor(this.state.resources, owners, record, receipt);
      return rival ? { ...receipt, verdict: "diverged", changedBy: rival.address, awaited: undefined } : receipt;
    });
    return receipts.some((receipt, index) => receipt !== record.receipts[index]) ? { ...record, receipts } : record;
  }
}
