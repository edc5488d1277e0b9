import {
  type Field,
  type PlainObject,
  type ServerObject,
  type ShownChange,
  type ShownPlan,
  Violation,
} from "../model.ts";
import { overlaps, textOf, valueAt } from "../plain.ts";
import { referredTo } from "../program.ts";
import { isFilledIn, mismatches, toldAbout, unitOf, unitsThatDiffer } from "./compare.ts";
import type { World } from "./world.ts";

const WRITING = ["create", "update", "replace", "delete"];

export interface Approved {
  readonly plan: ShownPlan;
  readonly mayReplace: boolean;
}

/** Judges each write of one command against the plan that was approved: Harmless, No surprise, and Names. */
export class WriteJudge {
  approved?: Approved;
  readonly written = new Set<string>();
  /** The keys and fields whose drift no plan could have shown. */
  readonly mayOverwrite = new Set<string>();
  /** The ids of the objects that this command made. */
  readonly made = new Set<string>();
  /** The server filled something in at a path that the write did not send. That is drift, and takes one more plan. */
  hasSideEffects = false;
  /** The keys and fields in which a provider that sends the whole object has wiped what the server filled in. */
  readonly #wiped: { readonly key: string; readonly field: Field }[] = [];
  readonly #warnings: { readonly key: string; readonly message: string }[] = [];

  constructor(
    private readonly world: World,
    private readonly isAccepted: (key: string, field: string) => boolean,
  ) {}

  judge(key: string, objects: readonly ServerObject[], sent?: PlainObject): void {
    const { world } = this;
    const changes =
      this.approved?.plan.changes.filter((each) => each.key === key && WRITING.includes(each.action)) ?? [];
    if (changes.length === 0) throw new Violation("unapproved write", `${key} was written, but no plan said so`);
    if (sent) this.#checkSent(key, sent);
    const before = world.objects;
    world.objects = objects;
    this.written.add(key);
    for (const other of world.opponentsOf(key)) {
      const isLost = before.some((object) => object.key === other) && !world.current(other);
      if (isLost) world.explainedLosses.add(other);
    }
    for (const object of objects) {
      if (world.program.dependenciesOf(object.key).includes(key)) world.recordOf(object).trail.readHasAged();
    }
    if (world.program.partOf(key).rivalOf) this.#rivalWrote(key, before);
    else this.#ownerWrote(key, before, changes);
  }

  warned(key: string, message: string): void {
    this.#warnings.push({ key, message });
  }

  /** No plan can foresee that a default is wiped, so the apply has to tell of it. */
  checkWarnings(): void {
    for (const { key, field } of this.#wiped) {
      const name = field.path.join(".");
      // Where the whole block was filled in, the plan listed the block, and so does the warning.
      const places = field.path.map((_, depth) => `${field.path.slice(0, depth + 1).join(".")} `);
      const tells = (message: string) => message.startsWith(name) || places.some((place) => message.startsWith(place));
      if (!this.#warnings.some((each) => each.key === key && tells(each.message)))
        throw new Violation("unshown change", `${key}.${name} lost a default, and nothing said so`, field);
    }
  }

  #checkSent(key: string, sent: PlainObject): void {
    const declared = this.world.program.valuesOf(key);
    if (sent.name !== this.world.program.nameOf(key))
      throw new Violation("changed name", `${key} was sent under the name ${textOf(sent.name)}`);
    for (const [name, field] of Object.entries(this.world.program.partOf(key).fields)) {
      const [wanted, given] = [declared[name] ?? null, valueAt(sent, field.path)];
      if (referredTo(wanted).length > 0 || this.isAccepted(key, name)) continue;
      const text = (value: typeof given) =>
        field.shape === "set" && Array.isArray(value) ? value.map(textOf).sort().join() : textOf(value);
      if (text(wanted) !== text(given))
        throw new Violation(
          "bent value",
          `${key}.${name} is declared as ${textOf(wanted)}, but ${textOf(given)} was sent`,
        );
    }
  }

