// A create can succeed on an object that exists, as `CREATE SCHEMA IF NOT EXISTS` does. So after a forgotten `--stack`,
// two stacks record one object, and deleting it from either takes it from both.
import { GLOBAL_NAMES, hasNoServer } from "../../knowledge/conventions/identity.ts";
import { objectKey, type ResourceRecord } from "../../state/model.ts";
import { indexBy } from "../../values/graph.ts";
import type { Problem } from "../../values/problem.ts";
import { shellWord } from "../../values/shell-word.ts";
import { compareObjects, objectGroup } from "../resource/same-object.ts";
import { compareServers } from "../resource/settings.ts";
import type { ResourceStep } from "../resource/steps.ts";
import type { OtherStack } from "../run/workspace.ts";
import type { Planner } from "./planner.ts";

interface Rival {
  readonly stack: OtherStack;
  readonly record: ResourceRecord;
}

/** Finds what another stack of the project manages too. It reads nothing until something would be deleted. */
export class SharedObjects {
  #stacks: Promise<readonly OtherStack[]> | undefined;
  readonly #byType = new Map<string, Promise<ReadonlyMap<string, readonly Rival[]>>>();

  constructor(private readonly planner: Planner) {}

  /** Why the object must not be deleted, if it surely is another stack's too. If it only may be, the plan warns. */
  async objection(object: ResourceRecord): Promise<string | undefined> {
    const { run, warnings } = this.planner;
    const rivals = (await this.#rivalsOf(object)).flatMap(({ stack, record }) => {
      const isGlobal = GLOBAL_NAMES.some((name) => object.attributes[name] && record.attributes[name]);
      const server = isGlobal
        ? "same"
        : compareServers(object.attributes, object.provider.settings, record.provider.settings);
      return server === "different" ? [] : { stack: stack.name, address: record.address, isSure: server === "same" };
    });
    const rival = rivals.find(({ isSure }) => isSure) ?? rivals[0];
    if (!rival) return undefined;
    const flag = `--stack ${run.workspace.stackName}`;
    const leave = `To leave it to that stack, run \`stillpoint state forget ${shellWord(objectKey(object))} ${flag}\``;
    if (rival.isSure && !object.claimed) {
      const take = `If it is another object, or is this stack's to delete, run \`stillpoint state claim ${flag}\`, which covers all of its objects`;
      return `the stack "${rival.stack}" manages the same object, as ${rival.address}, so it is not deleted. ${leave}. ${take}`;
    }
    warnings.push({
      address: objectKey(object),
      message: `It would be deleted, and the stack "${rival.stack}" records an object with the same id, as ${rival.address}.`,
      detail: `If both stacks reach the same server, that is one object. ${leave}.`,
    });
    return undefined;
  }

  /** The delete of a replacement cannot be put off while its create goes ahead. */
  async refusedReplacements(steps: readonly ResourceStep[]): Promise<Problem[]> {
    const problems: Problem[] = [];
    for (const { declaration, replacement, refreshed } of steps) {
      const reason = replacement && refreshed && (await this.objection(refreshed));
      if (reason)
        problems.push(this.planner.run.problem({ message: `It would be replaced, but ${reason}.` }, declaration));
    }
    return problems;
  }

  async #rivalsOf(object: ResourceRecord): Promise<Rival[]> {
    if (hasNoServer(object.provider.source)) return [];
    // A move between stacks has a refusal of its own.
    if (object.movedTo !== undefined) return [];
    const index = this.#byType.get(object.type) ?? this.#index(object.type);
    this.#byType.set(object.type, index);
    // Two stacks may give one provider different aliases.
    const isSame = ({ record }: Rival) => compareObjects(object, { ...record, provider: object.provider }) === "same";
    return ((await index).get(objectGroup(object)) ?? []).filter(isSame);
  }

  async #index(type: string) {
    this.#stacks ??= this.planner.run.workspace.otherStacks?.() ?? Promise.resolve([]);
    const found = (await this.#stacks).map(async (stack) =>
      (await stack.recordsOf(type))
        .filter(({ movedTo, deposed }) => movedTo === undefined && deposed === undefined)
        .map((record) => ({ stack, record })),
    );
    return indexBy((await Promise.all(found)).flat(), ({ record }) => [objectGroup(record)]);
  }
}
