import { describe, expect, it } from "vitest";
import { refresh } from "../../../src/engine.ts";
import { Cloud, edits, quietWith } from "../../converge/cloud.ts";

const actions = (cloud: Cloud) => cloud.writes.map(({ action }) => action);

describe.concurrent("the read-back", () => {
  it("reads again while the cloud lags", async () => {
    const cloud = new Cloud();
    cloud.show = (thing) => (cloud.calls.read <= 2 ? { ...thing, text: null } : thing);
    const { differences } = await cloud.declares({ text: "late" }).apply();
    expect(differences).toEqual([]);
    expect(actions(cloud)).toEqual(["create"]);
  });

  it("keeps an object that reads as gone after its create, and judges it once it appears", async () => {
    const cloud = new Cloud();
    cloud.keep = (sent) => ({ ...sent, text: "UTF8" });
    cloud.show = () => null;
    const { differences } = await cloud.declares({ text: "utf8" }).apply();
    expect(differences).toMatchObject([{ path: "", verdict: "diverged", rule: "gone" }]);
    expect(await cloud.outlook()).toEqual(quietWith(" diverged"));
    expect(await cloud.plan({ retry: true })).toMatchObject({
      changes: [{ action: "create" }],
      warnings: [{ message: 'It was written as "a", and no read has found it since.' }],
    });
    cloud.show = (thing) => thing;
    expect(await cloud.outlook()).toEqual(quietWith("text equivalent"));
    await cloud.apply();
    cloud.things.clear();
    expect((await cloud.outlook()).changes).toEqual(["create thing.a"]);
  });

  it("leaves a write unchecked when it fails, and a later read then earns nothing", async () => {
    const cloud = new Cloud();
    cloud.show = () => {
      throw new Error("throttled");
    };
    const { differences } = await cloud.declares({ text: "Sales", size: 1 }).apply();
    expect(differences).toMatchObject([{ path: "", verdict: "unconfirmed", rule: "unchecked" }]);
    cloud.show = (thing) => thing;
    expect(await cloud.outlook()).toEqual(quietWith());
    cloud.drift({ text: "sales", on: true });
    await refresh(await cloud.workspace());
    expect(edits(await cloud.plan())).toEqual([
      ["text", "sales", "Sales"],
      ["on", true, null],
    ]);
  });

  it("waits for a lagging update while its dependents go ahead", async () => {
    const cloud = new Cloud();
    const declare = (size: number) =>
      cloud.program((provider) => {
        const a = provider.resource("thing", "a", { name: "a", size });
        provider.resource("thing", "b", { name: "b", size: a.size });
      });
    await declare(1).apply();
    // The new value shows only once the dependent has been written.
    cloud.show = (thing) => (thing.name === "a" && cloud.things.get("b")?.size !== 2 ? { ...thing, size: 1 } : thing);
    const { differences } = await declare(2).apply({ readBackTimeoutMs: 60_000, parallelism: 1 });
    expect(differences).toEqual([]);
    expect(await cloud.outlook()).toEqual(quietWith());
  });

  it("knows a stale read of a replaced object that drifted after the plan, with no revision to go by", async () => {
    const cloud = new Cloud();
    cloud.keep = (sent) => ({ ...sent, zone: String(sent.zone).toUpperCase() });
    await cloud.declares({ zone: "north" }).apply();
    let staleReads = 1;
    cloud.show = (thing) => {
      const isStale = thing.zone === "SOUTH" && staleReads-- > 0;
      return { ...thing, revision: null, ...(isStale && { zone: "EAST" }) };
    };
    const approve = async () => {
      cloud.drift({ zone: "EAST" });
      return true;
    };
    const { differences } = await cloud.declares({ zone: "south" }).apply({ approve, readBackTimeoutMs: 60_000 });
    expect(differences).toMatchObject([{ path: "zone", verdict: "equivalent" }]);
    expect(await cloud.outlook()).toEqual(quietWith("zone equivalent"));
  });

  it("replaces an object though its last read fails", async () => {
    const cloud = new Cloud();
    await cloud.declares({ zone: "north" }).apply();
    const approve = async () => {
      cloud.show = (thing) => {
        if (thing.zone === "north") throw new Error("throttled");
        return thing;
      };
      return true;
    };
    await cloud.declares({ zone: "south" }).apply({ approve });
    expect(actions(cloud)).toEqual(["create", "delete", "create"]);
  });

  it("does not give dependents the revision of a replaced object", async () => {
    const cloud = new Cloud().program((provider) => {
      const { revision } = provider.resource("thing", "a", { name: "a" });
      provider.resource("thing", "b", { name: "b", size: revision });
    });
    await cloud.apply();
    let staleReads = 1;
    cloud.show = (thing) =>
      thing.name === "a" && thing.revision !== 1 && staleReads-- > 0 ? { ...thing, revision: 1 } : thing;
    await cloud.apply({ replace: ["thing.a"], readBackTimeoutMs: 60_000 });
    expect(cloud.things.get("b")?.size).toBe(cloud.things.get("a")?.revision);
    expect(await cloud.outlook()).toEqual(quietWith());
  });

  it("judges what arrives after the run, with no second write", async () => {
    const cloud = new Cloud();
    cloud.keep = (sent) => ({ ...sent, text: String(sent.text).toUpperCase() });
    await cloud.declares({ text: "OLD" }).apply();
    cloud.show = (thing) => ({ ...thing, text: "OLD" });
    expect((await cloud.declares({ text: "new" }).apply()).differences).toMatchObject([{ verdict: "diverged" }]);
    cloud.show = (thing) => thing;
    expect(await cloud.outlook()).toEqual(quietWith("text equivalent"));
  });

  it("plans an old value that is there after a later write, though the new one was never seen to arrive", async () => {
    const cloud = new Cloud();
    await cloud.declares({ size: 1 }).apply();
    const old = { ...cloud.things.get("a") };
    cloud.advise = () => ({ attributes: { revision: undefined } });
    cloud.show = () => old;
    await cloud.declares({ size: 2 }).apply();
    cloud.advise = () => ({});
    cloud.show = (thing) => thing;
    // The revision of the write itself: the cloud has ignored the value.
    cloud.drift({ size: 1 });
    expect(await cloud.outlook()).toEqual(quietWith("size diverged"));
    cloud.drift({ revision: 3 });
    expect(edits(await cloud.plan())).toEqual([["size", 1, 2]]);
  });

  it("makes no second object while the first may yet appear, unless it is told to", async () => {
    const cloud = new Cloud();
    cloud.show = () => {
      throw new Error("throttled");
    };
    await cloud.declares({}).apply();
    cloud.show = () => null;
    await refresh(await cloud.workspace());
    await expect(cloud.declares({ name: "b" }).apply()).rejects.toThrow("could make a second one");
    expect(actions(cloud)).toEqual(["create"]);
    expect((await cloud.outlook({ retry: true })).changes).toEqual(["create thing.a"]);
  });

  it("keeps a computed value that only the create returns, also through an update and a refresh", async () => {
    const cloud = new Cloud();
    cloud.show = (thing) => ({ ...thing, revision: null });
    const declare = (size: number) =>
      cloud.program((provider) => {
        const { revision } = provider.resource("thing", "a", { name: "a", size });
        provider.resource("thing", "b", { name: "b", size: revision });
      });
    await declare(1).apply();
    expect(cloud.things.get("b")?.size).toBe(1);
    await refresh(await cloud.workspace());
    expect(await cloud.outlook()).toEqual(quietWith());
  });

  it("deletes an object that was made a moment ago and does not show yet", async () => {
    const cloud = new Cloud();
    cloud.show = () => null;
    await cloud.declares({}).apply();
    await refresh(await cloud.workspace());
    await cloud.apply({ destroy: true });
    expect(cloud.things.size).toBe(0);
  });

  it("does not make an object again because a later round cannot find it", async () => {
    const cloud = new Cloud().program((provider, scope) => {
      const { id } = provider.resource("thing", "a", { name: "a" });
      scope.later(id, () => void provider.resource("thing", "b", { name: "b" }));
    });
    cloud.show = (thing) => (thing.name === "a" && cloud.calls.read > 1 ? null : thing);
    await cloud.apply();
    expect(cloud.writes.map(({ sent }) => sent.name)).toEqual(["a", "b"]);
  });

  it("earns no receipt from a failed write", async () => {
    const cloud = new Cloud();
    await cloud.declares({ size: 1 }).apply();
    cloud.keep = () => {
      throw new Error("denied");
    };
    await expect(cloud.declares({ size: 2 }).apply()).rejects.toThrow("denied");
    expect(await cloud.outlook()).toEqual({ changes: ["update thing.a"], differences: [] });
  });
});

