import { cpSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryFolder, writeFiles } from "../../support/temporary.ts";
import { recordOf, stateIn, write } from "../support.ts";
import { git, startRepository, startTeam } from "./team.ts";

const APPLY = "apply --yes";
const FOREIGN = /warning: This state holds resources of .*another project/;

describe("two projects on one store", () => {
  test("never delete each other's resources, and each still deletes its own", async () => {
    const { checkout, existing } = await startTeam();
    const [orders, billing] = [checkout(["a", "b"]), checkout(["x", "y"])];
    await orders.succeed(APPLY);
    expect(await billing.run("destroy --yes")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("nothing is destroyed"),
    });
    expect(await billing.run(APPLY)).toMatchObject({ status: 0, stderr: expect.stringMatching(FOREIGN) });
    orders.declare(["a"]);
    expect((await orders.run(APPLY)).stderr).toContain("file.x, file.y");
    expect(existing()).toEqual(["a", "x", "y"]);
    await billing.succeed("state move file.y file.z");
    await orders.succeed("destroy --yes");
    expect(existing()).toEqual(["x", "y"]);
    await billing.succeed("destroy --yes");
    expect(existing()).toEqual([]);
  });

  test("one address in common does not make them one, and a change to it is refused", async () => {
    const { checkout, cloud, existing } = await startTeam();
    await checkout(["common", "orders"]).succeed(APPLY);
    const billing = checkout(["common", "billing"]);
    writeFiles(cloud, { common: "other" });
    expect((await billing.run(APPLY)).stderr).toMatch(/error: file.common: It would be updated, but it belongs to/);
    rmSync(join(cloud, "common"));
    expect((await billing.run(APPLY)).stderr).toMatch(/error: file.common: It would be created, but it belongs to/);
    expect(existing()).toEqual(["orders"]);
  });

  test.each([
    ["removed", "git@example.invalid:acme/orders.git", ["remove", "origin"]],
    ["another path", "/repositories/orders.git", ["set-url", "origin", "/repositories/billing.git"]],
  ])("a new project that began as a clone, whose origin is %s, is its own", async (_name, origin, edit) => {
    const { checkout, existing } = await startTeam();
    const [orders, billing] = [checkout(["a"]), checkout(["x"])];
    startRepository(orders.cwd, origin);
    await orders.succeed(APPLY);
    cpSync(join(orders.cwd, ".git"), join(billing.cwd, ".git"), { recursive: true });
    git(billing.cwd, "remote", ...edit);
    expect((await billing.run(APPLY)).stderr).toMatch(FOREIGN);
    expect(existing()).toEqual(["a", "x"]);
  });

  test("a like program in a copy of a local state is warned before it changes an object", async () => {
    const { checkout } = await startTeam();
    const local = { "stillpoint.yaml": "store: local" };
    const [first, copy] = [checkout(["a"], local), checkout(["a"], local)];
    await first.succeed(APPLY);
    cpSync(join(first.cwd, ".stillpoint"), join(copy.cwd, ".stillpoint"), { recursive: true });
    expect((await copy.run("plan")).stderr).toBe("");
    expect((await copy.run("plan --destroy")).stderr).toContain("has a copy of this state");
  });

  test("nor do most addresses in common, while the first is still on this machine", async () => {
    const { checkout, existing } = await startTeam();
    await checkout(["a", "b", "orders"]).succeed(APPLY);
    expect((await checkout(["a", "b", "billing"]).run(APPLY)).stderr).toMatch(FOREIGN);
    expect(existing()).toEqual(["a", "b", "billing", "orders"]);
  });

  test("nor does one folder that holds each package in turn, but a renamed package stays itself", async () => {
    const { checkout, existing } = await startTeam();
    const runner = checkout([]);
    const applyAs = (name: string, names: string[]) => {
      writeFiles(runner.cwd, { "package.json": JSON.stringify({ name, type: "module" }) });
      runner.declare(names);
      return runner.succeed(APPLY);
    };
    await applyAs("orders", ["a", "b"]);
    await applyAs("shop", ["a"]);
    await applyAs("billing", ["x"]);
    expect(existing()).toEqual(["a", "x"]);
  });

  test("a copied folder in one repository neither deletes nor replaces, but a moved one does", async () => {
    const { checkout, existing } = await startTeam();
    const repository = checkout([]);
    startRepository(repository.cwd);
    repository.declare(["a", "b", "c"], "orders");
    await repository.succeed(`${APPLY} orders`);
    repository.declare(["a", "b"], "billing");
    expect((await repository.run(`${APPLY} billing`)).stderr).toMatch(FOREIGN);
    expect((await repository.run(`${APPLY} billing --replace file.a`)).stderr).toContain("replaced, but it belongs to");
    expect(existing()).toEqual(["a", "b", "c"]);
    renameSync(join(repository.cwd, "orders"), join(repository.cwd, "shop"));
    repository.declare(["a"], "shop");
    await repository.succeed(`${APPLY} shop`);
    expect(existing()).toEqual(["a"]);
  });

  test.each(["repository", "package"])("a like program of another %s is held back, until it claims", async (sign) => {
    const { checkout, existing } = await startTeam();
    const [orders, billing] = [checkout(["a", "b"]), checkout(["a"])];
    for (const [name, { cwd }] of Object.entries({ orders, billing })) {
      if (sign === "repository") startRepository(cwd);
      else writeFiles(cwd, { "package.json": JSON.stringify({ name, type: "module" }) });
    }
    await orders.succeed(APPLY);
    expect(await billing.run(APPLY)).toMatchObject({ status: 1, stderr: expect.stringContaining("error: file.b: ") });
    expect((await billing.run("state claim")).status).toBe(1);
    expect(existing()).toEqual(["a", "b"]);
    await billing.succeed("state claim --yes");
    await billing.succeed(APPLY);
    expect(existing()).toEqual(["a"]);
  });

  test("a project that is taken for another names the deletions that it skips, and fails", async () => {
    const { checkout, existing } = await startTeam();
    const named = (name: string) => ({ "package.json": JSON.stringify({ name, type: "module" }) });
    await checkout(["a", "b", "leaver"], named("org")).succeed(APPLY);
    const renamed = checkout(["a", "b", "joiner"], named("@acme/org"));
    expect(await renamed.run(APPLY)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/error: file.leaver: .*state claim/),
    });
    expect(existing()).toEqual(["a", "b", "joiner", "leaver"]);
    const { status, stdout } = await renamed.run("plan --json --detailed-exitcode");
    expect([status, JSON.parse(stdout).waiting]).toMatchObject([2, [{ address: "file.leaver" }]]);
    await renamed.succeed(`${APPLY} --exclude file.leaver`);
    await renamed.succeed("state claim --yes");
    await renamed.succeed(APPLY);
    expect(existing()).toEqual(["a", "b", "joiner"]);
  });

  test("a refresh leaves the other's records alone", async () => {
    const { checkout, cloud } = await startTeam();
    const orders = checkout(["a"]);
    await orders.succeed(APPLY);
    rmSync(join(cloud, "a"));
    await checkout(["x"]).succeed("refresh");
    expect(await orders.succeed("state list")).toBe("file.a\n");
  });

  test("a folder that was copied with its local state is another project while the first is there", async () => {
    const { checkout, existing } = await startTeam();
    const local = { "stillpoint.yaml": "store: local" };
    const [orders, billing] = [checkout(["a"], local), checkout(["x"], local)];
    await orders.succeed(APPLY);
    cpSync(join(orders.cwd, ".stillpoint"), join(billing.cwd, ".stillpoint"), { recursive: true });
    expect(JSON.parse(await billing.succeed("plan --json")).changes).toMatchObject([{ action: "create" }]);
    rmSync(orders.cwd, { recursive: true });
    await billing.succeed(APPLY);
    expect(existing()).toEqual(["x"]);
  });
});

