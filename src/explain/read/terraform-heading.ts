import type { Action } from "../model.ts";

export const CAUSES = {
  tainted: "It is tainted: its last create did not finish, or someone marked it.",
  requested: "Its replacement was asked for with -replace.",
  triggered: "Its replace_triggered_by names something that changes.",
  adopt: "It is also imported.",
  move: "It also moves to this address.",
};

/** A plan also lists what it will not change: data sources, drift and ephemeral resources. */
export type Listing = Action | "read" | "drift" | "ignored";

/** How each heading ends. */
const HEADINGS: readonly (readonly [phrase: string, action: Listing, cause?: string])[] = [
  [" will be created", "create"],
  [" will be updated in-place", "update"],
  [" is tainted, so", "replace", CAUSES.tainted],
  [" will be replaced, as requested", "replace", CAUSES.requested],
  [" will be replaced due to changes in", "replace", CAUSES.triggered],
  [" must be replaced", "replace"],
  [" will be destroyed", "delete"],
  [" will be imported", "adopt"],
  [" has moved to ", "move"],
  [" will be removed from the", "forget"],
  [" will no longer be managed", "forget"],
  [" will be invoked", "invoke"],
  [" will be read during apply", "read"],
  [" has changed", "drift"],
  [" has been changed", "drift"],
  [" has been deleted", "ignored"],
  [" will be opened", "ignored"],
];

/** Pull request bots write `!` for `~`. */
export const SIGNS = new Map<string, Action>([
  ["+", "create"],
  ["-", "delete"],
  ["~", "update"],
  ["!", "update"],
  ["-/+", "replace"],
  ["+/-", "replace"],
  ["./+", "replace"],
  ["/+", "replace"],
]);

/** Markdown turns a leading `-` or `+` into one of these. */
export const BULLET = "[*•◦▪●○]";

/** The name of an attribute, or a map's quoted key. */
export const KEY = String.raw`(?:[\w./-]{1,200}|"[^"]{1,400}")`;

export interface Heading {
  readonly address: string;
  readonly action: Listing;
  readonly cause?: string;
}

export interface Opening {
  readonly type: string;
  readonly address: string;
  readonly action?: Listing;
}

/** A bullet, a backquote, a quotation mark or a pair of stars that someone put around the line. */
const DECORATION = new RegExp(String.raw`^(?:(?:${BULLET}|[-+!]|\d+\.) +(?=[#~*\`]|[-+/]+ ))?[*\`"']*\s*`);
const ADDRESS =
  /^(?:#+ +)?((?:[\w.-]|<[\w -]*>|\[\d+\]|\["[^"\\]*(?:\\.[^"\\]*)*"\]){3,2000})( \(deposed object \w+\))?/;
const OPENING = new RegExp(
  String.raw`^(?:\w[\w ]{0,80}: +(?=[-+~]))?(?:([-+~!.<=/]{1,3}|${BULLET})\s*)?(resource|data|ephemeral|action) +"([^"]+)" +"([^"]+)" *\{(?: *# forces replacement)?$`,
);

const undecorated = (text: string) =>
  text
    .replace(/^\*(?= resource)/, "•")
    .replace(DECORATION, "")
    .replace(" **", " ")
    .replace(/[*`]{1,3}$/, "");

/** Reads a line such as `# TYPE.NAME must be replaced`. */
export function readHeading(line: string): Heading | undefined {
  // Summaries put the action's sign where the `#` was.
  const text = undecorated(line).replace(/^[-+~!/]{1,3} +(?=\w)/, "");
  const [whole = "", address = "", deposed = ""] = ADDRESS.exec(text) ?? [];
  if (!address.includes(".")) return undefined;
  const rest = text.slice(whole.length);
  // An action that a change triggers has its address alone for a heading.
  if (rest === "" && /^#.*[ .]action\.\w+\./.test(text)) return { address, action: "invoke" };
  const [phrase, action, cause] = HEADINGS.find(([phrase]) => rest.startsWith(phrase)) ?? [];
  // Markdown shows a heading without its `#`, but prose can start in the same way.
  if (!phrase || !action || (!text.startsWith("#") && rest !== phrase)) return undefined;
  return { address: action === "move" ? rest.slice(phrase.length) : address + deposed, action, cause };
}

/** Reads a line such as `~ resource "TYPE" "NAME" {`. It has no action if it has no sign. */
export function readOpening(line: string): Opening | undefined {
  const [, sign = "", mode, type, name] = OPENING.exec(undecorated(line)) ?? [];
  if (!type) return undefined;
  if (mode === "action") return { type, address: `action.${type}.${name}`, action: "invoke" };
  if (mode !== "resource") {
    const action = mode === "data" ? "read" : "ignored";
    return { type, address: `${mode}.${type}.${name}`, action: sign ? action : undefined };
  }
  // What a bullet stood for shows in the lines below it.
  return {
    type,
    address: `${type}.${name}`,
    action: SIGNS.get(sign) ?? (new RegExp(BULLET).test(sign) ? "create" : undefined),
  };
}
