import type { ForeignPlan, Unparsed } from "../model.ts";
import { excerpt, stray } from "./paste.ts";
import { BULLET, KEY } from "./terraform-heading.ts";

// A reader may pass over any line, since a paste is mostly prose. So each says which lines it has accounted for, and
// whatever else looks like a change, an action or a failure is reported here.

/** A plan from a text, with the numbers of the lines that it accounts for. */
export interface TextPlan extends ForeignPlan {
  readonly taken: readonly number[];
}

/** A mark stands near the start of its line, and a line may be megabytes long. */
const LOOKED_AT = 2000;
const ADDRESS = String.raw`\b[a-z\d]{1,50}_\w{1,200}\.[\w-]{1,200}`;

const CHANGE = new RegExp(
  [
    // Signs that no list in prose has.
    String.raw`^(?:~|-/\+|\+/-|\+-|\+\+) +[\w"[{(├└│]`,
    // A value, a block, a member, an address or a row of a table.
    String.raw`^(?:[-+!]|${BULLET}) +(?:${KEY} += |(?:[\w-]+ )?\{|".*",$)`,
    String.raw`^[-+!=]{1,2} +(?:\[\d+\]: |${KEY} *: (?:["[{(]|\S+$)|(?:module\.\S+\.)?${ADDRESS}(?:\S*$|\S* \()|[ │├└─]*[\w-]+:[\w./-]+:\w)`,
    // These are plain behind any prefix.
    String.raw`[-+~] resource "|# forces replacement|\(forces new resource\)`,
    // Warnings quote the configuration, whose `for` expressions have arrows too.
    String.raw`^(?!.*\bfor [\w, ]{1,200} in ).*?[=:] \S.{0,1000} [-=]> \S`,
    String.raw`${ADDRESS}\S{0,400} (?:\(.{1,50}\) )?(?:will be|must be|will no longer|is tainted|has moved)`,
    String.raw`${ADDRESS}\S{0,400}: (?:Creating|Modifying|Destroying)\.\.\.`,
    String.raw`Actions to be invoked|will invoke the following|^Plan: .*\b[1-9]\d* to |^[-+=] ?[1-9]\d* (?:to [a-z]+|[a-z]+ed)$`,
    String.raw`^Will (?:create|modify|delete) \w+:|^Items will be deleted|^[A-Z]\w+(?:\t| {2}| \t).* -> `,
    // JSON that is no whole plan.
    `"(?:resource_changes|action_invocations|changeSummary)" ?:|"type": ?"planned_(?:change|action_invocation)"`,
    `"op": ?"(?:create|update|replace|delete)`,
  ].join("|"),
);

/** Terraform's key to its signs. */
const LEGEND = /^\S{1,3} +(?:update in-place|destroy and then create|create replacement and then)/;
/** What pull request bots write where a plan is too long for a comment. */
const TRUNCATED = /continued in next comment|(?:output|plan) (?:was |is |has been )?truncated/i;
const FAILURE =
  /(?:^|[│|:\]] {0,8})(?:[Ee]rror|panic): |^(?:ERROR\b|[Ee]rror (?:running|applying|refreshing)|Planning failed|[EF]\d{4} \d\d:)|"@level": ?"error"/;

export function unreadLines(lines: readonly string[], plans: readonly TextPlan[]): Unparsed[] {
  const taken = new Set(plans.flatMap((plan) => [...plan.taken, ...plan.unparsed.map(({ line }) => line)]));
  return lines.flatMap((whole, index): Unparsed[] => {
    const [text, line] = [whole.trim().slice(0, LOOKED_AT), index + 1];
    if (taken.has(line) || LEGEND.test(text)) return [];
    if (TRUNCATED.test(text)) return [{ line, message: `The rest of the plan is missing. ${excerpt(text)}` }];
    if (!FAILURE.test(text)) return CHANGE.test(text) ? [stray(text, line)] : [];
    return [{ line, message: `The run failed, so the plan may be a part. ${excerpt(text.replace("│", ""))}` }];
  });
}

/** The numbers of the lines that pass the test. */
export function numbersOf(lines: readonly string[], test: (text: string) => boolean): number[] {
  return lines.flatMap((line, index) => (test(line.trim()) ? [index + 1] : []));
}
