// Two tools, or two copies of a state, know the same objects. Nothing may be deleted, revived or relied on in silence.
import { copyFileSync, existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { actionsOf, createProject, initTofu, startPostgres } from "../support/index.ts";
import { useServer } from "../support/use-server.ts";
import { provider, resource, stackExport } from "./pulumi/support.ts";

const postgres = useServer(startPostgres);

const TWO_TOOLS = "Two tools are managing the same objects";
const data = (input: string) => `
  resource "terraform_data" "a" { input = "${input}" }
  output "a" { value = terraform_data.a.output }`;

test("the selected workspace is still the stack after an import, and one that was not imported is refused", async () => {
  const main = `resource "local_file" "f" {\n filename = "\${terraform.workspace}.txt"\n content = "x"\n}`;
  const project = await createProject({ files: { "main.tf": main } });
  const tofu = await initTofu(project);
  await tofu.apply();
  await project.succeed("import", "terraform");
  await tofu.succeed("workspace", "new", "prod");
  await tofu.apply();
  const left = () => ["default", "prod"].filter((name) => existsSync(join(project.directory, `${name}.txt`)));

  const refused = await project.run("destroy", "--yes");
  expect([refused.status, refused.stderr]).toEqual([1, expect.stringContaining("--stack prod, or --stack default")]);
  await project.succeed("import", "terraform");
  await project.succeed("plan", "--detailed-exitcode");
  await project.destroy();
  expect(left()).toEqual(["default"]);
  await project.destroy("--stack", "default");
  expect(left()).toEqual([]);
});

test("a TypeScript program watches the state that it came from, and an older copy of that is refused", async () => {
  const project = await createProject({ files: { "main.tf": data("one") } });
  const tofu = await initTofu(project);
  const at = (name: string) => join(project.directory, name);
  await tofu.apply();
  copyFileSync(at("terraform.tfstate"), at("old.tfstate"));
  project.write({ "main.tf": data("two") });
  await tofu.apply();

  const stale = await project.run("import", "terraform", "old.tfstate");
  expect([stale.status, stale.stderr]).toEqual([1, expect.stringContaining("is older than the state in")]);
  await project.succeed("state", "import");
  await project.succeed("import", "terraform");
  expect((await project.succeed("plan", "--detailed-exitcode")).stderr).toBe("");

  project.write({ "main.tf": data("three") });
  await tofu.apply();
  for (const command of [["plan"], ["output"], ["apply", "--yes"]])
    expect((await project.succeed(...command)).stderr).toContain(TWO_TOOLS);
  renameSync(at("terraform.tfstate"), at("retired"));
  expect((await project.succeed("plan")).stderr).toBe("");
  expect((await project.run("import", "terraform", "old.tfstate")).stderr).toContain("older than one that this stack");
});

test("a stack that was handed back says so once Terraform has written, wherever that is", async () => {
  const project = await createProject({ files: { "main.tf": data("one") } });
  const tofu = await initTofu(project);
  await project.apply();
  await project.succeed("state", "export", "back.tfstate");
  expect((await project.succeed("plan")).stderr).toBe("");

  await tofu.succeed("destroy", "-auto-approve", "-state=back.tfstate");
  expect((await project.succeed("plan")).stderr).toMatch(/back\.tfstate has changed since the stack was handed back/);
  renameSync(join(project.directory, "back.tfstate"), join(project.directory, "terraform.tfstate"));
  expect((await project.succeed("output", "a", "--raw")).stderr).toContain(TWO_TOOLS);

  await project.succeed("state", "export", "terraform.tfstate", "--force");
  project.write({ "backend.tf": 'terraform {\n backend "gcs" {}\n}' });
  expect((await project.succeed("plan")).stderr).toContain("Its own state may be out of date");
  await project.succeed("state", "import", "terraform.tfstate", "--force", "--yes");
  expect((await project.succeed("plan")).stderr).toBe("");
});

const stateOf = (...resources: object[]) => JSON.stringify({ version: 4, serial: 1, lineage: "l", resources });
const stored = (type: string, name: string, ...instances: object[]) => ({
  mode: "managed",
  type,
  name,
  provider: `provider["registry.terraform.io/hashicorp/${type.split("_")[0]}"]`,
  instances,
});
const pet = { length: 2, separator: "-" };
const random = provider("random");
const PETS = {
  "old/main.tf": 'resource "random_pet" "a" {}\nresource "random_pet" "b" {}',
  "old/state.json": stateOf(...["a", "b"].map((id) => stored("random_pet", id, { attributes: { id, ...pet } }))),
  "pulumi.json": stackExport([
    random,
    ...["a", "b"].map((id) => resource(random, "random:index/randomPet:RandomPet", id, { id, outputs: pet })),
  ]),
};

test.each([
  [["terraform", "old/state.json"]],
  [["terraform", "old/state.json", "--no-translate"]],
  [["pulumi", "pulumi.json"]],
])("a repeated import does not revive what has been deleted: %j", async (args) => {
  const project = await createProject({ files: PETS });
  await project.succeed("import", ...args);
  await project.apply();
  project.write({ "infra.ts": project.read("infra.ts").replace(/^.*"random_pet", "b".*$/m, "") });
  await project.apply();

  expect((await project.succeed("import", ...args)).stderr).toMatch(/random_pet\.b: It was imported before/);
  expect((await project.succeed("state", "list")).stdout).toBe("random_pet.a\n");
  expect(existsSync(join(project.directory, "imported.ts"))).toBe(false);
});

test.each([[["state", "import"]], [["import", "terraform"]], [["import", "terraform", "--no-translate"]]])(
  "a deposed object is not deleted when another provider has its id in use: %j",
  async (command) => {
    const name = command.join("_").replaceAll("-", "");
    await postgres().query(`CREATE ROLE ${name}`);
    const attributes = { id: name, name };
    const address = 'provider["registry.terraform.io/hashicorp/postgresql"]';
    const instances = [
      { attributes, provider: address },
      { attributes, provider: `${address}.old`, deposed: "0a1b2c3d" },
    ];
    // By this spelling of the host, nothing says that the second provider reaches the same server.
    const main = `
      provider "postgresql" {
        alias = "old"
        host  = "[::ffff:127.0.0.1]"
      }
      resource "postgresql_role" "r" { name = "${name}" }`;
    const state = stateOf({ ...stored("postgresql_role", "r", ...instances), provider: undefined });
    const files = { "main.tf": main, "terraform.tfstate": state };
    const project = await createProject({ files, servers: [postgres()] });
    await project.succeed(...command);

    expect((await project.apply()).stderr).toContain("may manage the same object");
    expect(await postgres().query(`SELECT 1 FROM pg_roles WHERE rolname = '${name}'`)).toHaveLength(1);
    expect(actionsOf(await project.plan())).toEqual({});
  },
);

test("an export names the deposed object whose delete is pending, and not the one in use", async () => {
  const instances = [{ attributes: { id: "a", ...pet } }, { attributes: { id: "old", ...pet }, deposed: "0a1b2c3d" }];
  const state = stateOf(stored("random_pet", "a", ...instances));
  const project = await createProject({
    files: { "main.tf": 'resource "random_pet" "a" {}', "terraform.tfstate": state },
  });
  await project.succeed("import", "terraform");

  const { stderr } = await project.succeed("export", "terraform", "--out", "tf");
  expect(stderr).toContain("random_pet.a (deposed 0a1b2c3d): Its delete is pending");
});

test("what waits for a data source is no edit, before or after an import", async () => {
  const main = `
    resource "terraform_data" "a" { input = "one" }
    data "local_file" "f" {
      filename   = "f.txt"
      depends_on = [terraform_data.a]
    }
    resource "terraform_data" "b" { input = data.local_file.f.content }`;
  const project = await createProject({ files: { "main.tf": main, "f.txt": "text" } });
  await (await initTofu(project)).apply();
  project.edit('"one"', '"two"', "main.tf");

  const follows = /input +"text" → \(known after apply\) +follows terraform_data\.a/;
  expect((await project.succeed("plan")).stdout).toMatch(follows);
  await project.succeed("import", "terraform");
  expect((await project.succeed("plan")).stdout).toMatch(follows);
});

test("an export to a file of the same name in another folder says which one Terraform reads", async () => {
  const project = await createProject({ files: { "sub/main.tf": data("one") } });
  await project.apply("sub");

  const { stderr } = await project.succeed("state", "export", "terraform.tfstate", "--program", "sub");
  expect(stderr).toMatch(/does not read this file\. It reads \S+sub.terraform\.tfstate\./);
});
