import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { CliContext } from "../../src/cli/context.ts";
import { ProgressDisplay } from "../../src/cli/progress-display.ts";
import { change, planOf } from "../report/plans.ts";
import { fakeHost } from "./host.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const plan = planOf({
  changes: [
    change("t.db", "replace"),
    change("t.host", "update"),
    change("t.app", "update"),
    change("t.old", "delete"),
    change("t.net", "delete"),
  ],
  graph: [
    { address: "t.host", dependencies: ["t.db"] },
    { address: "t.app", dependencies: ["t.db"] },
    { address: "t.old", dependencies: ["t.net"] },
  ],
});

function begin(options: Parameters<typeof fakeHost>[0] = {}) {
  const host = fakeHost(options);
  const progress = new ProgressDisplay(new CliContext(host));
  progress.start();
  progress.show({ event: "applying", plan });
  progress.show({ event: "started", address: "t.db", operation: "delete" });
  progress.show({ event: "finished", address: "t.db", operation: "delete", ms: 1500 });
  progress.show({ event: "started", address: "t.db", operation: "create" });
  progress.show({ event: "started", address: "t.old", operation: "delete" });
  vi.advanceTimersByTime(0);
  return { stderr: host.stderr, progress };
}

it("prints plain lines and a heartbeat where there is no terminal", () => {
  const { stderr } = begin();
  vi.advanceTimersByTime(10_000);
  expect(stderr.text).toBe(`deleting t.db
deleted t.db (1.5s)
creating t.db
deleting t.old
still creating t.db (10s), holding up t.host and 1 more
still deleting t.old (10s), holding up t.net
Applying: 5 of 5 left, 2 running (10s)
`);
});

it("prints the lines of a turn that is cut short, in order", () => {
  const { stderr, progress } = begin();
  progress.show({ event: "finished", address: "t.db", operation: "create", ms: 100 });
  progress.log("Stopping");
  progress.show({ event: "finished", address: "t.old", operation: "delete", ms: 200 });
  progress.stop();
  expect(stderr.text.split("\n").slice(-4)).toEqual(["created t.db (0.1s)", "Stopping", "deleted t.old (0.2s)", ""]);
});

it("redraws in a terminal, within its width, and leaves nothing behind", () => {
  const { stderr, progress } = begin({ terminal: true, env: { NO_COLOR: "1" } });
  stderr.columns = 30;
  progress.show({ event: "failed", address: "t.old", problems: [{ message: "in use" }] });
  vi.advanceTimersByTime(200);
  progress.stop();
  vi.advanceTimersByTime(60_000);
  expect(stderr.text.split("\n")).toEqual([
    "deleted t.db (1.5s)",
    "failed t.old: in use",
    "creating t.db (0.2s), holdin…",
    "Applying: 4 of 5 left, 1 run…",
    "\r\u001b[2A\u001b[J",
  ]);
});

it.each([
  [{ terminal: true }, true],
  [{ terminal: true, env: { NO_COLOR: "1" } }, false],
  [{ terminal: true, env: { NO_COLOR: "" } }, true],
  [{ terminal: true, env: { TERM: "dumb" } }, false],
  [{ terminal: false }, false],
  [{ terminal: false, env: { FORCE_COLOR: "1" } }, true],
])("with %j, colour is %s", (options, colored) => {
  expect(begin(options).stderr.text.includes("\u001b[32m")).toBe(colored);
});
