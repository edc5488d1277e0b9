import { writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type ApplyOptions, apply, openWorkspace } from "../../src/engine.ts";
import { builtin, defineProvider, derive, type Provider, type Scope, secret, stack } from "../../src/index.ts";
import { temporaryFolder } from "../support/temporary.ts";
import { Cloud } from "./cloud.ts";

/** Real files and commands, where a create may write over what a delete then removes. */
function folder() {
  const directory = temporaryFolder();
  const env = { PATH: process.env.PATH, STILLPOINT_CONFIG_DIR: temporaryFolder() };
  async function run(declare: (local: Provider, s: Scope) => unknown, options?: ApplyOptions) {
    const program = stack((s) => declare(s.provider(builtin) as unknown as Provider, s));
    return apply(await openWorkspace({ program, directory, env }), options);
  }
  return { directory, run, read: (name: string) => readFile(join(directory, name), "utf8") };
}

const DATA = { path: "data.txt", content: "kept" };

test("a create-first replacement that writes over the old object does not then delete it", async () => {
  const { run, read } = folder();
  const declare = (local: Provider) => void local.resource("file", "f", DATA, { createBeforeDestroy: true });
  await run(declare);
  expect((await run(declare, { replace: ["file.f"] })).outcome).toBe("done");
  expect(await read("data.txt")).toBe("kept");
});

test("a rename needs consent also while an s.later waits", async () => {
  const { run, read } = folder();
  const named = (name: string) => (local: Provider, s: Scope) => {
    const file = local.resource("file", name, DATA);
    const gate = local.resource("command", name, { create: { shell: "echo open" } }, { dependsOn: [file] });
    s.later(gate.stdout, () => void local.resource("file", "child", { path: "child.txt", content: file.id }));
  };
  await run(named("a"));
  await expect(run(named("b"), { allowReplace: ["command.a"] })).rejects.toThrow('movedFrom: "file.a"');
  await run(named("b"), { allowReplace: true });
  expect(await read("data.txt")).toBe("kept");
});

test("a rename needs consent also when the new name is all that is declared, and is not known yet", async () => {
  const cloud = new Cloud().declare((provider) => void provider.resource("thing", "a", { name: "id-2" }));
  await cloud.converge();
  cloud.declare((provider) => {
    const { id } = provider.resource("thing", "owner", { name: "owner" });
    provider.resource("thing", "b", { name: id });
  });
  await expect(cloud.apply()).rejects.toThrow('movedFrom: "thing.a"');
  expect(cloud.names).toEqual(["id-2"]);
});

test("a rename that was applied with a target leaves the object to its new owner", async () => {
  const { run, read } = folder();
  await run((local) => void local.resource("file", "a", DATA));
  const renamed = (local: Provider) => void local.resource("file", "b", DATA);
  await run(renamed, { targets: ["file.b"] });
  expect((await run(renamed)).plans[0]?.warnings).toMatchObject([{ address: "file.a" }]);
  expect(await read("data.txt")).toBe("kept");
});

test("two resources cannot adopt one object", async () => {
  const { run, directory } = folder();
  writeFileSync(join(directory, DATA.path), DATA.content);
  const both = (local: Provider) =>
    void ["a", "b"].map((name) => local.resource("file", name, DATA, { adopt: DATA.path }));
  await expect(run(both)).rejects.toThrow("adopts the object that file.a manages");
});

test("a secret stays masked without its newline, in a failed delete, and in a parser's error", async () => {
  const { run } = folder();
  const token = () => secret("hunter2-planted\n");
  const declare = (local: Provider) => {
    const scripts = { create: { shell: "printf %s $T" }, delete: { shell: "echo $T >&2; exit 1" } };
    return { copy: local.resource("command", "c", { ...scripts, env: { T: token() } }).stdout };
  };
  const results = [await run(declare), await run(declare, { destroy: true })];
  const parsing = await run(() => ({ parsed: derive(token(), (text) => JSON.parse(text)) })).catch(String);
  expect(results.map(({ outcome }) => outcome)).toEqual(["done", "failed"]);
  expect(parsing).toContain("could not parse");
  expect(JSON.stringify([results, parsing])).not.toContain("hunter2");
});

test("what is declared after a read that the stack did not await is still declared", async () => {
  const cloud = new Cloud().declare((p) => {
    for (const name of ["a", "b"]) void p.data("thing", name, { name }).then(() => p.resource("thing", name, { name }));
  });
  await cloud.converge();
  expect(cloud.names).toEqual(["a", "b"]);
});

/** Objects with no name, whose id the service picks. Each owner may also keep an entry of its own in one. */
function unnamed() {
  const held = new Set(["net-1"]);
  const id = { type: "string", computed: true, stable: true } as const;
  const definition = defineProvider({
    source: "test/unnamed",
    resources: {
      network: {
        fields: { id },
        create: () => ({ id: "net-2" }),
        import: (id) => ({ id }),
        read: ({ id }) => (held.has(id) ? {} : null),
        delete: ({ id }) => void held.delete(id),
      },
      entry: {
        fields: { id, name: { type: "string", required: true }, field_manager: { type: "string", required: true } },
        create: ({ name, field_manager }) => ({ id: held.add(field_manager) && name }),
        read: ({ field_manager }) => (held.has(field_manager) ? {} : null),
        delete: ({ field_manager }) => void held.delete(field_manager),
      },
    },
  });
  const { run } = folder();
  return { held, run: (declare: (p: Provider) => void) => run((_, s) => declare(s.provider(definition) as never)) };
}

test("two resources cannot adopt one object that has no name", async () => {
  const both = (p: Provider) => void ["a", "b"].map((name) => p.resource("network", name, {}, { adopt: "net-1" }));
  await expect(unnamed().run(both)).rejects.toThrow("adopts the object that network.a manages");
});

test("a resource that shares its id with another, but manages its own part, is really deleted", async () => {
  const { held, run } = unnamed();
  const owners = (names: string[]) => (p: Provider) =>
    void names.map((field_manager) => p.resource("entry", field_manager, { name: "shared", field_manager }));
  await run(owners(["red", "blue"]));
  await run(owners(["red"]));
  expect([...held]).toEqual(["net-1", "red"]);
});

test("deleting an object needs consent when a resource of another type adopts its id", async () => {
  const deleted: string[] = [];
  const definition = {
    fields: { name: { type: "string", required: true }, id: { type: "string", computed: true } },
    create: async ({ name }: { name: string }) => ({ id: name }),
    import: async (id: string) => ({ id, name: id }),
    update: async () => ({}),
    delete: async ({ name }: { name: string }) => void deleted.push(name),
  } as const;
  const cloud = defineProvider({ source: "test/twins", resources: { older: definition, newer: definition } });
  const { run } = folder();
  await run((_, s) => void s.provider(cloud).resource("older", "a", { name: "kept" }));
  const adopting = run((_, s) => void s.provider(cloud).resource("newer", "a", { name: "kept" }, { adopt: "kept" }));
  await expect(adopting).rejects.toThrow("state forget older.a");
  expect(deleted).toEqual([]);
});
