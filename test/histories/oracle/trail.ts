import type { Field, Part, Plain, PlainObject, Timing } from "../model.ts";
import { type Mismatch, mismatches, unitOf, unitsThatDiffer, unitText } from "./compare.ts";

/** A unit of one of the object's fields. */
interface Place {
  readonly name: string;
  readonly field: Field;
  readonly unit: string;
}

/** A unit that a write sent, and whose new value no read-back has seen yet. */
interface Awaited extends Place {
  readonly before: string;
  readonly declared: string;
}

export interface Write {
  readonly before: PlainObject;
  readonly after: PlainObject;
  readonly declared: PlainObject;
  /** The units of a field that the plan said it would send. */
  readonly sent: (name: string) => readonly string[];
}

const idOf = (name: string, unit: string) => `${name} ${unit}`;
const at = (values: PlainObject, name: string): Plain => values[name] ?? null;
const shareBlock = (one: Field, other: Field) => one !== other && one.path[0] === other.path[0];

/**
 * Where each value of one object came from: from a write of the tool's, from someone else, or from someone else at an
 * instant when nobody could tell the two apart.
 */
export class Trail {
  /** The mismatches that the tool's own writes left. Only these may be listed instead of planned. */
  readonly #left = new Map<string, Place & Mismatch>();
  readonly #indistinguishable = new Set<string>();
  readonly #awaited = new Map<string, Awaited>();
  /** The awaited units that read as declared, in a block whose write has not shown yet. */
  readonly #keptForBlock = new Set<string>();
  /** What has drifted since the last read. */
  readonly #unseen = new Set<string>();
  #lastRead = 0;
  #lastSeen: PlainObject = {};
  #readsSinceWrite = Number.POSITIVE_INFINITY;
  #hasReadSinceWrite = true;

  constructor(
    private readonly part: Part,
    private readonly timing: Timing,
  ) {}

  /** Whether a write has been made that no read has shown yet. */
  get awaitsReadBack(): boolean {
    return this.#readsSinceWrite < this.timing.readsUntilReadBack;
  }

  isLeftByWrite(name: string, { item, left, right }: Mismatch): boolean {
    const found = this.#left.get(idOf(name, item));
    return found?.left === left && found.right === right;
  }

  isIndistinguishable(name: string, unit: string): boolean {
    return this.#indistinguishable.has(idOf(name, unit));
  }

  /** Whether it drifted after a read that a write made now may rely on. */
  hasJustDrifted(name: string, unit: string): boolean {
    return this.#unseen.has(idOf(name, unit)) && Date.now() - this.#lastRead <= this.timing.freshMs;
  }

  /** A person has been asked, or a dependency written, since the last read. */
  readHasAged(): void {
    this.#lastRead = 0;
  }

  wrote({ before, after, declared, sent }: Write): void {
    for (const [name, field] of Object.entries(this.part.fields)) {
      const changed = unitsThatDiffer(field, at(before, name), at(after, name));
      const units = new Set([...sent(name), ...changed]);
      for (const unit of units) {
        const id = idOf(name, unit);
        const isUnseen = this.hasJustDrifted(name, unit);
        this.#keptForBlock.delete(id);
        if (isUnseen) this.#indistinguishable.add(id);
        else this.#indistinguishable.delete(id);
        // The old value is the one that the tool last saw.
        const [was, wanted] = [isUnseen ? this.#lastSeen : before, declared].map((values) =>
          unitText(field, at(values, name), unit),
        );
        this.#awaited.set(id, { name, field, unit, before: was ?? "", declared: wanted ?? "" });
      }
      this.#forget((place) => place.name === name && units.has(place.unit));
      this.#remember(name, field, declared, after, ({ item }) => units.has(unitOf(field, item)));
    }
    this.#readsSinceWrite = 0;
    this.#hasReadSinceWrite = false;
  }

  /** Another resource's write changed this field. */
  overwritten(name: string, { before, after, declared }: Omit<Write, "sent">): void {
    const field = this.part.fields[name] as Field;
    const changed = new Set(mismatches(field, at(before, name), at(after, name)).map(({ item }) => item));
    this.#remember(name, field, declared, after, ({ item }) => changed.has(item));
  }

