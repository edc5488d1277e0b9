import { describe, expect, it } from "vitest";
import { type EngineEvent, type Plan, refresh } from "../../../src/engine.ts";
import { Cloud, edits, quietWith, type Thing } from "../../converge/cloud.ts";

/** Approves each round, and has `meanwhile` happen while the first is being asked. */
function approving(meanwhile: () => void, shown: Plan[] = []) {
  return {
    approve: async (plan: Plan) => {
      if (shown.push(plan) === 1) meanwhile();
      return true;
    },
  };
}

function warningsInto(messages: string[]) {
  return { onEvent: (event: EngineEvent) => void (event.event === "warning" && messages.push(event.problem.message)) };
}

describe.concurrent("an update", () => {
  it("is planned from a list as it really is, so that a patch by index hits the right member", async () => {
    const cloud = new Cloud();
    cloud.keep = (sent, old) => (old ? sent : { ...sent, list: ["auditor", "alice", "bob"] });
    await cloud.declares({ list: ["alice", "bob"] }).apply();
    const plan = await cloud.declares({ list: ["alice"] }).plan();
    expect(edits(plan)).toEqual([["list", ["auditor", "alice", "bob"], ["alice"]]]);
    await cloud.apply();
    expect(cloud.writes.at(-1)?.prior?.list).toEqual(["auditor", "alice", "bob"]);
  });

  it.for([
    [["alice"], 1],
    [["auditor", "alice"], 0],
  ] as const)("to %j warns if the edit also takes out a member that the cloud added", async ([list, count]) => {
    const cloud = new Cloud();
    cloud.keep = (sent, old) => (old ? sent : { ...sent, list: ["auditor", "alice", "bob"] });
    await cloud.declares({ list: ["alice", "bob"] }).apply();
    const { warnings } = await cloud.declares({ list }).plan();
    expect(warnings).toMatchObject(
      Array(count).fill({ message: expect.stringContaining("list is a known difference") }),
    );
  });

  it("shows a diverged value that it would overwrite, and says why", async () => {
    const cloud = new Cloud();
    cloud.keep = (sent, old) => (old ? sent : { ...sent, size: 5 });
    await cloud.declares({ size: 9 }).apply();
    const [change] = (await cloud.declares({ size: 9, note: "new" }).plan()).changes;
    const origins = change?.values.map(({ path, origin }) => `${path.join(".")} ${origin.kind}`);
    expect(origins).toEqual(["note edit", "size undone", "level provider"]);
  });

  it("says so when a default did not survive it", async () => {
    const cloud = new Cloud();
    cloud.keep = (sent, old) => (old ? sent : { ...sent, size: 300 });
    await cloud.declares({}).apply();
    const warnings: string[] = [];
    await cloud.declares({ note: "new" }).apply(warningsInto(warnings));
    expect(warnings).toEqual(["size was defaulted, and no longer has that value after the update."]);
  });

  it("is asked about again when drift during the prompt would make it change more", async () => {
    const cloud = new Cloud();
    await cloud.declares({ size: 1, text: "Admins" }).apply();
    const shown: Plan[] = [];
    await cloud.declares({ size: 2, text: "Admins" }).apply(approving(() => cloud.drift({ text: "admins" }), shown));
    expect(shown.map((plan) => edits(plan).map(([path]) => path))).toEqual([["size"], ["text", "size"]]);
    expect(cloud.writes).toHaveLength(2);
  });

  it("goes ahead when only the value that it sets has drifted", async () => {
    const cloud = new Cloud();
    await cloud.declares({ size: 1 }).apply();
    const { plans } = await cloud.declares({ size: 2 }).apply(approving(() => cloud.drift({ size: 7 })));
    expect([plans.length, cloud.writes.at(-1)?.prior?.size]).toEqual([1, 7]);
  });

  it("does not take a default that someone changes during it for a new default", async () => {
    const cloud = new Cloud();
    cloud.keep = (sent, old) => ({ ...sent, text: old ? "privileged" : "restricted" });
    await cloud.declares({ size: 1 }).apply();
    const warnings: string[] = [];
    expect((await cloud.declares({ size: 2 }).apply(warningsInto(warnings))).differences).toEqual([]);
    expect(warnings).toContain("text differs from the program, and not through this write. The next plan shows it.");
    expect(edits(await cloud.plan())).toEqual([["text", "privileged", null]]);
  });

  it("that failed after it took effect is judged, when it is sent again, by how the cloud spelled before", async () => {
    const cloud = new Cloud();
    const lower = (sent: Thing) => ({ ...sent, text: String(sent.text).toLowerCase() });
    cloud.keep = lower;
    await cloud.declares({ text: "A.org" }).apply();
    cloud.keep = (sent) => {
      cloud.drift(lower(sent));
      throw new Error("no answer");
    };
    await expect(cloud.declares({ text: "B.org" }).apply()).rejects.toThrow("no answer");
    cloud.keep = lower;
    await cloud.apply();
    expect(await cloud.outlook()).toEqual(quietWith("text equivalent"));
  });

  it("knows a default again when the program stops declaring that value", async () => {
    const cloud = new Cloud();
    cloud.keep = (sent) => ({ ...sent, size: sent.size ?? 300 });
    for (const args of [{}, { size: 300 }, {}]) await cloud.declares(args).apply();
    expect(await cloud.outlook()).toEqual(quietWith("size defaulted"));
  });
});

it("a receipt whose value was seen to move never revives", async () => {
  const cloud = new Cloud();
  cloud.keep = (sent) => ({ ...sent, text: "UTF8" });
  await cloud.declares({ text: "utf8" }).apply();
  cloud.drift({ text: "LATIN1" });
  await refresh(await cloud.workspace());
  cloud.drift({ text: "UTF8" });
  expect(edits(await cloud.plan())).toEqual([["text", "UTF8", "utf8"]]);
});
