// A create may write over an object that is about to be deleted under another address, as when names shift along a list.
// No plan can see all of that, so each delete first asks who holds its object by then.
import { hasNoServer } from "../../knowledge/conventions/identity.ts";
import type { ResourceRecord } from "../../state/model.ts";
import { indexBy } from "../../values/graph.ts";
import type { Round } from "../planning/round.ts";
import { mayYetAppear, readRecord } from "../resource/reads.ts";
import { isKnownGone, type ResourceType } from "../resource/records.ts";
import { compareObjects, isIdentified, nameClaimed, nameHeldBy, objectGroup } from "../resource/same-object.ts";
import type { ResourceStep } from "../resource/steps.ts";
import type { Writes, Written } from "../resource/writes.ts";

interface Turn {
  readonly operation: "create" | "delete";
  readonly name: string;
  readonly done: Promise<unknown>;
}

interface Deletion {
  readonly record: ResourceRecord;
  readonly done: Promise<void>;
}

/** Which addresses go on managing which objects, as the writes of a round come in. */
export class Holders {
  /** The addresses whose present objects the round is going to delete. */
  readonly #leaving: Set<string>;
  /** Made at the first delete. An address stays under its earlier groups too. */
  #byGroup?: Map<string, string[]>;
  /** Those that run or wait. Each has a slot of the run, so they are few. */
  readonly #turns = new Set<Turn>();
  /** By group: the deletes that have begun. */
  readonly #deletions = new Map<string, Deletion[]>();

  constructor(
    { steps, deletions }: Round,
    private readonly writes: Writes,
  ) {
    this.#leaving = new Set([
      ...steps.flatMap(({ declaration, replacement }) => (replacement?.certain ? declaration.address : [])),
      ...deletions.steps.flatMap(({ stored }) => (stored.deposed ? [] : stored.address)),
    ]);
  }

  /** Makes a step's create or update, and notes what it holds from then on. */
  write({ action, declaration, args }: ResourceStep, write: () => Promise<Written>): Promise<Written> {
    return this.#inTurn(
      "create",
      action === "update" ? undefined : nameClaimed(declaration.type, args.config),
      async () => {
        const written = await write();
        const { address } = written.record;
        const group = objectGroup(written.record);
        this.#leaving.delete(address);
        this.#byGroup?.set(group, [...(this.#byGroup.get(group) ?? []), address]);
        return written;
      },
    );
  }

  /** False if another resource has come to manage the object. Then only this record of it is dropped. */
  deleteUnlessHeld(resourceType: ResourceType, record: ResourceRecord): Promise<boolean> {
    const { address, deposed } = record;
    const { run, journal } = this.writes;
    return this.#inTurn("delete", nameHeldBy(record), async () => {
      const holder = this.#holderOf(record);
      if (holder === undefined) return this.delete(resourceType, record).then(() => true);
      await journal.record({ op: "remove", id: { address, deposed } });
      const message = `Its old object is not deleted, since ${holder} manages it now.`;
      run.emit({ event: "warning", problem: { address, message } });
      return false;
    });
  }

  /** Of two records of one object, the second waits for the first, since many providers fail to delete what is gone. */
  delete(resourceType: ResourceType, record: ResourceRecord): Promise<void> {
    if (hasNoServer(record.provider.source) || !isIdentified(record)) return this.writes.delete(resourceType, record);
    const group = objectGroup(record);
    const begun = this.#deletions.get(group) ?? [];
    const twin = begun.findLast((each) => compareObjects(record, each.record) === "same");
    const done = twin ? this.#deleteAfter(twin, resourceType, record) : this.writes.delete(resourceType, record);
    this.#deletions.set(group, [...begun, { record, done }]);
    return done;
  }

  /** Only a read shows that the two were one. If that or the twin's delete has failed, this delete is sent. */
  async #deleteAfter(twin: Deletion, resourceType: ResourceType, record: ResourceRecord): Promise<void> {
    const found = await twin.done.then(() => readRecord(resourceType, record)).catch(() => record);
    return this.writes.delete(resourceType, record, { isGone: found === null && !mayYetAppear(record) });
  }

  /** Keeps the creates and the deletes of one name apart in time, so that a delete knows of each create before it. */
  async #inTurn<T>(operation: Turn["operation"], name: string | undefined, write: () => Promise<T>): Promise<T> {
    if (name === undefined) return write();
    const earlier = [...this.#turns].filter((turn) => turn.name === name && turn.operation !== operation);
    const done = earlier.length > 0 ? Promise.allSettled(earlier.map((turn) => turn.done)).then(write) : write();
    const turn = { operation, name, done };
    this.#turns.add(turn);
    return done.finally(() => this.#turns.delete(turn));
  }

  /** The address of another record of this object that stays. */
  #holderOf(object: ResourceRecord): string | undefined {
    if (hasNoServer(object.provider.source)) return undefined;
    const { resources } = this.writes.journal.state;
    this.#byGroup ??= indexBy(resources.keys(), (key) => {
      const record = resources.get(key);
      return record && !record.deposed ? [objectGroup(record)] : [];
    });
    return this.#byGroup.get(objectGroup(object))?.find((address) => {
      const record = resources.get(address);
      const isItself = address === object.address && !object.deposed;
      if (!record || isItself || this.#leaving.has(address) || isKnownGone(record)) return false;
      return compareObjects(object, record) === "same";
    });
  }
}
