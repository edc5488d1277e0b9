// OpenTofu applies a configuration. Its translation must pass `tsc`, plan nothing, and follow an edit as the original does.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { actionsOf, createProject, initTofu } from "../support/index.ts";
import { typeErrors } from "../support/type-errors.ts";

const TOKEN = "tok-4f9a8b7c6d5e";

test("a configuration becomes a program that means the same", async () => {
  const project = await createProject({ env: { TF_VAR_token: TOKEN } });
  cpSync(fileURLToPath(new URL("fixtures/language", import.meta.url)), project.directory, { recursive: true });
  const tofu = await initTofu(project);
  await tofu.succeed("apply", "-auto-approve", "-var-file=prod.tfvars");

  const { stderr } = await project.succeed("import", "terraform", "--var-file", "prod.tfvars");

  const program = project.read("infra.ts");
  expect(program).not.toContain(TOKEN);
  expect(program).toContain('const env = s.param("env", { default: "prod" });');
  expect(program).toContain("// The prefix of every name.");
  expect(stderr).toContain("defaults: var.replicas, var.public, var.note, var.zones, var.services, var.tags.");
  expect(stderr).toMatch(/main\.tf:\d+: terraform_data\.secret: Not translated: its provisioners/);
  expect(stderr).toMatch(/var\.replicas: Not translated: its validation/);
  expect(await typeErrors(project)).toBe("");
  expect(await project.run("plan", "--detailed-exitcode")).toMatchObject({ status: 0 });

  const edits = { replicas: "3", public: "false", zones: '["a","b","c"]', env: "dev" };
  const theirs = await tofu.plan(...Object.entries(edits).map(([name, value]) => `-var=${name}=${value}`));
  const ours = await project.plan(...Object.entries(edits).flatMap(([name, value]) => ["--param", `${name}=${value}`]));
  const inProgram = ([address, action]: [string, string]) => [
    address.replace(/module\.([^.]+)\./g, "$1/"),
    action.includes(",") ? "replace" : action,
  ];
  expect(Object.keys(theirs).length).toBeGreaterThan(8);
  expect(actionsOf(ours)).toEqual(Object.fromEntries(Object.entries(theirs).map(inProgram)));
});

test("a stack that runs from .tf files moves to TypeScript with its state, and with what has moved or been removed", async () => {
  const project = await createProject({
    files: {
      "app/main.tf": 'resource "terraform_data" "inner" {}',
      "main.tf": `
        module "app" { source = "./app" }
        resource "terraform_data" "old" {}
        resource "terraform_data" "counted" {}
        resource "terraform_data" "left" {}
        resource "terraform_data" "dropped" {}`,
    },
  });
  await project.apply();
  project.write({
    "main.tf": `
      module "app" { source = "./app" }
      resource "terraform_data" "new" {}
      moved {
        from = terraform_data.old
        to   = terraform_data.new
      }
      resource "terraform_data" "counted" { count = 1 }
      removed {
        from = terraform_data.left
        lifecycle { destroy = false }
      }`,
  });

  expect((await project.succeed("import", "terraform")).stderr).toContain(
    "terraform_data.dropped: The configuration no longer",
  );

  expect(actionsOf(await project.plan())).toEqual({ "terraform_data.dropped": "delete" });
  expect((await project.succeed("state", "list")).stdout).toContain("app/terraform_data.inner");
});

test("a value that is spelled out only to be a secret stays out of the program", async () => {
  const project = await createProject({
    files: {
      "terraform.tfvars": 'given = "hush-given"',
      "main.tf": `
        variable "given" {}
        variable "name" { default = "open-name" }
        locals { far = "hush-local" }
        resource "terraform_data" "a" {
          input = {
            direct = sensitive("hush-direct")
            nested = sensitive(jsonencode({ pin = 918273645, list = ["hush-nested"] }))
            text   = sensitive("hush-text:\${var.name}")
            kept   = try(sensitive("hush-kept"), null, "")
            far    = sensitive(local.far)
            name   = var.name
          }
        }
        resource "local_sensitive_file" "f" {
          filename = "f.txt"
          content  = var.given
        }
        output "o" {
          value     = "hush-output"
          sensitive = true
        }`,
    },
  });
  await (await initTofu(project)).apply();

  const { stderr, stdout } = await project.succeed("import", "terraform", "--secrets-out", "secrets.env");

  expect(project.read("infra.ts") + stderr + stdout).not.toMatch(/hush|918273645/);
  expect(project.read("infra.ts")).toContain('{ default: "open-name" }');
  expect(await typeErrors(project)).toBe("");
  const settings = [...project.read("secrets.env").matchAll(/(\w+)='(.*)'/g)].map(([, name, value]) => [name, value]);
  expect(settings).toHaveLength(8);
  await project.withEnv(Object.fromEntries(settings)).succeed("plan", "--detailed-exitcode");
});

