import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { projectOf } from "../state/in-process.ts";
import { startTeam } from "../state/remote/team.ts";

const PROGRAM = `import { existsSync, rmSync, writeFileSync } from "node:fs";
import { defineProvider, stack } from "stillpoint";
const folder = import.meta.dirname + "/";
const db = defineProvider({
  source: "test/db",
  config: { host: { type: "string" } },
  resources: {
    db_schema: {
      fields: { name: { type: "string", required: true, replaces: true }, id: { type: "string", computed: true } },
      create: async ({ name }) => (writeFileSync(folder + name, ""), { id: name }),
      read: async (object) => (existsSync(folder + object.name) ? object : null),
      delete: async ({ name }) => rmSync(folder + name),
    },
  },
});
export default stack((s) => {
  s.provider(db).resource("db_schema", "app", { name: "app" });
});
`;
const [HERE, THERE] = [{ DB_HOST: "one" }, { DB_HOST: "two" }];

async function twoStacks(prod = {}, stray = {}) {
  const project = projectOf("", { "infra.ts": PROGRAM });
  await project.succeed("apply --yes --stack prod", prod);
  await project.succeed("apply --yes", stray);
  return { ...project, exists: () => existsSync(join(project.cwd, "app")) };
}

test("what another stack manages on the same server is neither deleted nor replaced", async () => {
  const { fail, succeed, exists } = await twoStacks(HERE, HERE);
  for (const line of ["destroy --yes", "apply --yes --replace db_schema.app"])
    expect(await fail(line, HERE)).toMatch(/the stack "prod" manages the same object.*state forget db_schema.app/s);
  await succeed("state forget db_schema.app");
  expect(exists()).toBe(true);
  await succeed("destroy --yes --stack prod", HERE);
  expect(exists()).toBe(false);
});

test.each(["localhost", "::1"])("%s is the server 127.0.0.1", async (DB_HOST) => {
  const { fail, exists } = await twoStacks({ DB_HOST: "127.0.0.1" }, { DB_HOST });
  for (const env of [{ DB_HOST }, { DB_HOST: "127.0.0.1" }])
    expect(await fail("destroy --yes", env)).toContain('the stack "prod" manages the same object');
  expect(exists()).toBe(true);
});

test("a stack in another of the project's stores counts too", async () => {
  const { server } = await startTeam();
  const stores = "key: local\nstacks:\n  prod: { store: local }\n  pr-*: { store: s3://bucket/previews }";
  const { cwd, succeed, fail } = projectOf("", { "infra.ts": PROGRAM, "stillpoint.yaml": stores });
  const env = { ...server.env, ...HERE };
  for (const name of ["prod", "pr-1"]) await succeed(`apply --yes --stack ${name}`, env);
  expect(await fail("destroy --yes --stack pr-1", env)).toContain('the stack "prod" manages the same object');
  expect(existsSync(join(cwd, "app"))).toBe(true);
});

test.each(["hangs up", "is silent"])("another store that %s is passed over", async (manner) => {
  const server = createServer((socket) => {
    if (manner === "hangs up") socket.destroy();
    else setTimeout(() => socket.destroy(), 20_000).unref();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const stores = `stacks:\n  dev: {}\n  prod: { store: "postgres://127.0.0.1:${port}/state" }`;
  const { cwd, succeed } = projectOf("", { "infra.ts": PROGRAM, "stillpoint.yaml": stores });
  await succeed("apply --yes --stack dev", HERE);
  const start = Date.now();
  await succeed("destroy --yes --stack dev", HERE);
  expect(Date.now() - start).toBeLessThan(9000);
  expect(existsSync(join(cwd, "app"))).toBe(false);
});

test("what exists only in state is never shared", async () => {
  const { succeed, attempt } = projectOf("", { "infra.ts": PROGRAM.replace("test/db", "hashicorp/random") });
  for (const name of ["pr-1", "pr-2"]) await succeed(`apply --yes --stack ${name}`);
  expect(await attempt("plan --destroy --stack pr-1")).toMatchObject({ status: 0, stderr: "" });
});

test("a claim allows the deletion", async () => {
  const { succeed, exists } = await twoStacks(HERE, HERE);
  await succeed("state claim --yes");
  await succeed("destroy --yes", HERE);
  expect(exists()).toBe(false);
});

test("equal ids on two servers draw no word, and on unknown servers a warning", async () => {
  const apart = await twoStacks(HERE, THERE);
  expect(await apart.attempt("destroy --yes", THERE)).toMatchObject({
    status: 0,
    stderr: expect.not.stringContaining("warning"),
  });
  const unknown = await twoStacks();
  expect(await unknown.attempt("destroy --yes")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('the stack "prod" records an object with the same id'),
  });
});

/** A provider's settings as the program has them, and the environment. */
type Reach = [config: string, env?: Record<string, string>];

const OUTCOMES = {
  "held back": { status: 1, stderr: expect.stringContaining('the stack "prod" manages the same object') },
  "warned of": { status: 0, stderr: expect.stringContaining('the stack "prod" records an object with the same id') },
  deleted: { status: 0, stderr: expect.not.stringContaining("warning") },
};
const PORT = { DB_PORT: "5433" };

test.each<[string, Reach, Reach, keyof typeof OUTCOMES]>([
  ["a setting and its variable", ['{ host: "one" }'], ["{}", HERE], "held back"],
  ["a setting over its variable", ['{ host: "one" }'], ['{ host: "one", password: "x" }', THERE], "held back"],
  ["another port", ['{ port: "1" }', HERE], ["{}", { ...HERE, ...PORT }], "deleted"],
  ["a port that may be the default", ["{}", HERE], ["{}", { ...HERE, ...PORT }], "warned of"],
  ["another database to connect to", ['{ database: "a" }', HERE], ['{ database: "b" }', HERE], "warned of"],
  ["two spellings of a URL", ['{ url: "https://One:443/" }'], ['{ url: "https://one" }'], "held back"],
  [
    "two names of this machine",
    ['{ url: "https://[::1]:6443/" }'],
    ['{ url: "https://localhost:6443/" }'],
    "held back",
  ],
  ["names that only begin like those", ['{ host: "localhost.test" }'], ['{ host: "127.0.0.1.test" }'], "deleted"],
  ["a port alone", ["{}", PORT], ["{}", PORT], "warned of"],
  ["a secret host", ['{ host: secret("one") }'], ["{}", THERE], "warned of"],
  ["a URL with a password", ['{ url: "postgres://me:password@one" }'], ['{ url: "postgres://two" }'], "warned of"],
])("a server is told by settings and variables, and never by a secret: %s", async (_name, prod, stray, outcome) => {
  const fields = ["host", "port", "url", "database", "password"]
    .map((name) => `${name}: { type: "string" }`)
    .join(", ");
  const program = PROGRAM.replace('host: { type: "string" }', fields)
    .replace("defineProvider, stack", "defineProvider, secret, stack")
    .replace("s.provider(db)", `s.provider(db, { config: s.stackName === "prod" ? ${prod[0]} : ${stray[0]} })`);
  const { succeed, attempt } = projectOf("", { "infra.ts": program });
  await succeed("apply --yes --stack prod", prod[1]);
  await succeed("apply --yes", stray[1]);
  expect(await attempt("destroy --yes", stray[1])).toMatchObject(OUTCOMES[outcome]);
});
