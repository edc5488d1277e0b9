import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { renderValue } from "../src/report/value.ts";
import { indexBy } from "../src/values/graph.ts";
import { CaseStack } from "../test/converge/cases/bench.ts";
import { type Case, casesMatching, groupOf } from "../test/converge/cases/catalog.ts";
import { ENGINE_CHECKS, failedChecks, isQuiet, WRAP_CHECKS } from "../test/converge/cases/checks.ts";
import { openTofuOn } from "../test/converge/cases/modules.ts";
import { type CaseServer, withServer } from "../test/converge/cases/servers.ts";
import { type Result, type Runner, tryCases } from "../test/converge/cases/trial.ts";

// test/cases/README.md describes the options.

const { values: flags, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: {
    apart: { type: "boolean" },
    from: { type: "string" },
    "no-opentofu": { type: "boolean" },
    "one-by-one": { type: "boolean" },
    verbose: { type: "boolean" },
    wrap: { type: "boolean" },
  },
});
const checks = flags.wrap ? WRAP_CHECKS : ENGINE_CHECKS;

interface Row {
  readonly each: Case;
  readonly results: readonly Result[];
  readonly opentofu: Result | undefined;
}

type Open = (server: CaseServer, cases: readonly Case[]) => Promise<Runner>;

const plain: Open = (server, cases) => openTofuOn(server, cases, "plain");
const stillpoint: Open = (server, cases) =>
  flags.wrap ? openTofuOn(server, cases, "wrapped") : CaseStack.on(server, flags["one-by-one"] ? 1 : undefined);

/** Runs the cases of one provider version on a new server. A stack that cannot be run fails all its cases. */
function resultsOf(open: Open, cases: readonly Case[], applies: number): Promise<Map<Case, Result[]>> {
  return withServer(cases[0] as Case, async (server) => {
    const results = new Map<Case, Result[]>();
    for (const together of flags.apart ? cases.map((each) => [each]) : [cases]) {
      const resultOf = await tryCases(await open(server, together), together, applies).catch((error: unknown) => () => [
        { actions: [], differences: [], errors: [String(error)] },
      ]);
      for (const each of together) results.set(each, resultOf(each));
    }
    return results;
  });
}

async function runGroup(cases: readonly Case[]): Promise<Row[]> {
  const own = await resultsOf(stillpoint, cases, 2);
  const peer = flags["no-opentofu"] ? undefined : await resultsOf(plain, cases, 1);
  return cases.map((each) => ({ each, results: own.get(each) ?? [], opentofu: peer?.get(each)?.[0] }));
}

function summaryOf(result: Result | undefined): string {
  if (!result) return "not run";
  return result.errors.length > 0 ? "apply fails" : [...new Set(result.actions)].join() || "nothing";
}

function cellsOf({ each, results: [first, second], opentofu }: Row): string[] {
  const verdicts = new Set(first?.differences.map(({ verdict, rule }) => (rule ? `${verdict} (${rule})` : verdict)));
  return [each.name, each.truth, ...[opentofu, first, second].map(summaryOf), [...verdicts].join(", ")];
}

function detailsOf({ errors, differences }: Result): string[] {
  const values = differences.map(
    ({ address, path, verdict, wanted, observed, reason }) =>
      `${address} ${path} is ${verdict}: wanted ${renderValue(wanted)}, observed ${renderValue(observed)}. ${reason}`,
  );
  return [...errors, ...values];
}

function printTable(rows: readonly Row[]): void {
  const heading = ["case", "truth", "OpenTofu", "second plan", "after a second apply", flags.wrap ? "" : "verdicts"];
  const widths = heading.map((title, at) =>
    Math.max(title.length, ...rows.map((row) => cellsOf(row)[at]?.length ?? 0)),
  );
  const lineOf = (cells: string[]) => cells.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join("  ");
  console.log(lineOf(heading).trimEnd());
  for (const row of rows) {
    console.log(lineOf(cellsOf(row)).trimEnd());
    const failed = failedChecks(checks, row.each, row.results).map((title) => `FAILED: ${title}`);
    const details = flags.verbose || failed.length > 0 ? new Set(row.results.flatMap(detailsOf)) : [];
    for (const line of [...failed, ...details]) console.log(`    ${line}`);
  }
}

function printScores(title: string, rows: readonly Row[]): void {
  const score = (label: string, among: readonly Row[], passes: (row: Row) => boolean) => {
    if (among.length > 0) console.log(`  ${label}: ${among.filter(passes).length} of ${among.length}`);
  };
  console.log(`\n${title}: ${rows.length}`);
  if (!flags["no-opentofu"]) score("Plain OpenTofu's second plan is empty", rows, ({ opentofu }) => isQuiet(opentofu));
  for (const check of checks) {
    const among = rows.filter(({ each }) => check.appliesTo(each));
    score(check.title, among, ({ each, results }) => check.holds(each, results));
  }
}

const groups = indexBy(casesMatching(filters, flags.from), (each) => [groupOf(each)]).values();
const limit = pLimit(2 * availableParallelism());
const rows = (await Promise.all([...groups].map((cases) => limit(runGroup, cases)))).flat();
rows.sort((a, b) => a.each.name.localeCompare(b.each.name));
printTable(rows);
const sets = indexBy(rows, ({ each }) => [`Cases written ${each.later ? "after" : "before"} the rules`]);
for (const [title, among] of sets) printScores(title, among);
process.exitCode = rows.some(({ each, results }) => failedChecks(checks, each, results).length > 0) ? 1 : 0;
