import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { DescribeKeyPairsCommand, EC2Client } from "@aws-sdk/client-ec2";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createProject, initTofu, type Project, programOf, startMoto, startPostgres } from "../support/index.ts";
import { useServer } from "../support/use-server.ts";

const PUBLIC_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl ops";

function tofuIn(project: Project, env = {}) {
  return initTofu({ directory: join(project.directory, "tf"), env: { ...project.env, ...env } });
}

async function expectEmptyPlan(project: Project, env = {}) {
  const tofu = await tofuIn(project, env);
  const { status, output } = await tofu.run("plan", "-no-color", "-detailed-exitcode");
  expect(status, output).toBe(0);
  return tofu;
}

describe("on AWS", () => {
  const moto = useServer(startMoto);

  test("tofu plans nothing on the export of an applied stack, and the key pair keeps its name", async () => {
    const program = programOf(`
      const aws = s.provider("hashicorp/aws", { config: ${JSON.stringify({ ...moto().config, secret_key: "key-in-program" })} });
      const token = s.param("token", { secret: true });
      const key = aws.resource("aws_key_pair", "ops", { key_name: "My Ops.key", public_key: "${PUBLIC_KEY}" }, { protect: true });
      const net = s.scope("net").use(aws);
      const vpc = net.resource("aws_vpc", "main", { cidr_block: "10.0.0.0/16", tags: { "a.b/c": token } }, { ignoreDrift: ["tags.owner"] });
      const zones = aws.data("aws_availability_zones", "all");
      const subnet = net.resource("aws_subnet", 'private["10.0.1.0/24"]', { vpc_id: vpc.id, cidr_block: "10.0.1.0/24", availability_zone: zones.names[0] });
      const group = net.resource("aws_security_group", "web", {
        name: "web", vpc_id: vpc.id,
        ingress: { protocol: "tcp", from_port: 443, to_port: "443", cidr_blocks: [vpc.cidr_block], description: token },
      }, { createBeforeDestroy: true });
      const template = aws.resource("aws_launch_template", "node", {
        name: "node", key_name: key.key_name, vpc_security_group_ids: [group.id], placement: { group_name: token },
      }, { dependsOn: [subnet] });
      const topic = aws.resource("aws_sns_topic", "events", { name: "events" });
      aws.resource("aws_iam_policy", "publish", { name: "publish", policy: JSON.stringify({
        Version: "2012-10-17",
        Statement: [{ Effect: "Allow", Action: "sns:Publish", Resource: [topic.arn, \`\${topic.arn}/\\\${aws:username}\`] }],
      }) });
      aws.resource("aws_ssm_parameter", "hidden", { name: "hidden", type: "SecureString", value_wo: token, value_wo_version: 1 });
      return { groups: template.vpc_security_group_ids, both: { vpc: vpc.id, tags: vpc.tags } };
    `);
    const project = await createProject({ program, servers: [moto()], env: { STILLPOINT_PARAM_TOKEN: "t0ken-value" } });
    await project.apply();

    const { stderr } = await project.succeed("export", "terraform", "--out", "tf");

    expect(stderr).toContain("Secrets are in the clear");
    const configuration = project.read("tf/main.tf") + project.read("tf/providers.tf");
    expect(configuration).not.toMatch(/t0ken-value|key-in-program|vpc-[0-9a-f]{8}|arn:aws/);
    expect(configuration).toMatch(/key_name += "My Ops\.key"/);
    expect(configuration).toMatch(/key_name += aws_key_pair\.ops\.key_name/);
    await expectEmptyPlan(project);
    const { KeyPairs = [] } = await new EC2Client(moto().clientConfig).send(new DescribeKeyPairsCommand());
    expect(KeyPairs.map(({ KeyName }) => KeyName)).toEqual(["My Ops.key"]);
  });

  test("a cluster spec that was never applied exports as configuration that tofu accepts", async () => {
    const project = await createProject({ example: "clusters/self-managed", servers: [moto()] });
    await project.succeed("export", "terraform", "cluster.yaml", "--out", "tf");
    expect(project.read("tf/main.tf")).toMatch(/key_name += "operations"/);
    await (await tofuIn(project)).succeed("validate", "-no-color");
  });
});

