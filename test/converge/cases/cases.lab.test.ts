import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { indexBy } from "../../../src/values/graph.ts";
import { CaseStack } from "./bench.ts";
import { type Case, groupOf, loadCases } from "./catalog.ts";
import { ENGINE_CHECKS, failedChecks } from "./checks.ts";
import { PROBES } from "./probes.ts";
import { type CaseServer, startServerFor, withServer } from "./servers.ts";
import { type Result, tryCases } from "./trial.ts";

const CASES = loadCases();

function edited(each: Case): Case {
  const [from, to] = PROBES[each.name]?.edit ?? ["", ""];
  return { ...each, resources: JSON.parse(JSON.stringify(each.resources).replace(from, () => to)) };
}

it("has a probe for each kind of difference", () => {
  const probed = new Set(CASES.filter(({ name }) => name in PROBES).map(({ kind }) => kind));
  // The first is a flag that is never read, and whose only other value is the observed one. The rest are at no argument.
  const unprobed = ["ignored-setting", "computed", "absent", "renewal"];
  expect(new Set(CASES.map(({ kind }) => kind).filter((kind) => !probed.has(kind)))).toEqual(new Set(unprobed));
});

describe.concurrent.for([...indexBy(CASES, (each) => [groupOf(each)])])("%s", ([, cases]) => {
  const probed = cases.flatMap((each) => {
    const probe = PROBES[each.name];
    return probe ? [{ ...each, ...probe }] : [];
  });
  let server: CaseServer | undefined;
  let resultsOf: (each: Case) => Result[];
  let plans: Record<"edited" | "drifted", Awaited<ReturnType<CaseStack["plan"]>>>;

  beforeAll(async () => {
    server = await startServerFor(cases[0] as Case);
    const stack = await CaseStack.on(server);
    resultsOf = await tryCases(stack, cases);
    const afterEdits = await stack.plan(cases.map(edited));
    for (const { name, drift } of probed) await drift?.(server as never, (address) => stack.idOf(`${name}/${address}`));
    plans = { edited: afterEdits, drifted: await stack.plan(cases) };
  }, 900_000);
  afterAll(() => server?.stop());

  it.for(cases)("$name is quiet after each of two applies, and honest", (each) => {
    expect(failedChecks(ENGINE_CHECKS, each, resultsOf(each)), JSON.stringify(resultsOf(each))).toEqual([]);
  });

  it.for(probed)("$name shows an edit at $path", (each) => {
    expect(plans.edited(each).changed).toContainEqual(expect.stringContaining(each.path));
  });

  it.for(probed.filter(({ drift }) => drift))("$name shows drift at $path", (each) => {
    expect(plans.drifted(each).changed).toContainEqual(expect.stringContaining(each.path));
  });
});

// Side by side, a read-back often sees the rival's value, and lists it with no need to find the rival.
const FIGHTS = CASES.filter(({ truth, provider }) => truth === "fight" && ["vault", "consul"].includes(provider));

it.for([...indexBy(FIGHTS, (each) => [groupOf(each)])])(
  "%s: fights are found when one write follows the other",
  { timeout: 300_000 },
  async ([, cases]) => {
    const resultsOf = await withServer(cases[0] as Case, async (server) =>
      tryCases(await CaseStack.on(server, 1), cases),
    );
    expect(
      cases.filter((each) => failedChecks(ENGINE_CHECKS, each, resultsOf(each)).length > 0).map(({ name }) => name),
    ).toEqual([]);
  },
);