  #rivalWrote(key: string, before: readonly ServerObject[]): void {
    const { world } = this;
    const { key: target = "", field = "" } = world.program.partOf(key).rivalOf ?? {};
    for (const object of world.withKey(target)) {
      const earlier = before.find(({ id }) => id === object.id)?.values ?? {};
      const write = { before: earlier, after: object.values, declared: world.declared(target) };
      world.recordOf(object).trail.overwritten(field, write);
    }
    const own = world.current(key);
    if (!own) return;
    if (!before.some(({ id }) => id === own.id)) this.made.add(own.id);
    world.explainedLosses.delete(key);
    world.recordOf(own, {}).trail.wrote({ before: {}, after: {}, declared: {}, sent: () => [] });
  }

  #ownerWrote(key: string, objects: readonly ServerObject[], changes: readonly ShownChange[]): void {
    const before = objects.filter((object) => object.key === key);
    const after = this.world.withKey(key);
    const deleted = before.find(({ id }) => !after.some((object) => object.id === id));
    const made = after.find(({ id }) => !before.some((object) => object.id === id));
    const [was, is] = [before.at(-1), after.at(-1)];
    if (deleted) this.#checkDeletion(deleted, deleted !== was, changes);
    else if (made) this.#checkCreation(made, before, changes);
    else if (was && is) this.#checkUpdate(was, is, changes);
  }

  #checkDeletion(object: ServerObject, isSuperseded: boolean, changes: readonly ShownChange[]): void {
    const { key } = object;
    const actions = changes.map(({ action }) => action);
    const surprise = (why: string) => new Violation("surprise deletion", `${key} was deleted ${why}`);
    if (!actions.includes("delete") && !actions.includes("replace")) throw surprise(`under a plan to ${actions} it`);
    if (!this.world.program.has(key)) return;
    if (!isSuperseded && actions.includes("replace") && !this.approved?.mayReplace) throw surprise("without consent");
    if (!isSuperseded && actions.includes("replace")) this.#checkCause(object);
  }

  #checkCause(object: ServerObject): void {
    const { madeFrom = {}, isDoubtful, hasForcingDrift } = this.world.recordOf(object);
    const declared = this.world.declared(object.key);
    const isEdited = Object.entries(this.world.program.partOf(object.key).fields).some(
      ([name, { replaces }]) => replaces && textOf(declared[name]) !== textOf(madeFrom[name]),
    );
    if (!isEdited && !isDoubtful && !hasForcingDrift)
      throw new Violation("surprise deletion", `${object.key} was replaced, though nothing forces that`);
  }

  #checkCreation(object: ServerObject, others: readonly ServerObject[], changes: readonly ShownChange[]): void {
    const { world } = this;
    const { key, id, values } = object;
    const actions = changes.map(({ action }) => action);
    const old = others.at(-1);
    if (!actions.includes("create") && !actions.includes("replace"))
      throw new Violation("unapproved write", `${key} was created under a plan to ${actions} it`);
    if (old && (this.made.has(old.id) || !(actions.includes("replace") || actions.includes("delete"))))
      throw new Violation("made twice", `${key} was created, though it exists`);
    if (old && actions.includes("replace")) this.#checkCause(old);
    if (old) world.recordOf(old).isSuperseded = true;
    this.made.add(id);
    world.explainedLosses.delete(key);
    const declared = world.declared(key);
    const { fields } = world.program.partOf(key);
    const sent = (name: string) => (fields[name] ? unitsThatDiffer(fields[name], null, declared[name] ?? null) : []);
    const { trail } = world.recordOf(object, declared);
    trail.wrote({ before: {}, after: values, declared, sent });
    trail.awaitEveryKey();
  }

  #isListed(key: string, field: Field, ...verdicts: string[]): boolean {
    const listed = this.approved?.plan.differences ?? [];
    return listed.some(
      (each) => each.key === key && verdicts.includes(each.verdict) && overlaps(each.path, field.path),
    );
  }

  #checkUpdate(was: ServerObject, is: ServerObject, changes: readonly ShownChange[]): void {
    const { key, id } = is;
    const { trail } = this.world.recordOf(is);
    const declared = this.world.declared(key);
    const values = changes.filter(({ action }) => action !== "delete").flatMap((change) => change.values);
    const sent = new Map<string, readonly string[]>();
    for (const [name, field] of Object.entries(this.world.program.partOf(key).fields)) {
      const [wanted, before, after] = [declared[name] ?? null, was.values[name] ?? null, is.values[name] ?? null];
      const told = toldAbout(field, wanted, values);
      // The update that follows a create sends what the create did not set.
      const isFollowUp = this.made.has(id);
      const unset = () => mismatches(field, wanted, before).filter(({ right }) => right === "");
      // A block that is added or removed is sent with all that it holds.
      const isInSentBlock = values.some(({ path }) => path.length < field.path.length && overlaps(path, field.path));
      const units = isInSentBlock && field.shape === "scalar" ? [""] : told.units;
      sent.set(name, isFollowUp ? unset().map(({ item }) => unitOf(field, item)) : units);
      for (const { item, left, right } of mismatches(field, before, after)) {
        if (told.mentions(item) || trail.hasJustDrifted(name, unitOf(field, item))) continue;
        if (this.mayOverwrite.has(`${key} ${name}`)) continue;
        if (isFollowUp && !mismatches(field, wanted, after).some((each) => each.item === item)) continue;
        if (field.reads === "declared" && !mismatches(field, wanted, null).some((each) => each.item === item)) continue;
        const isAsDeclared = !mismatches(field, wanted, after).some((each) => each.item === item);
        // What reads as nothing may be there already, so it is sent as declared.
        if (isAsDeclared && left === "" && this.#isListed(key, field, "unconfirmed", "accepted")) continue;
        // An edit of it is no longer listed, and the plan starts from what was written.
        const seemsUnreadable = textOf(before) === "" && trail.isIndistinguishable(name, unitOf(field, item));
        if (isAsDeclared && seemsUnreadable && told.units.length > 0) continue;
        const isUnsentDefault = told.units.length === 0 && this.#isListed(key, field, "defaulted");
        // Drift that had to pass for a default is wiped like one, and the server then fills in its own.
        const isRefilled =
          wanted === null && isFilledIn(field, item, right) && trail.isIndistinguishable(name, unitOf(field, item));
        if (isUnsentDefault && ((isAsDeclared && right === "") || (left !== "" && isRefilled))) {
          this.#wiped.push({ key, field });
          this.hasSideEffects ||= right !== "";
        } else if (left === "" && isFilledIn(field, item, right))
          this.hasSideEffects ||= told.units.length === 0 || field.shape === "map";
        else {
          const change = `${key}.${name} went from ${textOf(before) || "nothing"} to ${textOf(after) || "nothing"}`;
          const near = values.filter(({ path }) => overlaps(path, field.path));
          throw new Violation("unshown change", `${change}, but the plan showed ${JSON.stringify(near)}`, field);
        }
      }
    }
    trail.wrote({ before: was.values, after: is.values, declared, sent: (name) => sent.get(name) ?? [] });
  }
}
