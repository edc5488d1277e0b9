import { inUsualForm } from "../../knowledge/conventions/other-names.ts";
import type { Declaration } from "../../program/declarations.ts";
import { needsOf } from "../../program/needs.ts";
import type { ResourceRecord } from "../../state/model.ts";
import { dependenciesCovering, followingMoves, isScope, membersAmong } from "../../values/dependencies.ts";
import { indexBy } from "../../values/graph.ts";
import { isRenamedInPlace } from "../planning/renamed-parents.ts";
import type { Round } from "../planning/round.ts";
import { nameClaimed, nameHeldBy } from "../resource/same-object.ts";
import { type DeleteStep, makesNewObject, type ResourceStep } from "../resource/steps.ts";
import type { Task } from "./schedule.ts";

/** The reasons for one task to follow another, weakest first. */
const STRENGTH = {
  /** A new object may clash with one that is being deleted, in a way that its arguments do not show. */
  sameType: 1,
  /** Do not delete an object for a replacement whose inputs may yet fail. Detach before the parent is updated. */
  prudence: 2,
  /** What used an object lets go of it before it is deleted. */
  release: 3,
  /** A new object takes the name of one that is being deleted. */
  sameName: 4,
  /** What stands on an object is deleted before it. */
  teardown: 5,
  /** The program's own dependencies, and the two halves of a replacement. These never form a cycle. */
  necessity: 6,
} as const;

export interface TaskMakers {
  /** Brings a declaration to what was planned: a write, a deferred read, or nothing. */
  applyStep(declaration: Declaration): Task;
  deleteReplaced(step: ResourceStep): Task;
  deleteLeftOver(step: DeleteStep): Task;
}

interface Removal {
  readonly task: Task;
  readonly record: ResourceRecord;
  /** `first` and `last` are the old object of a replacement, before or after the new one is made. */
  readonly when: "first" | "last" | "undeclared";
  readonly renamedTo?: string;
}

/** The tasks of a round, each with what it must follow. */
export function orderTasks(round: Round, make: TaskMakers): Task[] {
  const { program } = round.planner.run;
  const applications = new Map(round.included.map((declaration) => [declaration.address, make.applyStep(declaration)]));
  for (const declaration of round.included) {
    for (const need of needsOf(program, declaration))
      follow(applications.get(declaration.address), applications.get(need.address), STRENGTH.necessity);
  }
  const removals = removalsOf(round, make);
  const gates = [...orderRemovals(round, removals, applications), ...freeNames(round, removals, applications)];
  return [...applications.values(), ...removals.map(({ task }) => task), ...gates];
}

function follow(task: Task | undefined, earlier: Task | undefined, strength: number, isOrderOnly = false): void {
  if (task && earlier && task !== earlier) task.after.push({ task: earlier, strength, isOrderOnly });
}

function removalsOf({ steps, deletions }: Round, make: TaskMakers): Removal[] {
  const replaced = steps.flatMap((step): Removal[] => {
    const { replacement, refreshed: record } = step;
    // An uncertain replacement that deletes first does so in its own task, once it has decided.
    if (!replacement || !record || (!replacement.certain && replacement.order === "delete-first")) return [];
    return [{ task: make.deleteReplaced(step), record, when: replacement.order === "delete-first" ? "first" : "last" }];
  });
  const leftOver = deletions.steps.flatMap((step): Removal[] => {
    const { stored: record, refreshed, renamedTo } = step;
    return refreshed
      ? [{ task: make.deleteLeftOver(step), record, when: record.deposed ? "last" : "undeclared", renamedTo }]
      : [];
  });
  return [...replaced, ...leftOver];
}

/** Makes tasks follow those that belong to a dependency. A scope's are behind one gate, to keep the edges linear. */
function follower(
  gates: Task[],
  strength: number,
  tasksOf: (dependency: string) => readonly (Task | undefined)[],
  isOrderOnly = false,
) {
  const gateOf = new Map<string, Task>();
  const gate = (scope: string): Task => {
    const made: Task = { run: async () => true, after: [] };
    for (const earlier of tasksOf(scope)) follow(made, earlier, strength, isOrderOnly);
    gateOf.set(scope, made);
    gates.push(made);
    return made;
  };
  return (task: Task | undefined, dependencies: readonly string[]) => {
    for (const each of dependencies) {
      for (const earlier of isScope(each) ? [gateOf.get(each) ?? gate(each)] : tasksOf(each))
        follow(task, earlier, strength, isOrderOnly);
    }
  };
}