test("a value that becomes a secret inside a module stays out of the program", async () => {
  const project = await createProject({
    env: { TF_VAR_direct: "hush-direct" },
    files: {
      "terraform.tfvars": 'bent = "hush-bent"\nusers = { ann = "hush-ann" }\nboth = "seen-twice"',
      "main.tf": `
        variable "direct" {}
        variable "bent" {}
        variable "users" { type = map(string) }
        variable "both" {}
        module "m" {
          source = "./m"
          direct = var.direct
          bent   = { inner = var.bent, written = "hush-written" }
          users  = var.users
          both   = var.both
        }`,
      "m/main.tf": `
        variable "direct" {}
        variable "bent" {}
        variable "users" {}
        variable "both" {}
        resource "local_sensitive_file" "direct" {
          filename = "direct.txt"
          content  = var.direct
        }
        resource "local_sensitive_file" "each" {
          for_each = merge(var.users, { written = var.bent.written, both = var.both })
          filename = "\${each.key}.txt"
          content  = each.value
        }
        resource "local_sensitive_file" "bent" {
          filename = "bent.txt"
          content  = "user:\${lookup(var.bent, "inner")}@host"
        }
        resource "terraform_data" "open" { input = var.both }`,
    },
  });
  await (await initTofu(project)).apply();

  const { stderr, stdout } = await project.succeed("import", "terraform", "--secrets-out", "secrets.env");

  expect(project.read("infra.ts") + stderr + stdout).not.toMatch(/hush|seen-twice/);
  expect(stderr).toMatch(/var\.users: It holds a secret of .*each\["ann"\]/);
  expect(stderr).toMatch(/var\.both: It can become part of a secret/);
  expect(await typeErrors(project)).toBe("");
  const settings = [...project.read("secrets.env").matchAll(/(\w+)='(.*)'/g)].map(([, name, value]) => [name, value]);
  await project.withEnv(Object.fromEntries(settings)).succeed("plan", "--detailed-exitcode");
});

test("a part of a value that can reach a secret stays out of the program, though no state has it", async () => {
  const file = (name: string, content: string, repetition = "count = 0") => `
    resource "local_sensitive_file" "${name}" {
      ${repetition}
      filename = "${name}.txt"
      content  = ${content}
    }`;
  const given = {
    proxy: '{ url = "http://127.0.0.1:1", password = "hush-provider" }',
    spaces: '{ default = { password = "" }, other = { password = "hush-other" } }',
    unused: '{ name = "n", password = "hush-unused" }',
    teams: '[{ name = "t", users = [{ name = "u", pin = 918273645 }] }]',
    deep: '{ name = "d", keys = ["hush-module"] }',
    passed: '"hush-passed"',
    hashed: '"hush-hashed"',
    sizes: '{ a = { size = "open-size", password = "" } }',
    which: '"open-which"',
  };
  const main = `
    ${Object.keys(given)
      .map((name) => `variable "${name}" {}`)
      .join("\n")}
    variable "written" { default = { name = "w", password = "in-default" } }
    provider "tls" {
      proxy {
        url      = var.proxy.url
        username = "u"
        password = var.proxy.password
      }
    }
    resource "tls_private_key" "k" { algorithm = "ED25519" }
    locals {
      passwords = { default = "hush-mine", other = "hush-theirs" }
      users     = flatten([for team in var.teams : [for user in team.users : { id = user.name, pin = user.pin }]])
    }
    ${file("spaces", "var.spaces[terraform.workspace].password")}
    ${file("unused", "var.unused.password")}
    ${file("local", "local.passwords[terraform.workspace]", "")}
    ${file("each", "each.value", 'for_each = { user = "hush-each" }')}
    ${file("users", "each.value.pin", "for_each = { for user in local.users : user.id => user if false }")}
    ${file("passed", "terraform_data.passed[0].output")}
    ${file("hashed", "sha256(var.hashed)")}
    ${file("sizes", "lookup(var.sizes, var.which).password")}
    ${file("written", "var.written.password")}
    ${file("mixed", `"password=in-text user=\${var.unused.name}"`)}
    resource "terraform_data" "passed" {
      count = 0
      input = var.passed
    }
    resource "terraform_data" "open" { input = [var.sizes.a.size, var.written.name] }
    module "m" {
      source = "./m"
      all    = merge(var.deep, { more = 1 })
    }`;
  const project = await createProject({
    files: {
      "main.tf": main,
      "m/main.tf": `variable "all" {}\n${file("inner", "var.all.keys[count.index]")}`,
      "terraform.tfvars": Object.entries(given)
        .map((entry) => entry.join(" = "))
        .join("\n"),
    },
  });
  await (await initTofu(project)).apply();

  const { stderr, stdout } = await project.succeed("import", "terraform", "--secrets-out", "secrets.env");

  expect(project.read("infra.ts") + stderr + stdout).not.toMatch(/hush|918273645/);
  expect(project.read("infra.ts")).toMatch(/open-size.*open-which/s);
  expect(stderr).toContain("var.written: Its default can become part of a secret");
  const line = main.split("\n").findIndex((text) => text.includes("in-text")) + 1;
  expect(stderr).toContain(`is copied into the program: main.tf:${line}.`);
  expect(await typeErrors(project)).toBe("");
  const settings = [...project.read("secrets.env").matchAll(/(\w+)='(.*)'/g)].map(([, name, value]) => [name, value]);
  const set = project.withEnv(Object.fromEntries(settings));
  await set.succeed("plan", "--detailed-exitcode");
  await set.succeed("export", "terraform", "--out", "back");
  expect(project.read("back/main.tf") + project.read("back/providers.tf")).not.toContain("hush");
});

