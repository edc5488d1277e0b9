import {
  type Change,
  type Origin,
  type Read,
  type Replacement,
  renameAdvice,
  type ValueChange,
} from "../engine/run/model.ts";
import { formatPath } from "../values/path.ts";
import { UNKNOWN, unwrap, type Value } from "../values/value.ts";
import { ACTIONS } from "./actions.ts";
import type { Block } from "./block.ts";
import { diffValue } from "./diff/diff.ts";
import type { Row } from "./diff/row.ts";
import { shortened } from "./diff/shorten.ts";
import { showValue } from "./diff/show.ts";
import { formatLocation } from "./style.ts";
import { listSome, safeLine } from "./text.ts";
import { renderValue } from "./value.ts";

export interface Detail {
  readonly cwd: string;
  /** Also show settled differences, what providers compute, and all that a deleted resource held. */
  readonly verbose?: boolean;
  /** Do not shorten huge values, which `verbose` implies. */
  readonly whole?: boolean;
}

/** One block for each change. What merely follows from another change goes under the change that started it. */
export function changeBlocks(changes: readonly Change[], detail: Detail): Block[] {
  const blocks: Block[] = [];
  const families = new Map<string, { root: string; children: Block[] }>();
  for (const change of changes) {
    const causes = change.action === "update" || change.action === "replace" ? change.follows : [];
    const cause = causes.find((address) => families.has(address));
    const family = families.get(cause ?? "");
    const follows = ` follows${cause === family?.root ? "" : ` ${safeLine(cause ?? "")}`}`;
    if (family && onlyFollows(change)) {
      family.children.push(followerBlock(change, follows, detail));
      families.set(change.address, family);
      continue;
    }
    const isUnsure = change.values.every(({ origin }) => origin.kind === "consequence" || origin.kind === "provider");
    const own = `${isUnsure && change.values.some(mayBeEdited) ? "may have" : "has"} changes of its own`;
    family?.children.push({ ...heading(change), remark: `${follows}, and ${own}` });
    const children: Block[] = [];
    blocks.push({ ...changeBlock(change, detail), children });
    if (change.deposed === undefined) families.set(change.address, { root: change.address, children });
  }
  return blocks;
}

function onlyFollows({ values, replacement, movedFrom, adopts }: Change): boolean {
  const isOwn = ({ origin }: ValueChange) =>
    origin.kind === "consequence" ? origin.mayBeEdited : origin.kind !== "provider";
  return !values.some(isOwn) && (replacement?.cause ?? "values") === "values" && !movedFrom && !adopts;
}

function mayBeEdited({ origin }: ValueChange): boolean {
  return origin.kind === "consequence" && origin.mayBeEdited === true;
}

function heading({ action, address }: Change): Block {
  return { symbol: ACTIONS[action].symbol, tone: ACTIONS[action].tone, title: safeLine(address) };
}

export function changeBlock(change: Change, detail: Detail): Block {
  const remarks = remarksOn(change);
  const remark = remarks.length > 0 ? `   ${safeLine(remarks.join("; "))}` : "";
  const advice = `If it was only renamed, ${safeLine(renameAdvice(change))}.`;
  return { ...heading(change), remark, rows: rowsOf(change, detail), sentences: change.renamedTo ? [advice] : [] };
}

function followerBlock(change: Change, follows: string, detail: Detail): Block {
  const known = change.values.filter((value) => detail.verbose || unwrap(shownAfter(value)) !== UNKNOWN);
  const remark = [follows, ...remarksOn(change).map(safeLine)].join(", ");
  return { ...heading(change), remark, rows: valueRows(known, detail) };
}

function remarksOn({ replacement, deposed, movedFrom, adopts, vanished, renamedTo }: Change): string[] {
  return [
    replacement && describeReplacement(replacement),
    replacement &&
      (replacement.order === "create-first" ? "the new one is created first" : "the old one is deleted first"),
    deposed !== undefined && `left over from an earlier replacement (${deposed})`,
    movedFrom !== undefined && `moved from ${movedFrom}`,
    adopts !== undefined && `adopts ${renderValue(adopts)}`,
    vanished && "created again, because it was deleted outside (drift)",
    renamedTo !== undefined && `looks renamed to ${renamedTo}`,
  ].filter((remark) => typeof remark === "string");
}