  /** Nothing explains this value any longer, so it has to be planned. */
  disown(name: string, meaning: (held: string) => boolean): void {
    this.#forget((place) => place.name === name && meaning(place.right));
  }

  excuse(name: string): void {
    this.#indistinguishable.add(idOf(name, ""));
  }

  drifted(before: PlainObject, after: PlainObject): void {
    for (const [name, field] of Object.entries(this.part.fields)) {
      for (const unit of unitsThatDiffer(field, at(before, name), at(after, name))) {
        const id = idOf(name, unit);
        this.#unseen.add(id);
        // What was taken for the write's effect stays so in the members that this drift leaves alone.
        const hasMembers = field.shape === "list" || field.shape === "set";
        if (this.#awaited.has(id) || this.#awaited.has(idOf(name, "*"))) this.#indistinguishable.add(id);
        else if (!hasMembers) this.#indistinguishable.delete(id);
      }
    }
  }

  /** A create also decides which keys its maps do not have. */
  awaitEveryKey(): void {
    for (const [name, field] of Object.entries(this.part.fields)) {
      this.#awaited.set(idOf(name, "*"), { name, field, unit: "*", before: "", declared: "" });
    }
  }

  /** `held` is undefined for a stale read. Only a command that goes on to write state can remember what it read. */
  read(held: PlainObject | undefined, isRemembered: boolean): void {
    this.#lastRead = Date.now();
    this.#hasReadSinceWrite = true;
    if (!held) return;
    this.#unseen.clear();
    this.#lastSeen = held;
    if (!isRemembered) return;
    this.#readsSinceWrite += 1;
    if (!this.awaitsReadBack) this.#stopAwaitingArrived(held);
  }

  /** A read-back that comes in a later command earns nothing, so nothing can be mistaken for the write's effect. */
  commandEnded(): void {
    this.#stopAwaitingBlocks();
    if (this.#hasReadSinceWrite) return;
    for (const id of this.#awaited.keys()) this.#indistinguishable.delete(id);
    this.#awaited.clear();
    this.#readsSinceWrite = Number.POSITIVE_INFINITY;
  }

  /** An undisturbed command has read all this and written state. A receipt that it saw move is gone for good. */
  stored(held: PlainObject): void {
    this.#readsSinceWrite = Number.POSITIVE_INFINITY;
    this.#stopAwaitingArrived(held);
    this.#stopAwaitingBlocks();
    this.#forget(({ name, field, item, right }) => {
      const isThere = mismatches(field, null, at(held, name)).find((each) => each.item === item)?.right ?? "";
      return field.shape !== "list" && isThere !== right;
    });
  }

  /** A value that is still the old one may yet arrive, and with it all that was sent in its block. */
  #stopAwaitingArrived(held: PlainObject): void {
    const isUnmoved = ({ name, field, unit, before }: Awaited) =>
      unit !== "*" && unitText(field, at(held, name), unit) === before;
    const late = [...this.#awaited.values()].filter((each) => isUnmoved(each) && each.before !== each.declared);
    for (const [id, each] of this.#awaited) {
      if (late.includes(each)) continue;
      if (isUnmoved(each) && late.some(({ field }) => shareBlock(field, each.field))) this.#keptForBlock.add(id);
      else this.#awaited.delete(id);
    }
  }

  /** Only a read-back judges a block whole. What moves in it after the run has to be planned. */
  #stopAwaitingBlocks(): void {
    for (const id of this.#keptForBlock) this.#awaited.delete(id);
    this.#keptForBlock.clear();
  }

  #remember(name: string, field: Field, declared: PlainObject, held: PlainObject, test: (each: Mismatch) => boolean) {
    for (const each of mismatches(field, at(declared, name), at(held, name)).filter(test)) {
      this.#left.set(idOf(name, each.item), { name, field, unit: unitOf(field, each.item), ...each });
    }
  }

  #forget(test: (place: Place & Mismatch) => boolean): void {
    for (const [id, place] of this.#left) if (test(place)) this.#left.delete(id);
  }
}
