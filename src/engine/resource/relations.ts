import type { ResourceRecord } from "../../state/model.ts";
import { indexBy } from "../../values/graph.ts";
import { ALIKE, tiesOffered, tiesSought } from "./ties.ts";

/** How many resources are looked at under one tie. The bound keeps the search linear. */
const MAX_RIVALS = 16;

/** More resources than this that share an argument are a series, not a pair that overlaps. */
const MAX_ALIKE = 6;

/** Finds, among some resources, those that are tied to a given one. */
export class Relations {
  /** By provider, and then by the tie that they offer. */
  readonly #offering: ReadonlyMap<string, ReadonlyMap<string, readonly ResourceRecord[]>>;

  /** Later records are preferred. */
  constructor(records: Iterable<ResourceRecord>) {
    const byProvider = [...indexBy(records, ({ provider }) => [provider.source])];
    this.#offering = new Map(byProvider.map(([source, ofProvider]) => [source, indexBy(ofProvider, tiesOffered)]));
  }

  tiedTo(victim: ResourceRecord): ResourceRecord[] {
    const byTie = this.#offering.get(victim.provider.source);
    if (!byTie) return [];
    const tied = tiesSought(victim).flatMap((tie) => {
      const offering = byTie.get(tie) ?? [];
      return tie.startsWith(ALIKE) && offering.length > MAX_ALIKE ? [] : offering.slice(-MAX_RIVALS).reverse();
    });
    return [...new Set(tied)].filter(({ address }) => address !== victim.address);
  }
}
