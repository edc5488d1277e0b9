import type { Action, DeferredRead, PlannedChange, Unparsed } from "../model.ts";
import { fragmentAddress, typeOfAddress } from "./address.ts";
import { excerpt } from "./paste.ts";
import { TerraformBody } from "./terraform-body.ts";
import {
  BULLET,
  CAUSES,
  type Heading,
  KEY,
  type Listing,
  type Opening,
  readHeading,
  readOpening,
} from "./terraform-heading.ts";

const SIGNED = new RegExp(String.raw`^(?:[-+~!]|${BULLET}) +(?:${KEY} += |(?:[\w-]+ )?\{|".*",(?: #.*)?$)`);
/** A line whose sign was lost. */
const UNSIGNED_EDIT = new RegExp(`^${KEY} += .*(?: -> |# forces replacement$)`);
/** Only a plan has these. A diff of the configuration has signs too. */
const PLAN_MARK = /^~ | -> |\(known after apply\)|# forces replacement|# \(\d+ unchanged|\(sensitive/;

const ANNOUNCES_ACTIONS = /^(?:# Actions to be invoked|\w+ will invoke the following action)/;

const READ_REASONS = new Map<string, DeferredRead["reason"]>([
  ["# (depends on a resource or a module with changes pending)", "dependency"],
  ["# (config refers to values not yet known)", "unknown-argument"],
  ["# (config will be reloaded to verify a check block)", "check"],
]);

interface Draft extends Heading {
  readonly line: number;
  readonly unparsed: Unparsed[];
  /** The numbers of the lines that were understood. */
  readonly taken: number[];
  cause?: string;
  reason?: DeferredRead["reason"];
  type?: string;
  body?: TerraformBody;
  /** Its values came without the line that opens a resource. */
  isFragment?: boolean;
  hasPlanMark?: boolean;
}

export interface TerraformText {
  readonly changes: PlannedChange[];
  readonly reads: DeferredRead[];
  readonly unparsed: Unparsed[];
  readonly taken: number[];
  /** What is worth explaining only if the text holds nothing else: drift, and signed lines that may be no plan. */
  readonly lastResort: { readonly changes: PlannedChange[]; readonly taken: number[] };
}

/** Reads the plan that Terraform 0.12 and later, and OpenTofu, print. */
export function readTerraformText(lines: readonly string[]): TerraformText {
  const reader = new Reader();
  for (const [index, line] of lines.entries()) reader.read(line, index + 1);
  return reader.finish();
}

class Reader {
  private readonly drafts: Draft[] = [];
  /** The resource that the next lines belong to. */
  private draft?: Draft;
  private isInOutputs = false;
  /** An opening with no sign: configuration, unless signed values follow it. */
  private unsigned?: Opening;
  /** The line which says that actions come next. Without it, an action's block is configuration. */
  private announcement?: number;

  read(line: string, number: number): void {
    const text = line.trim();
    if (text === "" && !this.draft?.body?.isInHeredoc) return;
    if (!this.draft?.body?.holdsAsText(line) && this.readBoundary(text, number)) return;
    const isEdit = SIGNED.test(text) || UNSIGNED_EDIT.test(text);
    const isOver = this.draft?.body?.isClosed && (this.draft.isFragment || /^\w+ \w/.test(line));
    if (isOver) this.draft = undefined;
    if (isEdit && !this.draft?.body && !this.isInOutputs) this.openFragment(number);
    if (line === "}") this.unsigned = undefined;
    if (this.draft?.body) this.readBody(this.draft, this.draft.body, line, number);
    else if (this.draft) readRemark(this.draft, text);
  }

  private readBody(draft: Draft, body: TerraformBody, line: string, number: number): void {
    const text = line.trim();
    // A signed value after the closing brace means that a bracket was lost.
    if (body.isClosed && !SIGNED.test(text)) return;
    const isComment = text.startsWith("#") && !body.isInHeredoc;
    if (!body.isClosed && body.read(line)) {
      draft.hasPlanMark ||= PLAN_MARK.test(text);
      if (!isComment) draft.taken.push(number);
    } else if (draft.isFragment && /^\w/.test(line)) this.draft = undefined;
    else draft.unparsed.push({ line: number, message: `Not understood: ${excerpt(line)}` });
  }

  private readBoundary(text: string, line: number): boolean {
    const heading = readHeading(text);
    const opening = readOpening(text);
    if (heading) this.start(heading, line);
    else if (opening) this.open(opening, line);
    else if (ANNOUNCES_ACTIONS.test(text)) [this.draft, this.announcement] = [undefined, line];
    else if (/^(?:Plan: \d|Changes to Outputs:|```)/.test(text)) {
      this.draft = undefined;
      this.unsigned = undefined;
      this.isInOutputs = text.startsWith("Changes to Outputs:");
    } else return false;
    return true;
  }

  private start(heading: Heading, line: number): Draft {
    this.draft = { ...heading, line, unparsed: [], taken: [line] };
    if (heading.action !== "invoke") this.announcement = undefined;
    else if (this.announcement) this.draft.taken.push(this.announcement);
    this.drafts.push(this.draft);
    this.isInOutputs = false;
    this.unsigned = undefined;
    return this.draft;
  }

  private open({ type, address, action }: Opening, line: number): void {
    const waiting = this.draft?.body ? undefined : this.draft;
    const isPlanned = action !== undefined && (action !== "invoke" || this.announcement !== undefined);
    // A heading whose resource was left out does not own one that is planned otherwise.
    const isOwner = waiting && (!isPlanned || isLike(waiting.action, action));
    this.draft = isOwner ? waiting : isPlanned ? this.start({ address, action }, line) : undefined;
    this.draft?.taken.push(line);
    if (this.draft) Object.assign(this.draft, { type, body: new TerraformBody() });
    else this.unsigned = { type, address };
  }

  private openFragment(line: number): void {
    const address = this.unsigned?.address ?? fragmentAddress(line);
    const draft = this.draft ?? this.start({ address, action: "update" }, line);
    Object.assign(draft, { isFragment: true, hasPlanMark: draft.line < line, body: new TerraformBody(true) });
  }

  finish(): TerraformText {
    const text: TerraformText = {
      changes: [],
      reads: [],
      unparsed: [],
      taken: [],
      lastResort: { changes: [], taken: [] },
    };
    const keep = (part: Pick<TerraformText, "changes" | "taken">, changes: readonly PlannedChange[], draft: Draft) => {
      part.changes.push(...changes);
      for (const line of draft.taken) part.taken.push(line);
    };
    for (const draft of this.drafts) {
      const { action, address, line, reason, isFragment, body } = draft;
      if (action === "read") text.reads.push({ address, reason });
      if (action === "drift") keep(text.lastResort, [driftOf(changeOf(draft, "update"))], draft);
      if (isPassive(action)) {
        // Without both of its braces, it may have run into the lines of a change.
        if (!body || (body.isClosed && !isFragment)) keep(text, [], draft);
      } else if (isFragment && !draft.hasPlanMark) {
        const change = changeOf(draft, action);
        if (hasValues(change)) keep(text.lastResort, [change], draft);
      } else {
        keep(text, [changeOf(draft, action)], draft);
        for (const entry of draft.unparsed) text.unparsed.push(entry);
        if (!isFragment && !body?.isClosed) text.unparsed.push({ line, message: `${address} is cut short.` });
      }
    }
    return text;
  }
}

const isPassive = (action: Listing) => action === "read" || action === "drift" || action === "ignored";

/** Signs get lost and mistyped, and drift is printed with those of a change. */
function isLike(heading: Listing, opening: Listing): boolean {
  return heading === "drift" || heading === "ignored" || (heading === "read") === (opening === "read");
}

/** The comments between a heading and its resource. */
function readRemark(draft: Draft, text: string): void {
  if (text.startsWith("# (moved from ")) draft.cause ??= CAUSES.move;
  if (text.startsWith("# (imported from ")) draft.cause ??= CAUSES.adopt;
  draft.reason ??= READ_REASONS.get(text);
}

function changeOf({ address, cause, line, body, type, isFragment, unparsed }: Draft, listed: Action): PlannedChange {
  const values = body?.values() ?? { before: {}, after: {}, forces: [] };
  const isWhole = body !== undefined && (body.isClosed || isFragment) && !body.hasGuesses;
  return {
    address,
    type: type ?? typeOfAddress(address),
    action: body ? actionOf(listed, body, values) : listed,
    line,
    cause,
    form: isFragment ? "fragment" : undefined,
    incomplete: unparsed.length > 0 || !isWhole,
    ...values,
  };
}

/** A fragment has no sign of its own, and pasting into Markdown can eat the start of `-/+`. */
function actionOf(
  listed: Action,
  body: TerraformBody,
  { forces, before, after }: Pick<PlannedChange, "forces" | "before" | "after">,
): Action {
  if (forces.length > 0 && (listed === "update" || listed === "create" || listed === "delete")) return "replace";
  const isGone = "id" in before && Object.keys(after).length === 0;
  if (isGone && (listed === "create" || listed === "update")) return "delete";
  if (listed === "update" && body.showsNewId && !body.showsOldValues) return "create";
  return listed === "create" && body.showsOldValues ? "replace" : listed;
}

/** Drift is printed from what the state held to what the cloud has, which is the other way round. */
function driftOf(change: PlannedChange): PlannedChange {
  return { ...change, form: "drift", before: change.after, after: change.before };
}

function hasValues({ incomplete, before, after }: PlannedChange): boolean {
  return !incomplete && Object.keys({ ...before, ...after }).length > 0;
}
