// A translation has one workspace's values as its defaults. Nothing else may fall back on them in silence.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { actionsOf, createProject, initTofu, type Project } from "../support/index.ts";

// The TLS provider has a setting that names a server, and needs none to be there.
const MAIN = `
  variable "port" { type = number }
  variable "size" { default = 1 }
  provider "tls" {
    proxy { url = "http://127.0.0.1:\${var.port}" }
  }
  resource "tls_private_key" "k" { algorithm = "ED25519" }
  resource "terraform_data" "a" { input = var.size }`;
const flagsOf = (name: string) => ["--stack", name, "--var-file", `${name}.tfvars`];

async function twoWorkspaces(folder = "."): Promise<Project> {
  const files = { "main.tf": MAIN, "prod.tfvars": "port = 1\nsize = 9", "stage.tfvars": "port = 2" };
  const project = await createProject({
    files: Object.fromEntries(Object.entries(files).map(([name, text]) => [join(folder, name), text])),
  });
  const tofu = await initTofu({ directory: join(project.directory, folder), env: project.env });
  for (const name of ["stage", "prod"]) {
    await tofu.succeed("workspace", "new", name);
    await tofu.succeed("apply", "-auto-approve", `-var-file=${name}.tfvars`);
  }
  return project;
}

async function expectRefusal(project: Project, words: string, ...command: string[]) {
  const { status, stderr } = await project.run(...command);
  expect([status, stderr]).toEqual([1, expect.stringContaining(words)]);
}

test.each([false, true])("a stack that was taken over needs its own parameters (applied: %s)", async (isApplied) => {
  const project = await twoWorkspaces();
  for (const name of ["stage", "prod"]) {
    await project.succeed("state", "import", ...flagsOf(name));
    if (isApplied) await project.apply(...flagsOf(name));
  }
  await project.succeed("import", "terraform", ...flagsOf("prod"));
  expect((await project.succeed("plan", "--stack", "prod", "--detailed-exitcode")).stderr).toBe("");

  for (const command of [["plan"], ["refresh"], ["apply", "--yes"], ["destroy", "--yes", "--param", "port=2"]])
    await expectRefusal(project, "has not been imported into this program", ...command, "--stack", "stage");
  const second = ["import", "terraform", ...flagsOf("stage")];
  await expectRefusal(project, "These settings differ: proxy.", ...second);
  project.write({ "stillpoint.yaml": "stacks: { prod: {}, stage: { params: { port: 2 } } }" });
  await expectRefusal(project, "do not have those values: size.", ...second);
  expect((await project.succeed(...second, "--param", "size=1")).stderr).not.toContain("other workspaces");
  await expectRefusal(project, "may be another stack's: size.", "apply", "--yes", "--stack", "stage");
  project.edit("port: 2", "port: 2, size: 1", "stillpoint.yaml");
  await project.succeed("plan", "--stack", "stage", "--detailed-exitcode");
});

test.each([".", "old"])("a workspace of %s that was not imported is not created again", async (folder) => {
  const project = await twoWorkspaces(folder);
  const flags = ["--config", folder, "--stack", "prod", "--var-file", join(folder, "prod.tfvars")];
  expect((await project.succeed("import", "terraform", ...flags)).stderr).toContain("are not imported: stage.");

  for (const command of [["plan"], ["apply", "--yes"]])
    await expectRefusal(project, "Terraform manages this stack", ...command, "--stack", "stage");
  await project.apply("--stack", "new");
});

test("a clone with no state of its own does not create a workspace again, and another program is left alone", async () => {
  const project = await twoWorkspaces();
  await project.succeed("import", "terraform", ...flagsOf("prod"));
  const clone = await createProject({ files: { "main.tf": MAIN, "infra.ts": project.read("infra.ts") } });
  cpSync(join(project.directory, "terraform.tfstate.d"), join(clone.directory, "terraform.tfstate.d"), {
    recursive: true,
  });

  await expectRefusal(clone, "Terraform manages this stack", "apply", "--yes", "--stack", "stage");
  clone.write({ "main.tf": 'resource "terraform_data" "unrelated" {}' });
  await clone.apply("--stack", "stage");
});

test("what Terraform reads by itself is still read after a translation, or else refused once it changes", async () => {
  const main = `
    variable "image" {}
    variable "size" { default = 1 }
    variable "zones" { type = list(string) }
    variable "tier" {}
    resource "terraform_data" "a" { input = [var.image, var.size, var.zones, var.tier] }`;
  const project = await createProject({
    files: { "main.tf": main, "terraform.tfvars": 'zones = ["a"]\ntier = "overridden"' },
    env: { TF_VAR_image: "v1" },
  });
  await (await initTofu(project)).succeed("apply", "-auto-approve", "-var=tier=gold");
  await project.succeed("import", "terraform", "--var", "tier=gold");
  await project.withEnv({ TF_VAR_size: "1" }).succeed("plan", "--detailed-exitcode");
  const updated = { "terraform_data.a": "update" };
  expect(actionsOf(await project.withEnv({ TF_VAR_image: "v2" }).plan())).toEqual(updated);

  project.write({ "ci.auto.tfvars": 'zones = ["a", "b"]' });
  await expectRefusal(project, 'ci.auto.tfvars gives "zones" a new value', "apply", "--yes");
  expect(actionsOf(await project.plan("--param", 'zones=["a","b"]'))).toEqual(updated);
  for (const file of ["ci.auto.tfvars", "main.tf"]) rmSync(join(project.directory, file));
  await expectRefusal(project.withEnv({ TF_VAR_size: "2" }), 'TF_VAR_size gives "size" a new value', "apply", "--yes");

  project.edit('["a"]', '["c"]');
  expect(actionsOf(await project.plan())).toEqual(updated);
});
