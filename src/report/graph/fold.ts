import type { Action, Change, Plan } from "../../engine/run/model.ts";
import { objectKey } from "../../state/model.ts";
import { parseAddress, scopePrefix } from "../../values/address.ts";
import { ACTIONS, destroys } from "../actions.ts";
import { truncate } from "../columns.ts";
import { count, safeLine } from "../text.ts";

export type Status = Action | "waiting" | "unchanged";

/** One resource, or several folded together. Its texts hold no control characters. */
export interface Box {
  readonly id: string;
  readonly title: string;
  readonly caption: string;
  readonly status: Status;
  /** It changes because something else is replaced. */
  readonly isConsequence: boolean;
}

/** From what is needed to what needs it. */
export interface Arrow {
  readonly from: string;
  readonly to: string;
  readonly isConsequence: boolean;
}

export interface Diagram {
  readonly boxes: readonly Box[];
  readonly arrows: readonly Arrow[];
}

interface Item {
  readonly address: string;
  readonly scopes: readonly string[];
  readonly type: string;
  readonly status: Status;
  readonly dependencies: readonly string[];
  /** The replacements, and consequences of replacements, that it follows. */
  readonly causes: ReadonlySet<string>;
}

/** What the items in one box share, beyond their status. Undefined keeps an item by itself. */
type Folding = (item: Item) => { readonly scopes: readonly string[]; readonly type?: string } | undefined;

const ARROWS_PER_BOX = 3;
const LONGEST_TITLE = 64;

/** The plan's graph, folded just enough to have at most `maxBoxes` boxes, or else one box for each status. */
export function diagramOf(plan: Plan, maxBoxes: number): Diagram {
  const items = itemsOf(plan);
  let diagram: Diagram = { boxes: [], arrows: [] };
  for (const folding of foldings(items.reduce((deepest, { scopes }) => Math.max(deepest, scopes.length), 0))) {
    diagram = fold(items, folding);
    if (diagram.boxes.length <= maxBoxes && diagram.arrows.length <= maxBoxes * ARROWS_PER_BOX) break;
  }
  return diagram;
}

/** From no folding to the most: first what is unchanged, then what changes, and last what is destroyed. */
function foldings(deepest: number): Folding[] {
  const depths = Array.from({ length: deepest + 1 }, (_, index) => deepest - index);
  const byScope = (depth: number) => (item: Item) => ({ scopes: item.scopes.slice(0, depth) });
  const byType = (depth: number) => (item: Item) => ({ scopes: item.scopes.slice(0, depth), type: item.type });
  const isRootLoss = ({ status, causes }: Item) =>
    status !== "waiting" && status !== "unchanged" && destroys({ action: status }) && causes.size === 0;
  const changedBy =
    (depth: number, changed: Folding): Folding =>
    (item) =>
      item.status === "unchanged" ? byScope(depth)(item) : changed(item);
  const grouped = depths.flatMap((depth) => [changedBy(depth, byType(depth)), byScope(depth)]);
  return [
    () => undefined,
    ...depths.map((depth) => changedBy(depth, () => undefined)),
    ...grouped.map(
      (folding): Folding =>
        (item) =>
          isRootLoss(item) ? undefined : folding(item),
    ),
    ...grouped,
  ];
}

function itemsOf({ graph, changes, waiting }: Plan): Item[] {
  const changeAt = new Map<string, Change>();
  const causesOf = new Map<string, Set<string>>();
  const spreads = (address: string) => changeAt.get(address)?.action === "replace" || causesOf.get(address)?.size;
  for (const change of changes) {
    if (change.deposed !== undefined) continue;
    changeAt.set(change.address, change);
    if (change.action !== "create") causesOf.set(change.address, new Set(change.follows.filter(spreads)));
  }
  const waits = new Set(waiting.flatMap(({ address }) => address ?? []));
  const dependenciesOf = new Map(graph.map(({ address, dependencies }) => [address, dependencies]));
  const inUse = [...new Set([...dependenciesOf.keys(), ...changeAt.keys(), ...waits])].map((address): Item => {
    const { scopes = [], type = "" } = parseAddress(address) ?? {};
    const causes = causesOf.get(address) ?? new Set<string>();
    const status = changeAt.get(address)?.action ?? (waits.has(address) ? "waiting" : "unchanged");
    return { address, scopes, type, status, causes, dependencies: [...(dependenciesOf.get(address) ?? []), ...causes] };
  });
  // A leftover has a box of its own, since the object at its address stays.
  const deposed = changes.flatMap((change): Item[] => {
    if (change.deposed === undefined) return [];
    const { scopes = [], type = "" } = parseAddress(change.address) ?? {};
    return [{ address: objectKey(change), scopes, type, status: change.action, causes: new Set(), dependencies: [] }];
  });
  return [...inUse, ...deposed];
}

function fold(items: readonly Item[], folding: Folding): Diagram {
  const groups = new Map<string, { id: string; shared: ReturnType<Folding>; first: Item; size: number }>();
  const idOf = new Map<string, string>();
  for (const item of items) {
    const shared = folding(item);
    const key = shared ? JSON.stringify([shared, item.status, item.causes.size > 0]) : item.address;
    const group = groups.get(key) ?? { id: `n${groups.size}`, shared, first: item, size: 0 };
    group.size++;
    groups.set(key, group);
    idOf.set(item.address, group.id);
  }
  const boxes = [...groups.values()].map(({ id, shared, first, size }) => {
    if (!shared || size === 1) {
      return box(id, first, first.scopes, first.address.slice(scopePrefix(first.scopes).length));
    }
    return box(id, first, shared.scopes, shared.type ? `${size} × ${shared.type}` : count(size, "resource"));
  });
  return { boxes, arrows: arrowsBetween(items, idOf) };
}

function box(id: string, { status, causes }: Item, scopes: readonly string[], title: string): Box {
  const isConsequence = causes.size > 0;
  const action = status === "unchanged" || status === "waiting" ? status : `${ACTIONS[status].symbol} ${status}`;
  const caption = [action, isConsequence && "follows a replacement", scopes.length > 0 && `in ${scopes.join("/")}`];
  const fit = (text: string) => truncate(safeLine(text), LONGEST_TITLE);
  return { id, title: fit(title), caption: fit(caption.filter(Boolean).join(", ")), status, isConsequence };
}

function arrowsBetween(items: readonly Item[], idOf: ReadonlyMap<string, string>): Arrow[] {
  const arrows = new Map<string, Arrow>();
  for (const { address, dependencies, causes } of items) {
    for (const dependency of dependencies) {
      const [from, to] = [idOf.get(dependency), idOf.get(address)];
      if (!from || !to || from === to || arrows.get(from + to)?.isConsequence) continue;
      arrows.set(from + to, { from, to, isConsequence: causes.has(dependency) });
    }
  }
  return [...arrows.values()];
}
