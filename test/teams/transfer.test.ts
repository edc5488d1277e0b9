import { expect, test } from "vitest";
import { type TransferRequest, transfer } from "../../src/engine/commands/transfer/transfer.ts";
import { objectMark } from "../../src/engine/planning/transfers.ts";
import { listVersions } from "../../src/state/history.ts";
import type { ResourceRecord } from "../../src/state/model.ts";
import { removeState } from "../../src/state/remove.ts";
import { restore } from "../../src/state/restore.ts";
import { StackState } from "../../src/state/stack-state.ts";
import { addressesIn, intentOf, put, recordOf, stateIn, write } from "../state/support.ts";
import { Fuse } from "./cut-short.ts";

const LOCK = { operation: "state move" };
const KEY: Partial<ResourceRecord> = {
  attributes: { id: "k", pem: "private" },
  secrets: [["pem"]],
  protect: true,
  receipts: [
    { kind: "observation", verdict: "diverged", path: ["pem"], wanted: "a", observed: "b", providerVersion: "1" },
  ],
};
const MOVED = ["db/thing.cert", "db/thing.key"];

function move(from: StackState, to: StackState, request: Partial<TransferRequest> = {}) {
  return transfer(from, to, { selectors: ["db"], command: "the command", ...request }, LOCK);
}

async function source(): Promise<StackState> {
  const state = stateIn();
  const writer = await state.lock(LOCK);
  await writer.record(
    put("thing.network"),
    put("db/thing.key", KEY),
    put("db/thing.cert", { dependencies: ["db/thing.key", "thing.network"] }),
  );
  await writer.close();
  return state;
}

async function standing(state: StackState) {
  const { resources, notes } = (await state.read()).state;
  const held = MOVED.filter((address) => resources.has(address)).length;
  expect([0, MOVED.length]).toContain(held);
  return { holds: held > 0, acts: held > 0 && !notes?.transfer, isFrozen: notes?.transfer !== undefined };
}

/** Gives whether it was cut short. */
async function attempt(from: StackState, to: StackState, writes: number, request?: Partial<TransferRequest>) {
  const fuse = new Fuse(writes);
  await move(fuse.over(from), fuse.over(to), request).catch(() => {});
  const ends = [await standing(from), await standing(to)];
  expect(ends.some(({ holds }) => holds)).toBe(true);
  expect(ends.filter(({ holds }) => holds).length === 1 || ends.every(({ acts }) => !acts)).toBe(true);
  return fuse.isBlown;
}

async function expectMoved(from: StackState, to: StackState): Promise<void> {
  const [left, arrived] = [(await from.read()).state, (await to.read()).state];
  expect([...left.resources.keys()]).toEqual(["thing.network"]);
  expect(arrived.resources.get("db/thing.key")).toEqual(recordOf("db/thing.key", KEY));
  expect(arrived.resources.get("db/thing.cert")?.dependencies).toEqual(["db/thing.key"]);
  const { movedObjects = {}, ...notes } = left.notes ?? {};
  expect(notes).toEqual({ movedOut: Object.fromEntries(MOVED.map((address) => [address, to.location])) });
  expect(Object.values(movedObjects)).toEqual(MOVED.map(() => to.location));
  expect(arrived.notes).toEqual({ movedIn: Object.fromEntries(MOVED.map((address) => [address, from.location])) });
}

test("cut short at any write, and again while it is taken up, a move loses nothing and doubles nothing", async () => {
  let cuts = 0;
  for (let isCut = true; isCut; cuts += 1) {
    const [from, to] = [await source(), stateIn()];
    isCut = await attempt(from, to, cuts);
    // Each further try gets one write further, so every stage that it passes is cut short too.
    for (let writes = 4; (await standing(from)).isFrozen; writes += 1) await attempt(from, to, writes);
    await move(from, to);
    await expectMoved(from, to);
  }
  expect(cuts).toBeGreaterThan(9);
}, 120_000);

test("cancelling undoes a move until the source has let go, and finishes it after that", async () => {
  const outcomes = new Set<string>();
  for (let writes = 3; writes < 7; writes += 1) {
    const [from, to] = [await source(), stateIn()];
    await attempt(from, to, writes);
    await expect(write(from, put("thing.b"))).rejects.toThrow("add --cancel:\nthe command");
    for (let more = 4; (await standing(from)).isFrozen; more += 1) await attempt(from, to, more, { cancel: true });
    const isUndone = (await standing(from)).acts;
    outcomes.add(isUndone ? "undone" : "finished");
    if (isUndone) expect([await addressesIn(to), (await standing(to)).isFrozen]).toEqual([[], false]);
    else await expectMoved(from, to);
  }
  expect([...outcomes]).toEqual(["undone", "finished"]);
}, 60_000);

