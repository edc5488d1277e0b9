// Looking at what OpenTofu manages, taking it over, and handing it back. OpenTofu makes the states and judges the exports.
import { readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { S3 } from "@aws-sdk/client-s3";
import { describe, expect, test, vi } from "vitest";
import { actionsOf, createProject, initTofu, type Project, startMoto, startPostgres } from "../support/index.ts";
import { useServer } from "../support/use-server.ts";
import { initWrapped } from "../wrap/wrapped.ts";

const estate = (names: string, secret = "first-secret-value") => `
  variable "secret" {
    default   = "${secret}"
    sensitive = true
  }
  provider "random" {
    alias    = "by"
    for_each = toset(["a", "b"])
  }
  resource "random_integer" "keyed" {
    provider = random.by[each.key]
    for_each = toset(["a", "b"])
    min      = 1
    max      = 9
  }
  resource "random_password" "admin" { length = 20 }
  resource "random_pet" "marked" { keepers = { open = "x", hidden = var.secret } }
  module "app" {
    source   = "./app"
    for_each = toset(${names})
    in       = { password = random_password.admin.result, zones = toset(["z", each.key]) }
  }
  # A public value in a sensitive argument stays public where it came from, and a provider's copy carries no mark.
  resource "random_uuid" "public" {}
  resource "terraform_data" "holder" { input = sensitive(random_uuid.public.result) }
  resource "terraform_data" "after_copy" { input = terraform_data.holder.output }
  output "public" { value = random_uuid.public.result }
  module "own" { source = "./own" }
  output "names" { value = toset(keys(module.app)) }
  output "zones" { value = tomap({ for key, app in module.app : key => app.zones }) }
  output "password" {
    value     = random_password.admin.result
    sensitive = true
  }`;

const MODULES = {
  "app/main.tf": `
    variable "in" {}
    resource "terraform_data" "kept" {
      count = 2
      input = var.in
      lifecycle { create_before_destroy = true }
    }
    output "zones" { value = tolist(var.in.zones) }`,
  "own/main.tf": `
    provider "random" { alias = "inner" }
    resource "random_id" "id" {
      provider    = random.inner
      byte_length = 2
    }`,
};

function filesIn({ directory }: Project): Record<string, string> {
  const paths = readdirSync(directory, { recursive: true, encoding: "utf8" }).filter((path) => !/providers/.test(path));
  const files = paths.filter((path) => statSync(join(directory, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(directory, path), "utf8")]));
}

test("an estate is looked at, taken over, changed and handed back", async () => {
  const project = await createProject({ files: { ...MODULES, "main.tf": estate('["a.b", "$${c}"]') } });
  const tofu = await initTofu(project);
  await tofu.apply();
  const untouched = filesIn(project);
  const password = (await tofu.succeed("output", "-raw", "password")).stdout;

  const looked = await project.succeed("plan", "--detailed-exitcode");
  expect(looked.stderr).toBe("Reading Terraform's state from terraform.tfstate. It is not changed.\n");
  await project.succeed("drift", "--detailed-exitcode");
  expect((await project.succeed("graph")).stdout).toContain("random_password.admin");
  expect(JSON.parse((await project.succeed("output", "--json")).stdout)).toMatchObject({
    names: [`\${c}`, "a.b"],
    password: expect.not.stringContaining(password),
  });
  expect(filesIn(project)).toEqual(untouched);

  project.write({ "main.tf": estate('["a.b", "$${c}", "d"]', "second-secret-value") });
  const edited = await project.succeed("plan", "--out", "saved.plan");
  expect(edited.stdout).not.toMatch(/secret-value/);
  for (const command of [["apply", "--yes"], ["apply", "saved.plan"], ["destroy", "--yes"], ["refresh"]]) {
    const refused = await project.run(...command);
    expect([refused.status, refused.stderr]).toEqual([1, expect.stringContaining("run `stillpoint state import`")]);
  }

  expect((await project.succeed("state", "import")).stdout).toContain("Took over 12 objects");
  expect((await project.succeed("state", "import")).stdout).toContain("Nothing was changed");
  expect((await project.succeed("state", "show", "random_uuid.public")).stdout).not.toContain("(secret)");
  const stored = Object.entries(filesIn(project)).filter(([path]) => path.startsWith(".stillpoint"));
  expect(stored.map(([, text]) => text).join()).toContain("random_integer");
  for (const secret of [password, "first-secret-value"])
    expect(stored.filter(([, text]) => text.includes(JSON.stringify(secret).slice(1, -1)))).toEqual([]);
  expect((await project.apply("--allow-replace", "random_pet.marked")).stderr).not.toContain("Two tools");
  expect(project.read("terraform.tfstate")).toBe(untouched["terraform.tfstate"]);

  expect((await project.succeed("state", "export", "terraform.tfstate")).stderr).not.toContain("cannot be evaluated");
  await tofu.succeed("plan", "-detailed-exitcode");
  expect((await tofu.succeed("output", "-raw", "password")).stdout).toBe(password);
  expect((await project.succeed("plan")).stderr).toBe("");

  project.write({ "main.tf": estate('["d"]', "second-secret-value") });
  await tofu.apply();
  expect((await project.succeed("plan")).stderr).toContain("Two tools are managing the same objects");
  expect((await project.run("state", "export", "terraform.tfstate")).stderr).toContain("does not know of");
  expect((await project.run("state", "import")).stderr).toContain("--force");
  expect((await project.run("import", "terraform")).stderr).toContain("has changes that this stack's own lacks");
  await project.succeed("state", "import", "--force", "--yes");
  expect((await project.succeed("plan", "--detailed-exitcode")).stderr).toBe("");
});

