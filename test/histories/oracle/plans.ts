import {
  type Field,
  isUnresolved,
  NOT_SHOWN,
  type ServerObject,
  type ShownDifference,
  type ShownPlan,
  Violation,
} from "../model.ts";
import { overlaps, textOf } from "../plain.ts";
import { referredTo } from "../program.ts";
import { isAbout, type Mismatch, mismatches, realMismatches, toldAbout, unitOf } from "./compare.ts";
import type { World } from "./world.ts";

/** Judges what a plan says against what the server holds: Honest. */
export class PlanJudge {
  /** Each item's pair of meanings that the user has accepted. */
  readonly #acceptedPairs = new Set<string>();
  /** Each field in which all that was listed has been accepted, with a test that what was accepted has not moved. */
  readonly #acceptedFields = new Map<string, (object: ServerObject) => boolean>();

  constructor(private readonly world: World) {}

  hasAcceptance(key: string, name: string): boolean {
    return this.#acceptedFields.has(`${key} ${name}`);
  }

  accepted(differences: readonly ShownDifference[]): void {
    for (const { object, name, field, together } of this.#fieldsIn(differences)) {
      const { key, values } = object;
      const exactly = (each: ServerObject) => together.map((other) => this.#exactly(each, other)).join();
      const then = exactly(object);
      this.#acceptedFields.set(`${key} ${name}`, (now) => exactly(now) === then);
      const [declared = null, held = null] = [this.world.declared(key)[name], values[name]];
      // What would pass for a default may be listed all the same, from when more was declared.
      const listed = mismatches(field, declared, held).filter(({ item }) =>
        differences.some((each) => each.key === key && isAbout(each, field, item)),
      );
      for (const mismatch of [...realMismatches(field, declared, held), ...listed]) {
        this.#acceptedPairs.add(JSON.stringify([key, name, mismatch]));
      }
    }
  }

  judge(plan: ShownPlan): void {
    const { program } = this.world;
    this.#checkBlame(plan.differences);
    const isHeldUp = (key: string): boolean => plan.waiting.includes(key) || program.dependenciesOf(key).some(isHeldUp);
    for (const { key } of program.parts) if (!isHeldUp(key)) this.#judgeKey(key, plan);
    for (const { object, name } of this.#fieldsIn(plan.differences.filter(isUnresolved))) {
      if (this.#acceptedFields.get(`${object.key} ${name}`)?.(object))
        throw new Violation("lost acceptance", `${object.key}.${name} is listed again, though neither value has moved`);
    }
    this.checkAlarms(plan.differences);
  }

  /** Nothing is called diverged where the server holds, to the letter, what is declared. */
  checkAlarms(differences: readonly ShownDifference[]): void {
    const diverged = differences.filter(({ verdict }) => verdict === "diverged");
    for (const { object, name, field, isExact } of this.#fieldsIn(diverged)) {
      const held = textOf(object.values[name]);
      if (isExact && field.reads === undefined && held === textOf(this.world.declared(object.key)[name]))
        throw new Violation(
          "false alarm",
          `${object.key}.${name} is called diverged, but holds ${held || "nothing"}`,
          field,
        );
    }
    const lost = diverged.find(({ key, path }) => path.length === 0 && this.world.current(key));
    if (lost) throw new Violation("false alarm", `${lost.key} is called gone, but exists`);
  }

  #checkBlame(differences: readonly ShownDifference[]): void {
    const { world } = this;
    for (const { key, path, mentions = [] } of differences) {
      const innocent = world.program.parts.find(
        (other) => other.key !== key && mentions.includes(other.key) && !world.opponentsOf(key).includes(other.key),
      );
      if (innocent)
        throw new Violation(
          "false blame",
          `${[key, ...path].join(".")} is blamed on ${innocent.key}, which never writes to it`,
        );
    }
  }

  #judgeKey(key: string, plan: ShownPlan): void {
    const { world } = this;
    const actions = plan.changes.filter((change) => change.key === key).map(({ action }) => action);
    const objects = world.withKey(key);
    const object = objects.at(-1);
    if (!world.program.has(key)) {
      if (object && !world.program.partOf(key).rivalOf && !actions.includes("delete"))
        throw new Violation("hidden mismatch", `${key} exists, but is neither declared nor to be deleted`);
      return;
    }
    if (objects.length > 1 && !actions.includes("delete")) throw new Violation("made twice", `${key} exists twice`);
    if (actions.includes("create") || actions.includes("replace")) return;
    if (object) this.#judgeValues(object, plan);
    else if (!plan.differences.some((each) => each.key === key && each.path.length === 0))
      throw new Violation("hidden mismatch", `${key} does not exist, and the plan does not say so`);
    else if (!world.explainedLosses.has(key))
      throw new Violation("loss not planned", `someone deleted ${key}, which is listed as diverged and not made again`);
  }