describe("one project in several places needs no ceremony", () => {
  test("a clone, and CI's shallow checkout, may replace the whole program", async () => {
    const { checkout, existing } = await startTeam();
    const first = checkout(["a"]);
    startRepository(first.cwd, "git@example.invalid:acme/shop.git");
    await first.succeed(APPLY);
    for (const [name, depth] of [
      ["b", []],
      ["c", ["--depth=1"]],
    ] as const) {
      const [other, clone] = [checkout([name]), temporaryFolder()];
      // Two clones by one user in one second have the same reflog, as a copy of `.git` has.
      git(clone, "-c", `user.name=${name}`, "clone", ...depth, `file://${first.cwd}`, ".");
      if (depth.length > 0) git(clone, "remote", "set-url", "origin", "https://x:a-token@example.invalid/Acme/shop");
      renameSync(join(clone, ".git"), join(other.cwd, ".git"));
      expect((await other.run(APPLY)).stderr).not.toContain("warning");
      expect(existing()).toEqual([name]);
    }
  });

  test("a copy with no repository is known by its program, and from then on by its folder", async () => {
    const { checkout, existing } = await startTeam();
    const first = checkout(["a", "b", "c"]);
    await first.succeed(APPLY);
    rmSync(first.cwd, { recursive: true });
    const second = checkout(["a", "b", "d"]);
    await second.succeed(APPLY);
    expect(existing()).toEqual(["a", "b", "d"]);
    const copy = checkout(["a", "b", "d"]);
    await copy.succeed("plan --out saved");
    await copy.succeed(APPLY);
    await copy.succeed("apply saved");
    copy.declare(["e"]);
    expect((await copy.run("plan")).stderr).toMatch(FOREIGN);
    rmSync(second.cwd, { recursive: true });
    await copy.succeed(APPLY);
    expect(existing()).toEqual(["e"]);
  });

  test("a state that names no project is whoever's program is like it", async () => {
    const { checkout, server, home } = await startTeam();
    const env = { ...server.env, STILLPOINT_CONFIG_DIR: home };
    const provider = { source: "stillpoint/builtin", version: "" };
    const file = (name: string) =>
      recordOf(`file.${name}`, {
        type: "file",
        provider,
        attributes: { id: name, path: name, content: "x", mode: "0644" },
      });
    await write(
      stateIn({ store: "s3://bucket/app", env, key: { kind: "local" } }),
      ...["a", "b"].map((name) => ({ op: "put", record: file(name) }) as const),
    );
    for (const names of [["x"], ["a", "x"]]) expect((await checkout(names).run("plan")).stderr).toMatch(FOREIGN);
    for (const names of [["a"], ["a", "b", "x"]])
      expect(await checkout(names).run("plan")).toMatchObject({ status: 0, stderr: "" });
  });
});