describe("with small providers", () => {
  const postgres = useServer(startPostgres);

  test("any text comes out the same in tofu, alone, beside a reference, and inside JSON", async () => {
    const pieces = [
      "${",
      "%{",
      "$",
      "%",
      "$${",
      "{",
      "}",
      '"',
      "\\",
      "\n",
      "\r",
      "\t",
      "\u0007",
      "<&>",
      "é😀",
      "for",
      "null",
      "~",
    ];
    const nasty = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 4 }).map((parts) => parts.join(""));
    const texts = [...pieces, ...fc.sample(nasty, { seed: 6, numRuns: 80 })];
    const program = programOf(`
      const texts = ${JSON.stringify(texts)};
      const random = s.provider("hashicorp/random");
      const pet = random.resource("random_pet", "a", { prefix: texts.join(""), keepers: Object.fromEntries(texts.map((text) => [text, text])) });
      const password = random.resource("random_password", "a", { length: 30, override_special: '<&"\\\\' });
      random.resource("random_pet", "1st", { keepers: {
        ...Object.fromEntries(texts.map((text, at) => [at, \`\${text}\${pet.length}\${text}\`])),
        json: JSON.stringify({ id: pet.id, in: \`x\${pet.prefix}\`, n: pet.length, text: \`\${pet.length}\`, secret: password.result }),
        twice: JSON.stringify({ inner: JSON.stringify({ whole: pet.prefix, part: \`\${pet.id}!\`, id: password.id }) }),
      } });
      return { lone: \`\${pet.length}\` };
    `);
    const project = await createProject({ program });
    await project.apply();
    await project.succeed("export", "terraform", "--out", "tf");
    const tofu = await expectEmptyPlan(project);
    await tofu.succeed("fmt", "-check", "-diff");
  });

  test("a block given by reference, an ephemeral value, a pending move and a dropped resource carry over", async () => {
    const program = programOf(`
      const fresh = s.provider("hashicorp/random").ephemeral("random_password", "fresh", { length: 12 });
      const tls = s.provider("hashicorp/tls", { config: { proxy: { url: process.env.HTTP_PROXY, username: fresh.result } } });
      const key = tls.resource("tls_private_key", "a", { algorithm: "ED25519" });
      const request = tls.resource("tls_cert_request", "a", { private_key_pem: key.private_key_pem, subject: { common_name: "a.test" } });
      tls.resource("tls_cert_request", "copy", { private_key_pem: key.private_key_pem, subject: request.subject });
      tls.resource("tls_private_key", "dropped", { algorithm: "ED25519" });
    `);
    const project = await createProject({ program });
    await project.apply();
    project.edit('tls.resource("tls_private_key", "dropped", { algorithm: "ED25519" });', "");
    project.edit('"a", { algorithm: "ED25519" }', '"b", { algorithm: "ED25519" }, { movedFrom: "tls_private_key.a" }');

    const { stderr } = await project.succeed("export", "terraform", "--out", "tf");

    expect(stderr).toContain("tls_private_key.dropped: Its delete is pending");
    expect(await (await tofuIn(project)).plan()).toEqual({
      "ephemeral.random_password.fresh": "open",
      "tls_private_key.dropped": "delete",
    });
  });

  test("a stack with no state exports as configuration that tofu applies, with credentials left in the environment", async () => {
    const { password, ...settings } = postgres().config;
    const program = programOf(`
      const pg = s.provider("hashicorp/postgresql", { alias: "main db", config: { ...${JSON.stringify(settings)}, password: s.param("admin", { secret: true }) } });
      const password = s.provider("hashicorp/random").resource("random_password", "app", { length: 12 });
      const role = pg.resource("postgresql_role", "app", { name: "App-Owner", password: password.result });
      pg.resource("postgresql_schema", "app", { name: "app", owner: role.name });
      pg.resource("postgresql_role", "old", { name: "veteran" }, { adopt: "veteran" });
      return { password: password.result };
    `);
    await postgres().query("CREATE ROLE veteran");
    const project = await createProject({ program, env: { STILLPOINT_PARAM_ADMIN: password } });

    const { stdout } = await project.succeed("export", "terraform", "--out", "tf");

    expect(stdout).toContain("TF_VAR_admin");
    expect(readdirSync(join(project.directory, "tf")).sort()).toEqual([".gitignore", "main.tf", "providers.tf"]);
    expect((await (await tofuIn(project, { TF_VAR_admin: password })).apply()).stdout).toContain("1 imported, 3 added");
    const owners = await postgres().query(
      "SELECT pg_get_userbyid(nspowner) AS owner FROM pg_namespace WHERE nspname = 'app'",
    );
    expect(owners).toEqual([{ owner: "App-Owner" }]);
  });

  test("the differences that it lists are the ones that come back in tofu", async () => {
    const program = programOf(`
      const pg = s.provider("hashicorp/postgresql");
      pg.resource("postgresql_role", "temp", { name: "temp", valid_until: "2099-01-01" });
      pg.resource("postgresql_role", "plain", { name: "plain" });
    `);
    const project = await createProject({ program, servers: [postgres()] });
    await project.apply();
    const { differences } = JSON.parse((await project.succeed("export", "terraform", "--out", "tf", "--json")).stdout);
    expect(differences).toEqual([{ address: "postgresql_role.temp", path: "valid_until", verdict: "equivalent" }]);
    expect(await (await tofuIn(project)).plan()).toEqual({ "postgresql_role.temp": "update" });
  });

  test("a write-only value that was not sent is no difference that comes back", async () => {
    const program = programOf(`
      s.provider("hashicorp/postgresql").resource("postgresql_role", "r", { name: "unsent", password_wo: "first-value", password_wo_version: "1" });
    `);
    const project = await createProject({ program, servers: [postgres()] });
    await project.apply();
    project.edit("first-value", "second-value");

    const { stdout, stderr } = await project.succeed("export", "terraform", "--out", "tf");

    expect(stdout).not.toContain("will come back");
    expect(stderr).toContain("password_wo was edited and has not been sent");
    await expectEmptyPlan(project);
  });

  test("derive, s.later and TypeScript providers are named: refused before apply, and written out after it", async () => {
    const program = `import { builtin, derive, stack } from "stillpoint";
      export default stack((s) => {
        const random = s.provider("hashicorp/random");
        const pet = random.resource("random_pet", "a");
        const file = s.provider(builtin).resource("file", "note", { path: "note.txt", content: pet.id });
        random.resource("random_pet", "b", { prefix: derive(pet.id, (id: string) => id.toUpperCase()), keepers: { at: file.path } });
        s.later(pet.id, (id: string) => random.resource("random_pet", id));
      });`;
    const project = await createProject({ program });

    const refused = await project.run("export", "terraform", "--out", "tf");
    expect(refused.status).toBe(1);
    expect(refused.stderr).toMatch(/infra\.ts:6: random_pet\.b: It uses derive.*\n.*Apply the stack first/);
    expect(refused.stderr).toMatch(/infra\.ts:7: Terraform cannot run s\.later/);
    expect(existsSync(join(project.directory, "tf"))).toBe(false);

    await project.apply();
    const { stderr } = await project.succeed("export", "terraform", "--out", "tf");
    expect(stderr).toMatch(/file\.note: It is left out.*\n.*local_file/);
    expect(stderr).toMatch(/random_pet\.b: It uses derive.*will not follow changes/);
    expect(project.read("tf/main.tf")).toContain("depends_on = [random_pet.a]");
    await expectEmptyPlan(project);
  });

  test("an earlier export is replaced only on request, and its state is kept", async () => {
    const program = programOf('s.provider("hashicorp/random").resource("random_pet", "a");');
    const project = await createProject({ program, files: { "tf/terraform.tfstate": "theirs" } });
    await project.apply();

    expect((await project.run("export", "terraform", "--out", "tf")).stderr).toContain(
      "holds another terraform.tfstate",
    );
    expect(readdirSync(join(project.directory, "tf"))).toEqual(["terraform.tfstate"]);

    await project.succeed("export", "terraform", "--out", "tf", "--force");
    const backup = readdirSync(join(project.directory, "tf")).find((name) => name.endsWith(".backup"));
    expect(project.read(`tf/${backup}`)).toBe("theirs");
    expect(statSync(join(project.directory, "tf/terraform.tfstate")).mode & 0o777).toBe(0o600);
  });
});

