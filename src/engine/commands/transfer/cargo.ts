import { objectKey, type ResourceRecord, type State, type Transfer } from "../../../state/model.ts";
import { selects } from "../../../values/address.ts";
import { dependenciesCovering, dependencyEdges, followingMoves } from "../../../values/dependencies.ts";
import { indexBy } from "../../../values/graph.ts";
import { type Problem, StillpointError } from "../../../values/problem.ts";
import { ObjectIndex } from "../../resource/same-object.ts";
import { checkNewAddress, renamed, select } from "../state-edits/edits.ts";

export interface Selection {
  /** Addresses or scopes. */
  readonly selectors: readonly string[];
  /** What the one selector becomes at the destination. */
  readonly as?: string;
}

/** What a move between stacks takes along. */
export interface Cargo {
  readonly moves: ReadonlyMap<string, string>;
  /** What the selectors name that an earlier move took there. */
  readonly movedBefore: Transfer["moves"];
  /** As the source has them. */
  readonly leaving: readonly ResourceRecord[];
  /** As the destination will have them. */
  readonly arriving: readonly ResourceRecord[];
  /** What stays and is tied to what leaves, as the source will have it. */
  readonly parted: readonly ResourceRecord[];
  readonly warnings: readonly Problem[];
}

/** Throws if any of it cannot be moved. A selector whose resources have all gone to `place` before selects nothing. */
export function cargoOf(source: State, { selectors, as }: Selection, place: string): Cargo {
  const objects = [...source.resources.values(), ...source.pending.values()];
  const moves = new Map<string, string>();
  const movedBefore: [string, string][] = [];
  for (const selector of selectors) {
    const target = (address: string) => (as === undefined ? address : renamed(address, selector, as));
    const departed = departures(source, selector, place);
    for (const address of departed) movedBefore.push([address, target(address)]);
    for (const { address } of departed.length > 0 ? [] : select(selector, objects)) moves.set(address, target(address));
  }
  for (const [from, to] of moves) checkNewAddress(from, to);
  const pending = [...source.pending.values()].find(({ address }) => moves.has(address));
  if (pending) {
    throw new StillpointError({
      message: `The outcome of the ${pending.action} of ${objectKey(pending)} is unknown, so nothing was moved.`,
      detail: "Settle it first, with an apply of the program that still declares it.",
    });
  }

  const leaving = [...source.resources.values()].filter(({ address }) => moves.has(address));
  const going = new Set([...moves.keys()].flatMap(dependenciesCovering));
  const follow = followingMoves(moves);
  const arriving = leaving.map((record) => ({
    ...record,
    address: moves.get(record.address) ?? record.address,
    // At the destination, the address of something that stays behind may be another resource's.
    dependencies: follow(record.dependencies.filter((each) => going.has(each))),
    declaredIn: undefined,
    project: undefined,
    partedFrom: undefined,
    // These digests are keyed by the source's key, and the values that they were made from are not stored.
    writeOnly: undefined,
  }));
  return {
    moves,
    movedBefore,
    leaving,
    arriving,
    parted: partedBy(source, moves),
    warnings: warningsOf(source, moves, going),
  };
}

/** The next apply rewrites the dependencies, yet a schema is still inside the database that was moved. */
function partedBy({ resources }: State, moves: Cargo["moves"]): ResourceRecord[] {
  const records = [...resources.values()];
  const dependingOn = indexBy(records, ({ dependencies }) => dependencies);
  const dependentsOf = (address: string) =>
    dependenciesCovering(address).flatMap((each) => dependingOn.get(each)?.map((record) => record.address) ?? []);
  // One moved address in each direction is enough for a warning, and keeps this linear.
  const ties = [dependencyEdges(records), dependentsOf].flatMap((edgesOf) => {
    const reachedFrom = new Map([...moves.keys()].map((address) => [address, address]));
    for (const [address, moved] of reachedFrom)
      for (const next of edgesOf(address)) if (!reachedFrom.has(next)) reachedFrom.set(next, moved);
    return reachedFrom;
  });
  return records.flatMap((record) => {
    const gone = moves.has(record.address) ? [] : ties.flatMap((reachedFrom) => reachedFrom.get(record.address) ?? []);
    return gone.length > 0 ? { ...record, partedFrom: [...new Set([...(record.partedFrom ?? []), ...gone])] } : [];
  });
}

function departures({ resources, pending, notes }: State, selector: string, place: string): string[] {
  if ([...resources.keys(), ...pending.keys()].some((key) => selects(selector, key))) return [];
  const departed = Object.entries(notes?.movedOut ?? {}).filter(([address]) => selects(selector, address));
  const [address, elsewhere] = departed.find(([, other]) => other !== place) ?? [];
  if (address) throw new StillpointError(`${address} has been moved to ${elsewhere}.`);
  return departed.map(([each]) => each);
}

/** `held` is what the destination has. */
export function refuseClashes({ arriving }: Cargo, held: readonly ResourceRecord[], pending: State["pending"]): void {
  const taken = new Set([...held, ...pending.values()].map(({ address }) => address));
  const objects = new ObjectIndex(held, (record) => record);
  const problems = arriving.flatMap((record): Problem[] => {
    const { address } = record;
    if (taken.has(address))
      return [{ address, message: "The destination has this address already.", detail: "Choose another, with --as." }];
    const [twin] = objects.matching(record, "same");
    if (!twin) return [];
    const detail = "Drop one of the two records, with `stillpoint state forget`.";
    return [{ address, message: `The destination manages the same object already, as ${twin.address}.`, detail }];
  });
  if (problems.length > 0) throw new StillpointError(problems);
}

function warningsOf({ resources }: State, moves: Cargo["moves"], going: ReadonlySet<string>): Problem[] {
  const staying = new Set([...resources.keys()].filter((key) => !moves.has(key)).flatMap(dependenciesCovering));
  return [...resources.values()].flatMap(({ address, dependencies, writeOnly, deposed }) => {
    const isMoved = moves.has(address);
    const apart = dependencies.filter((each) => !deposed && (isMoved ? staying : going).has(each));
    const parted = {
      address,
      message: `It depends on ${apart.join(", ")}, which ${isMoved ? "stays behind" : "has been moved"}.`,
      detail: "No order is kept between two stacks. Pass the values on with s.outputsOf.",
    };
    const unseen = {
      address,
      message: `Its next apply takes ${Object.keys(writeOnly ?? {}).join(", ")} as already sent.`,
      detail: "If you edit a write-only value before then, change its version argument too.",
    };
    return [...(apart.length > 0 ? [parted] : []), ...(isMoved && writeOnly ? [unseen] : [])];
  });
}