  #judgeValues(object: ServerObject, plan: ShownPlan): void {
    const { world } = this;
    const { key } = object;
    const declared = world.declared(key);
    const written = world.program.valuesOf(key);
    const values = plan.changes
      .filter((each) => each.key === key && each.action !== "delete")
      .flatMap((each) => each.values);
    const { trail, madeFrom, hasHadAccident } = world.recordOf(object);
    for (const [name, field] of Object.entries(world.program.partOf(key).fields)) {
      const [wanted, held] = [declared[name] ?? null, object.values[name] ?? null];
      const willMove = referredTo(written[name] ?? null).some((other) =>
        plan.changes.some((each) => each.key === other),
      );
      for (const mismatch of willMove ? [] : realMismatches(field, wanted, held)) {
        if (mismatch.left.includes(NOT_SHOWN) || toldAbout(field, wanted, values).mentions(mismatch.item)) continue;
        if (trail.isIndistinguishable(name, unitOf(field, mismatch.item))) continue;
        // No read can tell whether a write that was cut short has left it there.
        if (field.reads === "nothing" && mismatch.left === "" && hasHadAccident) continue;
        const what = `${key}.${name} is declared as ${textOf(wanted) || "nothing"} and holds ${textOf(held) || "nothing"}`;
        const verdicts = this.#verdictsOn(key, name, field, mismatch, plan);
        if (!verdicts.isListed)
          throw new Violation("hidden mismatch", `${what}; the plan calls that ${verdicts.text}`, field);
        // To replace an adopted object for a value that may only be unreadable would be a surprise.
        if (field.replaces && madeFrom === undefined && mismatch.right === "") continue;
        if (!trail.isLeftByWrite(name, mismatch))
          throw new Violation(
            "drift not planned",
            `${what}, which no write caused; the plan calls that ${verdicts.text}`,
            field,
          );
      }
    }
  }

  #verdictsOn(key: string, name: string, field: Field, mismatch: Mismatch, plan: ShownPlan) {
    const about = plan.differences.filter((each) => each.key === key && isAbout(each, field, mismatch.item));
    const wasAccepted = this.#acceptedPairs.has(JSON.stringify([key, name, mismatch]));
    const owns = (each: ShownDifference) => isUnresolved(each) || (each.verdict === "accepted" && wasAccepted);
    // What cannot be read is always unconfirmed, which must not excuse leaving the wrong value there.
    const isListed = field.reads !== "nothing" && about.some(owns);
    return { isListed, text: about.map(({ verdict }) => verdict).join() || "nothing" };
  }

  #exactly({ id, key, values }: ServerObject, name: string): string {
    return `${id} ${textOf(this.world.declared(key)[name])} ${textOf(values[name])}`;
  }

  #fieldsIn(differences: readonly ShownDifference[]) {
    return differences.flatMap(({ key, path }) => {
      const object = this.world.current(key);
      if (!object || path.length === 0) return [];
      const fields = Object.entries(this.world.program.partOf(key).fields);
      const covered = fields.filter(([, field]) => overlaps(field.path, path));
      const together = covered.map(([name]) => name);
      return covered.map(([name, field]) => ({
        object,
        name,
        field,
        together,
        isExact: path.length >= field.path.length,
      }));
    });
  }
}
