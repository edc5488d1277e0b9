import { expect, test } from "vitest";
import { loadBuild } from "./drivers/build.ts";
import type { Step } from "./history.ts";
import type { Habits } from "./model.ts";
import { describeFailure } from "./search.ts";
import { apply, declare, drift, edit, historyOn } from "./steps.ts";
import { Searches } from "./suites.ts";
import { SIMULATED } from "./targets/simulated.ts";

const search = await new Searches(await loadBuild()).for("simulated", 0);

const BUILD = { name: "build", mode: "FAST" };
const TEST = { name: "test", mode: "slow" };

/** Failures that were shrunk, and that the few seeds in CI may not meet. Each ends with applies until all is quiet. */
const HISTORIES: [name: string, steps: Step[], habits?: Habits][] = [
  [
    "a patch by index removes the member that the plan names",
    [...declare("a"), edit("members", ["alice", "bob"]), apply(), edit("members", ["alice"])],
    { provider: "patches by list index", injects: "at a create" },
  ],
  [
    "a hidden value that a failed update may have changed is sent again when the edit is taken back",
    [
      ...declare("a"),
      edit("certificate", "cert-1"),
      apply(),
      edit("certificate", "cert-2"),
      apply({}, { at: 0, what: { kind: "a write's answer is lost" } }),
      { kind: "revert" },
    ],
  ],
  ["a grant of a type that nothing is known of fights with its role's own list", declare("a", "grant")],
  [
    "what a rival writes before a lagging read-back is no default",
    [...declare("a", "override"), apply({ lag: "short" })],
  ],
  [
    "a stale read of a replaced object is not taken for the new one",
    [...declare("a"), edit("engine", "postgres"), apply(), edit("engine", "mysql"), apply({ lag: "short" })],
  ],
  [
    "drift while a new object's missing value is awaited is no default",
    [...declare("a"), edit("certificate", "cert-1"), apply({}, { at: 3, what: drift("link", { set: "x" }) })],
  ],
  [
    "a respelled member is known when another one before it has gone",
    [
      ...declare("a"),
      edit("step", [TEST, BUILD]),
      apply(),
      edit("step", [BUILD, TEST]),
      apply({}, { at: 4, what: drift("step", "drop the first") }),
    ],
    { injects: "at a create" },
  ],
  [
    "the update that follows a create is waited for as long as the create was",
    [...declare("a"), edit("members", ["alice"]), edit("description", "first"), apply({ lag: "short" })],
    { provider: "sends the whole object", injects: "at a create" },
  ],
  [
    "the removal of a block shows the default that goes with it",
    [...declare("a"), edit("window", "Sun"), apply(), edit("window", null)],
    { provider: "sends the whole object" },
  ],
  [
    "the removal of a block that holds only a default is a write of that block",
    [
      ...declare("a"),
      edit("window", "Sun"),
      apply(),
      edit("window", null),
      apply({}, { at: 0, what: { kind: "a write's answer is lost" } }),
    ],
    { injects: "at every write" },
  ],
  [
    "drift that a read finds only from the declared value is undone, also after a refresh",
    [...declare("a"), edit("sticky", "one"), apply(), drift("sticky", { set: "three" }), { kind: "refresh" }],
  ],
  [
    "a grant that goes with the repair of drift in its role is made again",
    [...declare("a", "grant"), apply(), drift("groups", { prepend: "root" })],
  ],
  [
    "an object that only the plan's read has found, and that is then deleted, is made again",
    [
      ...declare("base", "b"),
      apply({}, { at: 3, what: { kind: "Ctrl-C" } }),
      apply({}, { at: 0, what: { kind: "vanish", key: "b" } }),
    ],
    { ids: "random" },
  ],
  ["a dependent with the same defaults is not blamed for them", [{ kind: "adopt", key: "base" }, ...declare("a")]],
  [
    "going back to a spelling that the cloud has answered replaces nothing",
    [...declare("a"), edit("engine", "Postgres"), apply(), edit("engine", "POSTGRES"), apply(), { kind: "revert" }],
  ],
  [
    "nor does it after an update of something else",
    [
      ...declare("a"),
      edit("engine", "Postgres"),
      apply(),
      edit("engine", "POSTGRES"),
      edit("note", "plain"),
      apply(),
      edit("engine", "Postgres"),
    ],
  ],
  [
    "a stale read of an object that was replaced for drift is not taken for the new one",
    [...declare("a"), edit("engine", "postgres"), apply(), drift("engine", { set: "ORACLE" }), apply({ lag: "long" })],
  ],
  [
    "nor is that of an adopted one",
    [
      { kind: "adopt", key: "a" },
      edit("engine", "mysql"),
      apply({ lag: "short" }, { at: 0, what: drift("engine", { set: "ORACLE" }) }),
    ],
  ],
  [
    "a default block that an update wipes is warned of",
    [
      ...declare("a"),
      edit("retention", 30),
      apply(),
      edit("retention", null),
      apply({}, { at: 3, what: drift("retention", { set: 1 }) }, { at: 2, what: drift("ignored", { set: "off" }) }),
    ],
    { provider: "sends the whole object" },
  ],
  [
    "a default that someone changes during an update is drift, though the update returns it",
    [
      ...declare("a"),
      edit("window", "Sun"),
      apply(),
      edit("window", null),
      apply({}, { at: 2, what: drift("tier", { set: "free" }) }),
    ],
    { answers: "what is stored" },
  ],
  [
    "an acceptance follows from an address that state never held",
    [
      ...declare("a"),
      edit("size", 20),
      apply(),
      { kind: "move", key: "a" },
      { kind: "accept" },
      { kind: "move", key: "a" },
      apply(),
    ],
  ],
  [
    "a fight comes to rest after an update whose effect showed only after the run",
    [...declare("a", "override"), apply(), edit("window", "Sun"), apply({ lag: "long" })],
  ],
  [
    "the removal of a block shows a value in it whose own removal is still awaited",
    [
      ...declare("a"),
      edit("window", "Sun"),
      apply(),
      drift("retention", { set: 1 }),
      apply({ lag: "long" }),
      apply(),
      edit("window", null),
    ],
    { provider: "sends the whole object" },
  ],
  [
    "a plan in which a lost object waits is not a quiet one",
    [
      ...declare("a", "override"),
      apply({}, { at: 0, what: { kind: "all reads fail" } }, { at: 4, what: { kind: "vanish", key: "a" } }),
    ],
    { ids: "random" },
  ],
  [
    "an update of an unreadable value is waited for while the read gives the old revision",
    [...declare("a"), edit("password", "first secret"), apply(), edit("password", null), apply({ lag: "short" })],
    { provider: "sends the whole object", injects: "at a create" },
  ],
  [
    "an object that only a refresh has found, and that is then deleted, is made again",
    [...declare("a"), apply({ lag: "long" }), { kind: "refresh" }, { kind: "vanish", key: "a" }],
  ],
  [
    "a replacement that is deleted unread, while the old object is still there, is made again once it is forgotten",
    [
      ...declare("a", "override"),
      apply(),
      edit("engine", "POSTGRES"),
      apply({}, { at: 0, what: { kind: "a read fails" } }, { at: 2, what: { kind: "vanish", key: "a" } }),
    ],
    { ids: "random, and the new object comes first" },
  ],
  [
    "an awaited value is not put into another member of a list that has grown",
    [
      ...declare("a"),
      edit("step", [BUILD, TEST]),
      apply(),
      edit("step", [TEST, BUILD]),
      apply({ lag: "long" }),
      drift("step", { prepend: { name: "leak", mode: "FAST" } }),
    ],
  ],
  [
    "a respelled member is known when the update that follows a create takes an injected one away",
    [...declare("a"), edit("step", [BUILD, TEST]), edit("description", "second")],
    { provider: "sends the whole object", injects: "at a create" },
  ],
  [
    "a member that is injected again after the run is planned or listed",
    [
      ...declare("a"),
      edit("rule", [{ port: 53, protocol: "udp" }]),
      apply(),
      edit("rule", [{ port: 443, protocol: "TCP" }]),
      apply({ lag: "long" }),
    ],
    { injects: "at every write" },
  ],
  [
    "an edit of a list that was emptied before its read-back goes through at the second try",
    [
      ...declare("a"),
      edit("members", ["alice"]),
      apply({ lag: "long" }),
      drift("members", "drop the first"),
      edit("members", ["bob", "alice"]),
    ],
    { provider: "patches by list index" },
  ],
  [
    "a grant that is taken away before any read has found it is made again once it is forgotten",
    [
      ...declare("a", "grant"),
      apply({}, { at: 0, what: { kind: "all reads fail" } }),
      drift("groups", "drop the first"),
    ],
  ],
  [
    "drift in a block that is being removed counts as the write's effect",
    [{ kind: "adopt", key: "a" }, apply({}, { at: 2, what: drift("window", { set: "tue" }) })],
    { injects: "at a create" },
  ],
  [
    "an injected member stays accepted when the set is declared again",
    [
      ...declare("a"),
      edit("rule", [{ port: 443, protocol: "TCP" }]),
      apply(),
      { kind: "revert" },
      { kind: "accept" },
      edit("rule", [{ port: 22, protocol: "TCP" }]),
    ],
    { injects: "at a create" },
  ],
  [
    "drift while the value that was last read is still there counts as the write's effect",
    [
      ...declare("a"),
      edit("size", 30),
      apply({ lag: "long" }),
      apply({}, { at: 4, what: drift("size", { set: 2 }) }, { at: 2, what: drift("size", { set: 2 }) }),
    ],
  ],
  [
    "a respelled member that arrives late in a set is known, though an injected one stood for it",
    [
      ...declare("a"),
      edit("rule", [{ port: 443, protocol: "TCP" }]),
      apply(),
      edit("rule", [
        { port: 443, protocol: "TCP" },
        { port: 53, protocol: "udp" },
      ]),
      apply({ lag: "short" }),
    ],
    { injects: "at every write" },
  ],
  [
    "an injected member no longer stands for one that has arrived in a set",
    [
      ...declare("a"),
      edit("rule", [{ port: 53, protocol: "udp" }]),
      apply(),
      edit("rule", [{ port: 443, protocol: "TCP" }]),
      apply({ lag: "long" }),
      edit("rule", [
        { port: 443, protocol: "TCP" },
        { port: 53, protocol: "udp" },
        { port: 22, protocol: "TCP" },
      ]),
    ],
    { injects: "at every write" },
  ],
  [
    "an edit of a set that was emptied before its read-back may bring back what is declared",
    [
      ...declare("a"),
      apply(),
      edit("groups", ["dev"]),
      apply({}, { at: 3, what: drift("groups", "drop the first") }),
      edit("groups", ["dev", "ops"]),
    ],
    { provider: "sends the whole object" },
  ],
  ...[0, 1, 2].map((at): (typeof HISTORIES)[number] => [
    `a stale read of a replaced object is known, though that drifted after the plan (before call ${at})`,
    [
      ...declare("a"),
      apply(),
      edit("engine", "mysql"),
      apply({ lag: "short" }, { at, what: drift("engine", { set: "ORACLE" }) }),
    ],
  ]),
  [
    "an update that resets what had to pass for a default warns of it",
    [
      ...declare("a"),
      edit("retention", 30),
      apply(),
      edit("retention", null),
      apply({}, { at: 3, what: drift("retention", { set: 1 }) }),
      edit("note", "plain"),
    ],
    { provider: "sends the whole object", injects: "at every write" },
  ],
  [
    "drift in a block whose removal is still awaited may pass for the block's default",
    [{ kind: "adopt", key: "a" }, apply({}, { at: 4, what: drift("window", { set: "tue" }) })],
    { injects: "at a create" },
  ],
  [
    "drift in a block whose removal never showed is planned after the run",
    [{ kind: "adopt", key: "a" }, apply(), drift("window", { set: "tue" })],
    { injects: "at a create" },
  ],
];

test.each(HISTORIES)("%s", async (_name, steps, habits = {}) => {
  const failure = await search.play(historyOn(SIMULATED, steps, habits));
  expect(failure && describeFailure(failure)).toBeUndefined();
});
