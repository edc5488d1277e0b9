import { KEY } from "./terraform-heading.ts";

// Logs, webhooks and chat tools put a whole plan on one line, with its line breaks escaped or turned into spaces.

/** `\n` in JSON, `%0A` in a workflow's outputs, and `<br>` in a page. */
const ESCAPED_BREAK = /(?:\\r)?\\n|(?:%0D)?%0A|<br ?\/?>/;
/** After a break, what only a tool's plan starts a line with. */
const ESCAPED_PLAN = new RegExp(
  String.raw`(?:${ESCAPED_BREAK.source})(?:\\u001b\[[\d;]*m|\\t| ){0,200}(?:# \S{1,400} (?:will be|must be)|(?:~|-/\+) [\w"\\]|\[urn=|Plan: \d|Will modify)`,
);
const RUN_TOGETHER = /[-+~] resource "[^"]{1,200}" "[^"]{1,200}" \{ +(?!# forces replacement *$)\S/;
/** A value may quote a plan. */
const VALUE_LINE = /^\s*(?:[-+~!] +)?(?:[\w./-]+|"[^"]{1,400}") +=\s/;

const SIGN = String.raw`(?:-/\+|\+/-|<=|[-+~])`;
/** The tokens of a plan, each as long as it must be to stay on one line. */
const TOKEN = new RegExp(
  [
    String.raw`(?<start>(?:${SIGN} +)?(?:(?:resource|data) "[^"]+" "[^"]+" +\{|${KEY} += |[a-z][\w-]{0,200} \{\}?)`,
    String.raw`${SIGN} +(?=["{[\d])|# (?!forces|whitespace)|Plan: \d|Changes to Outputs:)`,
    String.raw`\([^()"{[#]{1,200}\)|\{\}|\[\]|(?<close>[}\])])`,
    String.raw`"[^"\\]*(?:\\.[^"\\]*){0,1000}"|[^\s"()[\]{}]+|\S`,
  ].join("|"),
  "g",
);

export interface Restored {
  readonly lines: readonly string[];
  /** Nothing marked the ends of the lines. */
  readonly isGuessed: boolean;
}

/** The lines of a plan that was put on one. Undefined for an ordinary line. */
export function restoreLines(line: string): Restored | undefined {
  if (VALUE_LINE.test(line)) return undefined;
  if (ESCAPED_PLAN.test(line)) return { lines: unescaped(line), isGuessed: false };
  return RUN_TOGETHER.test(line) ? { lines: broken(line), isGuessed: true } : undefined;
}

const JSON_ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "", t: "\t" };

function unescaped(line: string): string[] {
  // A workflow's output starts with its name.
  const marked = line.replace(/^[\w-]+=/, "").split(/(?:%0D)?%0A|<br ?\/?>/);
  if (marked.length > 1) return line.includes("%0A") ? marked.map((part) => part.replaceAll("%25", "%")) : marked;
  // The string may start and end in the middle of a log's own JSON.
  return line
    .replace(/\\(u[\da-f]{4}|.)|"/gi, (whole, code?: string) => {
      if (code === undefined) return line.includes('\\"') ? "\n" : whole;
      return code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (JSON_ESCAPES[code] ?? code);
    })
    .split("\n");
}

function broken(line: string): string[] {
  const starts = [0];
  let previous = "";
  for (const { 0: token, groups, index } of line.matchAll(TOKEN)) {
    // A list's unchanged members have no sign.
    const isMember = /[[,]$/.test(previous) && /^["{\d]/.test(token) && line[index - 1] === " ";
    if (groups?.start || (groups?.close && line[index - 1] === " ") || isMember) starts.push(index);
    previous = token;
  }
  return starts.map((start, at) => line.slice(start, starts[at + 1]).trim());
}