describe.concurrent("the follow-up update", () => {
  it("sets what only an update can, and removes no default", async () => {
    const cloud = new Cloud();
    cloud.keep = (sent, old) => (old ? { ...old, text: sent.text } : { ...sent, text: null, size: 300 });
    await cloud.declares({ text: "on update only" }).apply();
    expect(actions(cloud)).toEqual(["create", "update"]);
    expect(cloud.writes[1]?.prior).toMatchObject({ text: null, size: null });
    expect(cloud.things.get("a")).toMatchObject({ text: "on update only", size: 300 });
    expect(await cloud.outlook()).toEqual(quietWith("size defaulted"));
  });

  it("never replaces", async () => {
    const cloud = new Cloud();
    cloud.show = (thing) => ({ ...thing, zone: null });
    await cloud.declares({ zone: "a" }).apply();
    expect(actions(cloud)).toEqual(["create"]);
    expect(await cloud.outlook()).toEqual(quietWith("zone unconfirmed"));
  });

  it("keeps the object when it fails, and gives the error without the secrets in it", async () => {
    const cloud = new Cloud();
    cloud.keep = (sent, old) => {
      if (old) throw new Error(`cannot set ${sent.password}`);
      return { ...sent, password: null };
    };
    await cloud.declares({ password: "hunter2-hunter2" }).apply();
    const { changes, differences, warnings } = await cloud.plan();
    expect([changes, warnings]).toEqual([[], []]);
    expect(differences).toMatchObject([{ verdict: "unconfirmed", reason: expect.stringContaining("cannot set") }]);
    expect(JSON.stringify(differences)).not.toContain("hunter2");
  });
});

describe.concurrent("the removal of a value that cannot be read is sent", () => {
  function hiding(): Cloud {
    const cloud = new Cloud().declares({ note: "secret" });
    cloud.show = (thing) => ({ ...thing, note: null });
    return cloud;
  }

  it("after a write that was not read back", async () => {
    const cloud = hiding();
    const { show } = cloud;
    cloud.show = () => {
      throw new Error("unavailable");
    };
    await cloud.apply();
    cloud.show = show;
    await cloud.declares({}).apply();
    expect(cloud.things.get("a")?.note).toBeNull();
  });

  it("with --retry", async () => {
    const cloud = hiding();
    await cloud.apply();
    await cloud.declares({}).apply({ retry: true });
    expect(cloud.things.get("a")?.note).toBeNull();
  });
});