const named = (backend: string) => `
  terraform {
    ${backend}
  }
  resource "terraform_data" "named" { input = terraform.workspace }
  output "name" { value = terraform_data.named.output }`;

/** Keeps an apply, and so its lock, going until the test lets it end. */
const HOLD = `
  resource "terraform_data" "hold" {
    provisioner "local-exec" { command = "touch held; for i in $(seq 600); do [ -e released ] && break; sleep 0.1; done" }
  }`;

test("a configuration is told that the state which it reads has been taken over, until that is exported", async () => {
  const reader = `
    data "terraform_remote_state" "net" {
      backend = "local"
      config  = { path = "../terraform.tfstate" }
    }
    output "seen" { value = data.terraform_remote_state.net.outputs.name }`;
  const project = await createProject({ files: { "main.tf": named(""), "app/main.tf": reader } });
  await (await initTofu(project)).apply();
  const isWarned = async () => (await project.succeed("plan", "app")).stderr.includes("no longer follow the stack");
  expect(await isWarned()).toBe(false);
  await project.succeed("state", "import");
  expect(await isWarned()).toBe(true);
  await project.succeed("state", "export", "terraform.tfstate");
  expect(await isWarned()).toBe(false);
});

describe("a backend", () => {
  const postgres = useServer(startPostgres);
  const moto = useServer(startMoto);

  async function checkWorkspaces(project: Project, ...settings: string[]) {
    const main = project.read("main.tf");
    project.write({ "main.tf": "" });
    const tofu = await initTofu(project);
    project.write({ "main.tf": main });
    await tofu.succeed("init", ...settings.map((setting) => `-backend-config=${setting}`));
    await tofu.succeed("workspace", "new", "prod");
    await tofu.apply();
    expect(actionsOf(await project.plan())).toEqual({});
    expect((await project.succeed("output", "name", "--raw")).stdout).toBe("prod");
    expect(actionsOf(await project.plan("--stack", "default"))).toEqual({ "terraform_data.named": "create" });

    project.write({ "hold.tf": HOLD });
    const holding = tofu.apply();
    await vi.waitFor(() => project.read("held"), { timeout: 60_000 });
    const refusals = [await project.run("state", "import"), await project.run("import", "terraform")];
    project.write({ released: "" });
    await holding;
    for (const { status, stderr } of refusals)
      expect([status, stderr]).toEqual([1, expect.stringContaining("Terraform holds the lock")]);

    await tofu.succeed("workspace", "new", "stage");
    await tofu.apply();
    await tofu.succeed("workspace", "select", "prod");
    expect((await project.succeed("import", "terraform", "--dry-run")).stderr).toContain("are not imported: stage.");

    expect((await project.succeed("state", "import")).stderr).toContain("will keep seeing today's values");
    const misplaced = await project.run("state", "export", "terraform.tfstate", "--force");
    expect([misplaced.status, misplaced.stderr]).toEqual([1, expect.stringContaining('the workspace "default"')]);
    for (const [from, to] of [
      ["terraform.workspace", '"edited"'],
      ['"edited"', '"again"'],
    ]) {
      project.edit(`input = ${from}`, `input = ${to}`, "main.tf");
      await project.apply();
      expect((await project.succeed("state", "export", "back.json")).stderr).toContain("does not read this file");
      await tofu.succeed("state", "push", "back.json");
      await tofu.succeed("plan", "-detailed-exitcode");
    }
    expect((await project.succeed("plan")).stderr).toContain("Two tools");

    project.write({ "more.tf": 'resource "terraform_data" "theirs" {}' });
    await tofu.apply();
    await project.succeed("state", "export", "back.json");
    await expect(tofu.succeed("state", "push", "back.json")).rejects.toThrow("serial");
  }

  test("local is read with its workspaces, and an export goes where the workspace reads", async () => {
    const project = await createProject({
      files: { "main.tf": named('backend "local" { workspace_dir = "unused" }') },
    });
    await checkWorkspaces(project, "workspace_dir=spaces");
    const { stderr } = await project.run("state", "export", "spaces/dev/terraform.tfstate");
    expect(stderr).toContain('The workspace "prod" reads spaces/prod/terraform.tfstate');
    const own = await project.succeed("state", "export", "spaces/prod/terraform.tfstate", "--force");
    expect(own.stderr).not.toContain("does not read");
  });

  test("that was edited since init is not read", async () => {
    const project = await createProject({ files: { "main.tf": named('backend "local" { path = "dev.tfstate" }') } });
    await (await initTofu(project)).apply();
    for (const block of ['backend "local" { path = "prod.tfstate" }', 'backend "local" {}', ""]) {
      project.write({ "main.tf": named(block) });
      for (const command of [["plan"], ["state", "import"], ["import", "terraform"], ["apply", "--yes"]]) {
        const { status, stderr } = await project.run(...command);
        expect([status, stderr]).toEqual([1, expect.stringContaining("The backend has changed since `tofu init`")]);
      }
    }
  });

  test("that init has not recorded is no empty state, since -backend-config may name another place", async () => {
    const files = { "main.tf": named('backend "local" {}') };
    const first = await createProject({ files });
    const tofu = await initTofu(first);
    const path = `-backend-config=path=${join(first.directory, "team.tfstate")}`;
    await tofu.succeed("init", "-reconfigure", path);
    await tofu.apply();

    const clone = await createProject({ files });
    expect((await clone.succeed("plan")).stderr).toContain("its backend is not initialized here");
    for (const command of [
      ["apply", "--yes"],
      ["state", "import"],
      ["import", "terraform"],
    ]) {
      const { status, stderr } = await clone.run(...command);
      expect([status, stderr]).toEqual([1, expect.stringContaining("Run `tofu init` with the -backend-config")]);
    }
    await (await initTofu(clone)).succeed("init", "-reconfigure", path);
    expect(actionsOf(await clone.plan())).toEqual({});
  });

  test("pg is read with its workspaces", async () => {
    const { host, port, username, password } = postgres().config;
    const words = `host=${host} port=${port} user=${username} password='${password}' dbname=postgres sslmode=disable`;
    const files = { "main.tf": named('backend "pg" { schema_name = "Team state" }') };
    await checkWorkspaces(await createProject({ files }), `conn_str=${words}`);
  });

  test("s3 is read with its workspaces, and an outage is no empty state", async () => {
    await new S3(moto().clientConfig).createBucket({ Bucket: "states" });
    const backend = `backend "s3" {
      key                         = "overridden"
      endpoints                   = { s3 = "${moto().clientConfig.endpoint}" }
      use_path_style              = true
      use_lockfile                = true
      max_retries                 = 2
      skip_credentials_validation = true
    }`;
    const project = await createProject({ files: { "main.tf": named(backend) }, servers: [moto()] });
    await checkWorkspaces(project, "bucket=states", "key=site/main.tfstate");
    await moto().reset();
    expect((await project.succeed("plan")).stderr).toContain("Cannot tell whether Terraform has been run");
    const failed = await project.run("apply", "--yes", "--stack", "default");
    expect([failed.status, failed.stderr]).toEqual([1, expect.stringContaining("s3://states/site/main.tfstate")]);
  });

  test("of another kind is read through a pulled file", async () => {
    const project = await createProject({ files: { "main.tf": named("") } });
    await (await initTofu(project)).apply();
    renameSync(join(project.directory, "terraform.tfstate"), join(project.directory, "pulled.json"));
    project.write({ "main.tf": named('backend "gcs" { bucket = "b" }') });
    expect((await project.succeed("plan")).stderr).toContain("tofu state pull");
    for (const command of [
      ["apply", "--yes"],
      ["state", "import"],
    ])
      expect((await project.run(...command)).stderr).toContain('"gcs" backend');
    expect(actionsOf(await project.plan("--terraform-state", "pulled.json"))).toEqual({});
    await project.succeed("state", "import", "pulled.json");
    expect((await project.apply()).stdout).toContain("No changes");
  });
});

