import type { Pause } from "../values/back-off.ts";
import { backOff } from "../values/back-off.ts";
import { extended } from "../values/extended.ts";
import { looseEqual } from "../values/loose-equality.ts";
import { blockType } from "../values/schema.ts";
import type { ObjectValue } from "../values/value.ts";
import type { JudgeInput, Judgement } from "./judge.ts";
import { isBehindWrite, judge } from "./judge.ts";
import type { PlanFrom, Proposal } from "./model.ts";
import type { Precedents } from "./precedents.ts";

/** A value that a new object lacks is far more often unreadable than late, so it gets only this long. */
const MISSING_VALUE_MS = 1000;

export interface ReadBackInput extends Omit<JudgeInput, "observed" | "precedents" | "late"> {
  precedents(observed: ObjectValue): Precedents;
  /** How long the object's last write took to show. A missing value is then waited for twice as long. */
  readonly knownLagMs?: number;
}

/** How a read-back reaches the object. */
export interface Reader<Reply> {
  /** Null when the object is not found. */
  read(): Promise<Reply | null>;
  planner(reply: Reply): PlanFrom<Proposal>;
}

export interface Reading<Reply> extends Judgement {
  readonly reply: Reply;
}

/** The reads of an object after a successful write, each judged, until the cloud shows that write. */
export class ReadBack<Reply extends { readonly attributes: ObjectValue }> {
  /** The latest. Undefined while the object is not found. */
  reading?: Reading<Reply>;

  constructor(
    private readonly input: ReadBackInput,
    private readonly reader: Reader<Reply>,
  ) {}

  /** Whether the latest read gave no object or an old value, and so may be from before the write. */
  get mayBeStale(): boolean {
    return !this.reading || this.reading.lag === "old-value";
  }

  async read(): Promise<void> {
    const { input, reader, reading } = this;
    const reply = await reader.read();
    if (!reply) return;
    const observed = reply.attributes;
    if (reading && looseEqual(blockType(input.resource.block), observed, reading.reply.attributes)) return;
    // A read of the object that was replaced says nothing about the new one.
    const isEarlier = reading && !(input.replaced && this.mayBeStale);
    const previous = isEarlier ? { observed: reading.reply.attributes, receipts: reading.receipts } : input.previous;
    const judged = extended(input, { observed, previous, precedents: input.precedents(observed) });
    const judgement = await judge(judged, reader.planner(reply));
    // A write of what cannot be read shows in nothing but the revision.
    this.reading = { reply, ...judgement, lag: isBehindWrite(judged) ? "old-value" : judgement.lag };
  }

  /** Reads again, each time `inTurn`, while something has not arrived. A cloud that answered at once costs no wait. */
  async wait(limitMs: number, pause: Pause, inTurn = (read: () => Promise<void>) => read()): Promise<void> {
    const missingMs = Math.max(MISSING_VALUE_MS, 2 * (this.input.knownLagMs ?? 0));
    let sinceFound = 0;
    for (const ms of backOff(limitMs)) {
      if (!this.mayBeStale && (!this.reading?.lag || sinceFound >= missingMs)) return;
      if (!(await pause(ms))) return;
      if (!this.mayBeStale) sinceFound += ms;
      await inTurn(() => this.read());
    }
  }
}