function describeReplacement({ cause, paths, certain, tagsOnly, triggeredBy, isOwed }: Replacement): string {
  if (triggeredBy !== undefined) return `replaced because ${triggeredBy} ${isOwed ? "has changed" : "changes"}`;
  if (cause === "requested") return "replaced on request";
  if (cause === "tainted") return "replaced because it is tainted: its create did not finish, or someone marked it";
  return `${certain ? "replaced" : "may be replaced"} because of ${paths.join(", ")}${tagsOnly ? " alone" : ""}`;
}

function rowsOf({ action, values }: Change, detail: Detail): Row[] {
  if (action === "create") {
    return values
      .filter(({ origin }) => detail.verbose || origin.kind !== "provider")
      .flatMap((value) => showAfter(value, detail.verbose || detail.whole));
  }
  if (action === "delete") {
    return values
      .filter(({ path }) => detail.verbose || path[0] === "id" || path[0] === "name")
      .flatMap(({ path, type, before }) => shortened(showValue(path, type, before), detail.verbose || detail.whole));
  }
  const isComputed = ({ origin, before, after, forcesReplacement }: ValueChange) => {
    const isReset = action === "replace" && after === null && !before;
    return (
      !detail.verbose && !forcesReplacement && origin.kind === "provider" && (unwrap(after) === UNKNOWN || isReset)
    );
  };
  const rows = valueRows(
    values.filter((value) => !isComputed(value)),
    detail,
  );
  const computed = values.filter(isComputed).map(({ path }) => safeLine(formatPath(path)));
  // That a new object gets new computed values, and null for an unset `false`, goes without saying.
  if (computed.length === 0 || action === "replace") return rows;
  return [
    ...rows,
    { label: listSome(computed, 3), text: renderValue(UNKNOWN), tone: "dim", note: "set by the provider" },
  ];
}

/** The diff of each value, with its origin beside the first row. */
function valueRows(values: readonly ValueChange[], { cwd, verbose, whole }: Detail): Row[] {
  return values.flatMap((value) => {
    const { path, type, before, origin, withOldInputs } = value;
    const diffTo = (after: Value) => shortened(diffValue(path, type, before, after), verbose || whole);
    const rows = diffTo(shownAfter(value)).map((row, index) =>
      index === 0 ? { ...row, note: describeOrigin(origin, cwd) } : row,
    );
    if (withOldInputs === undefined) return rows;
    const caption: Row = { label: "", text: "the edit alone, with the inputs that it has now:", tone: "dim" };
    return [...rows, caption, ...diffTo(withOldInputs)];
  });
}

export function readBlocks(reads: readonly Read[] = [], verbose = false): Block[] {
  return reads.map(({ address, values }) => ({
    symbol: "≤",
    tone: "cyan",
    title: safeLine(address),
    remark: "   read during apply",
    rows: values.flatMap((value) => showAfter(value, verbose)),
  }));
}

function showAfter(value: ValueChange, whole?: boolean): readonly Row[] {
  return shortened(showValue(value.path, value.type, shownAfter(value)), whole);
}

function shownAfter({ known, after }: ValueChange): Value {
  return known ?? after;
}

function describeOrigin(origin: Origin, cwd: string): string {
  switch (origin.kind) {
    case "edit":
      return origin.location ? `edited, ${formatLocation(origin.location, cwd)}` : "edited";
    case "drift":
      return "drift";
    case "consequence":
      if (origin.through) return `follows ${safeLine(origin.of)}, through ${safeLine(origin.through)}`;
      return `follows ${safeLine(origin.of)}`;
    case "provider":
      return "set by the provider";
    case "retry":
      return "tried again";
    case "undone":
      return "a known difference; this update undoes it";
  }
}
