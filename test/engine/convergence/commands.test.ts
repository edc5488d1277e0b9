import { describe, expect, it } from "vitest";
import { createProject } from "../../support/index.ts";

/** A cloud in a file, which limits sizes to 50, masks passwords and hides notes. */
const PROGRAM = `import { readFileSync, writeFileSync } from "node:fs";
import { defineProvider, secret, stack } from "stillpoint";

const write = ({ size }) => (writeFileSync("size.txt", String(Math.min(size, 50))), {});
const cloud = defineProvider({
  source: "test/cloud",
  resources: {
    disk: {
      fields: { size: { type: "number" }, password: { type: "string" }, note: { type: "string" } },
      create: write,
      update: write,
      read: () => ({ size: Number(readFileSync("size.txt", "utf8")), password: "hunt***", note: null }),
      delete() {},
    },
  },
});
export default stack((s) => {
  s.provider(cloud).resource("disk", "main", { size: 100, password: secret("hunter2"), note: "\\n# not a heading" });
});
`;

describe.concurrent("accept and report", { timeout: 600_000 }, () => {
  it("accept records exact pairs, which lapse when either value moves", async () => {
    const project = await createProject({ program: PROGRAM });
    const verdicts = async () => Object.fromEntries((await project.plan()).differences.map((d) => [d.path, d.verdict]));
    expect((await project.run("apply", "--yes")).status).toBe(3);
    expect(await project.run("accept", "disk.main")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("--reason"),
    });
    expect((await project.run("accept", "disk.main", "sise", "--reason", "x")).stderr).toContain("It has some at");

    await project.succeed("accept", "disk.main", "size", "--reason", "The quota is 50.");
    expect(await verdicts()).toEqual({ size: "accepted", password: "diverged", note: "unconfirmed" });
    const { output } = await project.succeed("accept", "--yes", "--reason", "Checked.");
    const file = project.read("stillpoint.accepted.json");
    expect(file + output).not.toContain("hunt");
    expect(JSON.parse(file).accepted).toMatchObject([
      { path: "note" },
      { path: "password", hmac: expect.any(String) },
      { address: "disk.main", path: "size", wanted: 100, observed: 50, reason: "The quota is 50." },
    ]);
    await project.succeed("plan", "--detailed-exitcode", "--strict", "--retry");

    project.edit("size: 100", "size: 200");
    project.edit("hunter2", "hunter3");
    expect((await project.run("apply", "--yes")).status).toBe(3);
    expect(await verdicts()).toEqual({ size: "diverged", password: "diverged", note: "accepted" });
  });

  it("report gives versions, arguments and both values, with secrets masked and text kept as text", async () => {
    const project = await createProject({ program: PROGRAM });
    expect((await project.run("report", "disk.main")).stderr).toContain("Apply it first");
    await project.run("apply", "--yes");
    const { stdout } = await project.succeed("report", "disk.main");
    expect(stdout).toMatch(/test\/cloud\n {4}Stillpoint \d/);
    expect(stdout).toContain("size: diverged\n      sent       100\n      read back  50");
    expect(stdout).not.toMatch(/hunt|^# not/m);
    // No other tool can run a TypeScript provider.
    expect(stdout).toMatch(/## Arguments\n[^#]*"size": 100/);
    expect(stdout).not.toContain("main.tf.json");
    expect(JSON.parse((await project.succeed("report", "disk.main", "--json")).stdout)).toMatchObject({
      arguments: { size: 100, password: "(secret)" },
      sent: { size: 100 },
      readBack: { size: 50, password: "(secret)" },
    });
  });
});