test("module calls stay calls, and relative paths point at the same files", async () => {
  const program = `import { terraformFunctions } from "stillpoint/terraform";\n${programOf(`
    const tf = terraformFunctions(s);
    const local = s.provider("hashicorp/local");
    const other = s.provider("hashicorp/random", { alias: "other" });
    const pet = other.resource("random_pet", "pet");
    const notes = ["a", "b"].map((key) =>
      s.scope("team").module(\`note["\${key}"]\`, {
        source: "./modules/note",
        inputs: { file: \`out/\${key}.txt\`, text: secret("hush-hush-hush"), name: pet.id },
        providers: { random: other },
      }),
    );
    const plain = local.resource("local_file", "plain", { filename: "out/plain.txt", content: tf.upper(notes[0].id) }, { dependsOn: [notes[1]] });
    local.resource("local_file", "named", { filename: \`out/\${pet.id}.txt\`, source: plain.filename }, { replaceTriggeredBy: [pet.id] });
    return { file: plain.filename, zones: notes[1].zones, text: notes[0].text, count: tf.evaluate("length(zones) + 1", { zones: notes[0].zones }) };
  `)}`;
  const files = {
    "modules/note/main.tf": `
      variable "file" {}
      variable "text" {}
      variable "name" {}
      provider "tls" { alias = "own" }
      resource "tls_private_key" "key" {
        provider  = tls.own
        algorithm = "ED25519"
      }
      resource "random_id" "id" {
        for_each    = toset(["x"])
        byte_length = 2
        keepers     = { text = var.text, name = var.name }
      }
      resource "local_file" "given" {
        filename = var.file
        content  = "given"
      }
      resource "local_file" "inside" {
        filename = "\${path.module}/\${basename(var.file)}"
        content  = "inside"
      }
      output "id" { value = random_id.id["x"].hex }
      output "zones" { value = toset(["b", "a"]) }
      output "text" { value = var.text }`,
  };
  const project = await createProject({ program, files });
  await project.apply();

  const { stderr } = await project.succeed("export", "terraform", "--out", "tf");

  expect(stderr).not.toMatch(/relative|will not follow/);
  const main = project.read("tf/main.tf");
  expect(main).toMatch(/module "team_note_a" \{\n {2}source += "\.\.\/modules\/note"/);
  expect(main).toContain("upper(module.team_note_a.id)");
  expect(main).not.toMatch(/hush|random_id/);
  await expectEmptyPlan(project);
  expect(existsSync(join(project.directory, "tf", "out"))).toBe(false);
});

test("a module's secret input is hidden, a separator is not, and a copy of a moved path is announced", async () => {
  const program = programOf(`
    const pet = s.provider("hashicorp/random").resource("random_pet", "pet");
    s.module("m", { source: "./m", inputs: { file: "./out.txt", text: "hush-by-value" } });
    s.provider("hashicorp/local").resource("local_sensitive_file", "joined", { filename: "joined.txt", content: \`\${pet.id}-\${pet.id}\` });
  `);
  const module = `
    variable "file" {}
    variable "text" {}
    resource "local_sensitive_file" "f" {
      filename = var.file
      content  = var.text
    }
    resource "terraform_data" "trigger" { triggers_replace = [var.file] }`;
  const project = await createProject({ program, files: { "m/main.tf": module } });
  await project.apply();

  const { stderr } = await project.succeed("export", "terraform", "--out", "tf");

  expect(project.read("tf/main.tf")).not.toContain("hush");
  expect(project.read("tf/main.tf")).toContain(`"\${random_pet.pet.id}-\${random_pet.pet.id}"`);
  expect(stderr.match(/\S+(?= holds it as plain text)/g)).toEqual(["m/terraform_data.trigger.triggers_replace"]);
  const tofu = await initTofu({ directory: join(project.directory, "tf"), env: project.env });
  expect(Object.keys(await tofu.plan())).toEqual(["module.m.terraform_data.trigger"]);
});