test("an unfinished move cannot be turned into another", async () => {
  const [from, to, third] = [await source(), stateIn(), await source()];
  await attempt(from, to, 4);
  expect([await standing(from), await standing(to)]).toMatchObject([{ isFrozen: true }, { holds: true }]);
  await expect(move(from, stateIn())).rejects.toThrow("has not finished");
  await expect(move(from, stateIn(), { cancel: true })).rejects.toThrow("has not finished");
  await expect(move(from, to, { selectors: ["db/thing.key"] })).rejects.toThrow("has not finished");
  await expect(move(to, third)).rejects.toThrow("has not finished");
  await expect(move(third, to)).rejects.toThrow("has not finished");
  await expect(removeState(to, LOCK, async () => {})).rejects.toThrow("has not finished");
  await move(from, to, { as: "data" });
  expect(await addressesIn(to)).toEqual(["data/thing.cert", "data/thing.key"]);
});

test("what cannot be moved is refused before any write", async () => {
  const [from, to] = [await source(), stateIn()];
  await write(to, put("db/thing.key"), put("thing.other", { attributes: { id: "n", name: "n" } }));
  await write(from, put("thing.same", { attributes: { id: "n", name: "n" } }), {
    op: "begin",
    intent: intentOf("thing.new"),
  });
  const serials = async () => Promise.all([from, to].map(async (state) => (await state.read()).state.serial));
  const before = await serials();
  await expect(move(from, to)).rejects.toThrow("db/thing.key: The destination has this address already");
  await expect(move(from, to, { selectors: ["thing.same"] })).rejects.toThrow("same object already, as thing.other");
  await expect(move(from, to, { selectors: ["thing.new"] })).rejects.toThrow("create of thing.new is unknown");
  await expect(move(from, to, { selectors: ["thing.network"], as: "other.a" })).rejects.toThrow("another type");
  await expect(move(from, to, { selectors: ["thing.netwrk"] })).rejects.toThrow("Did you mean");
  await expect(move(from, from)).rejects.toThrow("Both stacks use");
  expect(await serials()).toEqual(before);
});

test("a move names the dependencies that it cuts, and can be made back", async () => {
  const [from, to] = [await source(), stateIn()];
  expect((await move(from, to)).warnings).toMatchObject([
    { address: "db/thing.cert", message: "It depends on thing.network, which stays behind." },
  ]);
  await expect(move(from, stateIn())).rejects.toThrow(`has been moved to ${to.location}`);
  await move(to, from);
  expect((await from.read()).state.notes?.movedOut).toBeUndefined();
  expect([await addressesIn(from), await addressesIn(to)]).toEqual([[...MOVED, "thing.network"], []]);
});

/** The same location, after its store has been lost. */
function emptied({ options }: StackState): StackState {
  return new StackState({ ...options, place: { ...options.place, open: stateIn().options.place.open } });
}

test.each([5, Infinity])("a move that is run again after %d writes finds that the destination was lost", async (n) => {
  const [from, to] = [await source(), stateIn()];
  await attempt(from, to, n);
  expect(await standing(from)).toMatchObject({ holds: false, isFrozen: n === 5 });
  const failure = await move(from, emptied(to)).then(
    () => "",
    (error: Error) => error.message,
  );
  expect(failure).toMatch(/let go of db\/thing.key, db\/thing.cert, which .* does not hold.*state claim/s);
  await restore(from, Number(/state restore (\d+)/.exec(failure)?.[1]), LOCK, async () => {});
  expect((await from.read()).state.resources.get("db/thing.key")?.attributes).toEqual(KEY.attributes);
});

test("a cancel ends a move whose destination was lost, and does not call it undone or finished", async () => {
  const [from, to] = [await source(), stateIn()];
  await attempt(from, to, 5);
  expect(await move(from, emptied(to), { cancel: true })).toMatchObject({
    moves: [],
    isAbandoned: true,
    warnings: [{ message: expect.stringContaining("does not hold") }],
  });
  expect((await standing(from)).isFrozen).toBe(false);
});

test("no restore goes back into a move, and a cancel from there does not claim to have undone it", async () => {
  const [from, to] = [await source(), stateIn()];
  await attempt(from, to, 3);
  const { resources, notes = {} } = (await from.read()).state;
  expect(notes.transfer?.stage).toBe("leaving");
  const version = (await from.connected(listVersions)).at(-1)?.version ?? 0;
  await move(from, to);
  await expect(restore(from, version, LOCK, async () => {})).rejects.toThrow("from the middle of a move");

  // As a backup of the store would have it.
  await write(from, ...[...resources.values()].map((record) => ({ op: "put", record }) as const), {
    op: "notes",
    notes,
  });
  const { isAbandoned, warnings } = await move(from, to, { cancel: true });
  expect([isAbandoned, warnings.map(({ address }) => address).sort()]).toEqual([true, MOVED]);
});

test.each([
  ["kubernetes_config_map_v1", "hashicorp/kubernetes", { id: "default/map", metadata: [{ name: "map" }] }],
  ["vault_kv_secret_v2", "hashicorp/vault", { id: "kv/data/app", mount: "kv", name: "app" }],
  ["vault_policy", "hashicorp/vault", { id: "Ops", name: "Ops" }],
])("the stored mark of a moved %s is of its own type and id, whatever its other names", (type, source, attributes) => {
  const digested: string[] = [];
  objectMark({ type, provider: { source, version: "1" }, attributes }, (text) => String(digested.push(text)));
  expect(digested).toEqual([`${source} ${type} ${attributes.id}`]);
});