describe("on PostgreSQL", () => {
  const postgres = useServer(startPostgres);

  test("drift is told from an edit, and from what follows one, though Terraform's state keeps no arguments", async () => {
    const main = (limit: number, login: string) => `
      resource "postgresql_role" "drifted" {
        name             = "drifted"
        connection_limit = 5
      }
      resource "postgresql_role" "edited" {
        name             = "edited"
        connection_limit = ${limit}
        ${login}
      }
      resource "postgresql_role" "following" {
        name             = "following"
        connection_limit = postgresql_role.edited.connection_limit
      }`;
    const project = await createProject({ files: { "main.tf": main(1, "login = true") }, servers: [postgres()] });
    await (await initTofu(project)).apply();
    project.write({ "main.tf": main(2, "") });
    await postgres().query("ALTER ROLE drifted CONNECTION LIMIT 9 CREATEDB");

    const { changes } = JSON.parse((await project.succeed("plan", "--json")).stdout) as {
      changes: { address: string; values: { path: string; origin: string }[] }[];
    };
    expect(
      changes.flatMap(({ address, values }) => values.map(({ path, origin }) => `${address}.${path} ${origin}`)).sort(),
    ).toEqual([
      "postgresql_role.drifted.connection_limit drift",
      "postgresql_role.drifted.create_database drift",
      "postgresql_role.edited.connection_limit edit",
      "postgresql_role.edited.login edit",
      "postgresql_role.following.connection_limit consequence",
    ]);
    expect((await project.run("drift", "--detailed-exitcode")).status).toBe(2);
  });

  test("facts apply at once, and so do the receipts and acceptances that wrap left, but no edit is hidden", async () => {
    const main = `
      resource "postgresql_database" "by_receipt" {
        name     = "by_receipt"
        encoding = "utf8"
      }
      resource "postgresql_function" "accepted" {
        name     = "typmod"
        language = "sql"
        body     = "select 1"
        returns  = "integer"
        arg {
          name = "a"
          type = "character varying(4711)"
        }
      }
      resource "random_pet" "bare" {}`;
    const { project, tofu, apply, commandLine, plan } = await initWrapped({ "main.tf": main }, [postgres()]);
    const [, code = ""] = /--accept (\w+)/.exec((await apply()).stderr) ?? [];
    await project.succeed("wrap", "--accept", code, "--reason", "No lengths", ...commandLine("plan").slice(1));
    project.write({
      "more.tf": 'resource "postgresql_database" "by_fact" {\nname = "by_fact"\nlc_collate = "DEFAULT"\n}',
    });
    await tofu.succeed("apply", "-auto-approve", "-target=postgresql_database.by_fact");
    const settled = async () => {
      const { changes, differences } = await project.plan();
      expect(changes).toEqual([]);
      return differences.map(({ address, verdict }) => `${address} ${verdict}`).sort();
    };
    const verdicts = [
      "postgresql_database.by_fact defaulted",
      "postgresql_database.by_receipt equivalent",
      "postgresql_function.accepted accepted",
    ];
    expect(Object.keys(await tofu.plan())).toHaveLength(3);
    expect(await settled()).toEqual(verdicts);

    project.write({ "main.tf": main.replace("4711", "4712").replace('"bare" {}', '"bare" { prefix = "new" }') });
    expect(actionsOf(await project.plan())).toEqual({
      "postgresql_function.accepted": "replace",
      "random_pet.bare": "replace",
    });
    project.write({ "main.tf": main });

    await project.succeed("state", "import");
    await project.apply();
    expect(await settled()).toEqual(verdicts);
    await project.succeed("state", "export", "terraform.tfstate");
    expect(Object.keys((await plan()).actions)).toEqual(["postgresql_database.by_fact"]);
  });
});