/** Returns the gates that it makes. */
function orderRemovals(
  { steps, planner }: Round,
  removals: readonly Removal[],
  applications: ReadonlyMap<string, Task>,
): Task[] {
  if (removals.length === 0) return [];
  const moved = followingMoves(
    new Map(steps.flatMap(({ stored, declaration }) => (stored ? [[stored.address, declaration.address]] : []))),
  );
  const removalsOn = indexBy(removals, ({ record }) => moved(record.dependencies));
  const users = indexBy(steps, (step) => new Set([...step.dependencies, ...moved(step.refreshed?.dependencies ?? [])]));
  const membersOf = membersAmong(steps.map(({ declaration }) => declaration.address));
  const removing =
    (...whens: Removal["when"][]) =>
    (dependency: string) =>
      (removalsOn.get(dependency) ?? []).filter(({ when }) => whens.includes(when)).map(({ task }) => task);

  const gates: Task[] = [];
  const afterDependents = follower(gates, STRENGTH.teardown, removing("first", "last", "undeclared"));
  const afterInputs = follower(gates, STRENGTH.prudence, (each) =>
    membersOf(each).map((need) => applications.get(need)),
  );
  const afterUsers = follower(gates, STRENGTH.release, (each) =>
    (users.get(each) ?? []).map((user) => applications.get(user.declaration.address)),
  );
  for (const { task, record, when, renamedTo } of removals) {
    const { address } = record;
    afterDependents(task, dependenciesCovering(address));
    if (renamedTo) follow(applications.get(renamedTo), task, STRENGTH.sameName);
    if (when === "first") {
      follow(applications.get(address), task, STRENGTH.necessity);
      afterInputs(task, planner.stepAt(address)?.dependencies ?? []);
    } else {
      follow(task, applications.get(address), STRENGTH.necessity);
      afterUsers(task, dependenciesCovering(address));
    }
  }

  const afterTeardown = follower(gates, STRENGTH.teardown, removing("first", "undeclared"));
  const afterDetaching = follower(gates, STRENGTH.prudence, removing("undeclared"), true);
  const afterReplaced = follower(gates, STRENGTH.teardown, removing("first"));
  for (const step of steps) {
    const { declaration, replacement, action } = step;
    const [task, covering] = [applications.get(declaration.address), dependenciesCovering(declaration.address)];
    // An uncertain replacement may delete it, so that comes after what stands on it.
    if (replacement?.certain === false) afterTeardown(task, covering);
    else if (action === "update") afterDetaching(task, covering);
    // What is in it moves with it, and a delete under the old name would miss that.
    if (isRenamedInPlace(step)) afterReplaced(task, covering);
  }
  return gates;
}

/** Creates wait for the deletes of their type. One gate for each type keeps the number of edges linear. */
function freeNames({ steps }: Round, removals: readonly Removal[], applications: ReadonlyMap<string, Task>): Task[] {
  if (removals.length === 0) return [];
  const creates = indexBy(steps.filter(makesNewObject), ({ resourceType, args }) => [
    inUsualForm(resourceType.type, args.config).type,
  ]);
  const freeing = removals.filter(({ when }) => when !== "last");
  const byName = indexBy(freeing, ({ record }) => [nameHeldBy(record)]);
  for (const { declaration, args } of [...[...creates.values()].flat(), ...steps.filter(isRenamedInPlace)]) {
    const name = nameClaimed(declaration.type, args.config);
    for (const { task } of (name && byName.get(name)) || [])
      follow(applications.get(declaration.address), task, STRENGTH.sameName);
  }
  const byType = indexBy(freeing, ({ record }) => [inUsualForm(record.type, record.attributes).type]);
  return [...byType].map(([type, ofType]) => {
    const gate: Task = { run: async () => true, after: [] };
    for (const { task } of ofType) follow(gate, task, STRENGTH.sameType, true);
    for (const { declaration } of creates.get(type) ?? [])
      follow(applications.get(declaration.address), gate, STRENGTH.sameType, true);
    return gate;
  });
}