test("a parameter is converted by its variable's type, whatever values the import saw", async () => {
  const main = `
    variable "apps" {
      type = map(object({
        limit = optional(number, 5) # a comment
        note  = optional(string)
        inner = optional(object({ on = optional(bool, true) }), {})
      }))
    }
    variable "zones" { type = set(string) }
    variable "pair" { type = object({ id = string, other = string }) }
    variable "hidden" {
      type      = object({ port = optional(number, 5432) })
      sensitive = true
    }
    resource "terraform_data" "app" {
      for_each = var.apps
      input    = "\${each.value.limit} \${each.value.inner.on} \${each.value.note == null ? "none" : each.value.note}"
    }
    output "apps" { value = { for key, app in terraform_data.app : key => app.input } }
    output "zones" { value = join(",", [for zone in var.zones : zone]) }
    output "pair" { value = jsonencode(var.pair) }
    output "port" { value = nonsensitive(var.hidden.port) }`;
  const first =
    'apps = { web = { note = "n" } }\nzones = ["a"]\npair = { id = "x", other = null }\nhidden = { port = 1 }';
  const project = await createProject({ files: { "main.tf": main, "terraform.tfvars": first } });
  await (await initTofu(project)).apply();
  await project.succeed("import", "terraform");
  expect(await typeErrors(project)).toBe("");

  const others = ['apps={"api":{}}', 'zones=["c","b","c"]', 'pair={"id":7,"other":null}'];
  await project.withEnv({ STILLPOINT_PARAM_HIDDEN: "{}" }).apply(...others.flatMap((each) => ["--param", each]));

  expect(JSON.parse((await project.succeed("output", "--json")).stdout)).toMatchObject({
    apps: { api: "5 true none" },
    zones: "b,c",
    pair: '{"id":"7","other":null}',
  });
  expect((await project.succeed("output", "port", "--raw", "--show-secrets")).stdout).toBe("5432");
});

test("a provider's registry is kept through an import and an export", async () => {
  const requiring = (type: string) =>
    `terraform {\n required_providers {\n ${type} = { source = "registry.terraform.io/hashicorp/${type}" }\n}\n}\n`;
  const project = await createProject({
    files: {
      "main.tf": `${requiring("random")}resource "random_pet" "a" {}\nmodule "m" { source = "./m" }`,
      "m/main.tf": `${requiring("tls")}resource "tls_private_key" "k" { algorithm = "ED25519" }`,
    },
  });
  await (await initTofu(project)).apply();
  await project.succeed("import", "terraform");
  project.edit("registry.terraform.io/hashicorp/tls", "hashicorp/tls");

  await project.succeed("export", "terraform", "--out", "back");

  const tofu = await initTofu({ directory: join(project.directory, "back"), env: project.env });
  await tofu.succeed("plan", "-detailed-exitcode");
  expect(project.read("back/.terraform.lock.hcl").match(/(?<=^provider ")[^"]+/gm)).toEqual([
    "registry.terraform.io/hashicorp/random",
    "registry.terraform.io/hashicorp/tls",
  ]);
});
