import { isPending } from "../../program/computed.ts";
import type { Declaration } from "../../program/declarations.ts";
import { isLasting, matches, needsOf, targetsIn } from "../../program/needs.ts";
import type { ResourceRecord, State } from "../../state/model.ts";
import { selects } from "../../values/address.ts";
import { dependenciesCovering, dependencyEdges, scopesAround } from "../../values/dependencies.ts";
import { indexBy, reachable, stronglyConnected } from "../../values/graph.ts";
import { type Problem, suggestion } from "../../values/problem.ts";
import { shellWord } from "../../values/shell-word.ts";
import { type DeleteStep, type ResourceStep, writes } from "../resource/steps.ts";
import { expandAll, mayHold } from "./expansions.ts";
import type { Planner } from "./planner.ts";

/** Plans the declarations that the options select, and returns them with all that they need, dependencies first. */
export async function planSelected(planner: Planner): Promise<Declaration[]> {
  const { program } = planner.run;
  const { targets = [] } = planner.options;
  const isTargeted = (declaration: Declaration) =>
    targets.length === 0 || targets.some((target) => matches(target, declaration));
  const demandAll = (list: readonly Declaration[]) => Promise.all(list.map((each) => planner.demand(each)));
  // Every `later` runs, since only that tells which of the resources in state are still declared.
  await demandAll(
    program.declarations.filter((each) => each.kind === "later" || (isLasting(each) && isTargeted(each))),
  );
  await expandAll(planner);
  const roots = program.declarations.filter((each) => isLasting(each) && isTargeted(each));
  if (targets.length === 0) roots.push(...Object.values(program.outputs).flatMap(targetsIn));
  else if (targets.some((target) => !program.declarations.some((each) => matches(target, each))))
    roots.push(...unresolvedLaters(planner));
  roots.push(
    ...program.declarations.filter(isPending).filter((each) => targets.some((target) => mayHold(each, target))),
  );
  await demandAll(roots);
  return stronglyConnected(roots, (each) => needsOf(program, each)).flat();
}

export function unresolvedLaters({ run }: Planner): Declaration[] {
  return run.program.declarations.filter((each) => each.kind === "later" && !each.result);
}

/** Of the records that could be deleted, those that the options select. Nothing goes before what stands on it. */
export function selectDeletions<Record extends Pick<ResourceRecord, "address" | "dependencies">>(
  { options: { targets = [], excludes = [] }, outcomes }: Planner,
  candidates: readonly Record[],
  replaced: readonly string[],
  staying: readonly Pick<ResourceRecord, "address" | "dependencies">[],
): Record[] {
  const addressesIn = (selectors: readonly string[], records: typeof staying) =>
    records.map(({ address }) => address).filter((address) => selectors.some((selector) => selects(selector, address)));
  const dependents = indexBy(candidates, ({ dependencies }) => dependencies);
  const all = [...candidates, ...staying];
  const targeted = reachable([...addressesIn(targets, candidates), ...replaced], (address) => [
    ...scopesAround(address),
    ...(dependents.get(address) ?? []).map((each) => each.address),
  ]);
  const leftOut = [...outcomes].flatMap(([{ address }, { status }]) => (status === "excluded" ? [address] : []));
  const kept = reachable([...addressesIn(excludes, all), ...leftOut], dependencyEdges(all));
  return candidates.filter(({ address }) => (targets.length === 0 || targeted.has(address)) && !kept.has(address));
}

/** A selector that matches nothing is a slip, and ignoring an `--exclude` would apply what it was meant to spare. */
export function selectorProblems(planner: Planner): Problem[] {
  const { run, state, options } = planner;
  const { targets = [], excludes = [], replace = [] } = options;
  if (targets.length + excludes.length + replace.length === 0) return [];
  const stored = [...state.resources.values(), ...state.pending.values()].map(({ address }) => address);
  const known = [...run.program.declarations.filter(isLasting).map(({ address }) => address), ...stored];
  const complain = (flag: string, selector: string) => ({
    message: `${flag} ${selector} matches nothing.${suggestion(selector, known)}`,
  });
  const pending = run.program.declarations.filter(isPending);
  const isUnmatched = (selector: string) =>
    !known.some((address) => selects(selector, address)) && !pending.some((each) => mayHold(each, selector));
  const mayAppear = unresolvedLaters(planner).length > 0;
  return [
    ...(mayAppear ? [] : targets.filter(isUnmatched).map((selector) => complain("--target", selector))),
    ...excludes
      .filter((selector) => isUnmatched(selector) && !unresolvedLaters(planner).some((each) => matches(selector, each)))
      .map((selector) => complain("--exclude", selector)),
    ...replace.filter((address) => !known.includes(address)).map((address) => complain("--replace", address)),
  ];
}

/** Gives a record that is not in play and depends on an address, if there is one. */
export function usersLeftOut(
  state: State,
  inPlay: readonly { readonly address: string }[],
): (address: string) => ResourceRecord | undefined {
  const addresses = new Set(inPlay.map(({ address }) => address));
  const leftOut = [...state.resources.values()].filter(({ address }) => !addresses.has(address));
  const users = indexBy(leftOut, ({ dependencies }) => dependencies);
  return (address) =>
    dependenciesCovering(address)
      .map((each) => users.get(each)?.[0])
      .find(Boolean);
}

/** Until an untargeted resource is applied, its object may still use what the program has dropped. */
export function strandingProblems(
  { state, options }: Planner,
  steps: readonly ResourceStep[],
  deletions: readonly DeleteStep[],
): Problem[] {
  if (!options.targets?.length) return [];
  const userOf = usersLeftOut(
    state,
    [...steps, ...deletions].flatMap(({ stored }) => stored ?? []),
  );
  return deletions.flatMap(({ stored: { address, deposed }, refreshed }) => {
    const user = refreshed && !deposed && userOf(address)?.address;
    return user
      ? [{ address, message: `It would be deleted, but ${user} still uses it. Add --target ${shellWord(user)}.` }]
      : [];
  });
}

/** A guard depends on what it guards, so a limited plan could otherwise make the very change that it would refuse. */
export function unguardedChanges({ run }: Planner, steps: readonly ResourceStep[]): Problem[] {
  const planned = new Map(steps.map((step) => [step.declaration.address, step]));
  return run.program.declarations.flatMap((guard) => {
    if (guard.kind !== "resource" || planned.has(guard.address)) return [];
    return (guard.lifecycle.guards ?? []).flatMap(({ target: { address } }) => {
      const step = planned.get(address);
      const message = `It would change, but this plan leaves out ${guard.address}, which checks that change. Plan without --target and --exclude.`;
      return step?.stored && writes(step) ? [{ address, message }] : [];
    });
  });
}