describe("a state that is not what it was", () => {
  test("is warned of, from any checkout on the machine, until an apply goes ahead", async () => {
    const { checkout, server } = await startTeam();
    const project = checkout(["a"]);
    await project.succeed(APPLY);
    server.objects.clear();
    const gone = /warning: .* held 1 resource when this machine last saw it, and now it is empty/;
    for (const line of ["plan", "state list", "destroy --yes"]) expect((await project.run(line)).stderr).toMatch(gone);
    expect(JSON.parse(await checkout(["a"]).succeed("plan --json")).warnings).toHaveLength(1);
    expect((await project.run(APPLY)).stderr).toMatch(gone);
    expect((await project.run("plan")).stderr).toBe("");
  });

  test("an edited or removed `store` is named, but not after a migration or a destroy", async () => {
    const project = (await startTeam()).checkout(["a"]);
    const planWith = async (store: string) => {
      writeFiles(project.cwd, { "stillpoint.yaml": `key: local\n${store}` });
      return (await project.run("plan")).stderr;
    };
    await project.succeed(APPLY);
    for (const store of ["", "store: s3://bucket/other"]) {
      expect(await planWith(store)).toMatch(
        /had 1 resource in the state at s3:\/\/bucket\/app\/default\/, but now uses/,
      );
    }
    await project.succeed("state migrate --from s3://bucket/app");
    expect((await project.run("plan")).stderr).toBe("");
    await project.succeed("destroy --yes");
    expect(await planWith("")).not.toContain("warning");
  });

  test("one that was put back from a backup is called older", async () => {
    const { checkout, server } = await startTeam();
    const project = checkout(["a"]);
    await project.succeed(APPLY);
    const backup = [...server.objects];
    project.declare(["a", "b"]);
    await project.succeed(APPLY);
    server.objects.clear();
    for (const [key, text] of backup) server.objects.set(key, text);
    expect((await project.run("state list")).stderr).toContain("is older than when this machine last saw it");
  });

  test("a stack that was never applied says so in every command, and fails a check for drift", async () => {
    const project = (await startTeam()).checkout(["a"]);
    const lines = ["plan", "drift", "refresh", "destroy --yes", "output", "unlock", "key rotate", "graph"];
    for (const line of [...lines, "state list", "state history", "state show file.a", "state forget file.a"]) {
      expect((await project.run(`${line} --stack prdo`)).stderr, line).toContain('"prdo" has never been applied');
    }
    const { status, stdout } = await project.run("drift --stack prdo --detailed-exitcode");
    expect([status, stdout]).toEqual([1, "This stack has no state, so there is nothing to compare.\n"]);
  });
});
