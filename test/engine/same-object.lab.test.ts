// Whether two declarations are one object, judged on real servers: through two types, spellings, addresses or providers.
import { expect, test } from "vitest";
import {
  checkConverged,
  checkQuiet,
  createProject,
  programOf,
  startKubernetes,
  startPostgres,
  startVault,
  VERSIONS,
} from "../support/index.ts";
import { useServer } from "../support/use-server.ts";

const vault = useServer(startVault);
const postgresql = useServer(startPostgres);
const kubernetes = useServer(startKubernetes);

async function projectOn(name: "vault" | "kubernetes" | "postgresql") {
  const project = await createProject({ servers: [{ vault, kubernetes, postgresql }[name]()] });
  const provider = `const p = s.provider("hashicorp/${name}", { version: "${VERSIONS[name]}" });`;
  const declare = (...lines: string[]) => project.write({ "infra.ts": programOf([provider, ...lines].join("\n")) });
  return { project, declare };
}

test("a ConfigMap that passes to its type's other name is not deleted, and the advice keeps it", async () => {
  const { project, declare } = await projectOn("kubernetes");
  const path = "/api/v1/namespaces/default/configmaps/settings";
  const uid = async () => (await kubernetes().api<{ metadata: { uid: string } }>("GET", path))?.metadata.uid;
  const as = (type: string, options = "{}") =>
    `p.resource("${type}", "m", { metadata: { name: "settings" }, data: { a: "1" } }, ${options});`;
  declare(as("kubernetes_config_map"));
  await project.apply();
  const first = await uid();
  expect(first).toBeDefined();
  const refusal = (text: string) => ({ status: 1, stderr: expect.stringContaining(text) });

  declare(as("kubernetes_config_map_v1"));
  expect(await project.run("apply", "--yes")).toMatchObject(refusal("state forget kubernetes_config_map.m"));
  const adopter = as("kubernetes_config_map_v1", '{ adopt: "default/settings" }');
  declare(as("kubernetes_config_map"), adopter);
  expect(await project.run("apply", "--yes")).toMatchObject(refusal("that kubernetes_config_map.m manages"));
  declare(adopter);
  expect(await project.run("apply", "--yes")).toMatchObject(refusal("state forget kubernetes_config_map.m"));

  await project.succeed("state", "forget", "kubernetes_config_map.m");
  await project.apply();
  expect(await uid()).toBe(first);
  await checkConverged(project, {
    drift: () => kubernetes().api("PATCH", path, { data: { a: "2" } }),
    shows: { "kubernetes_config_map_v1.m": "update" },
  });
});

test("a secret that two types wrote keeps its versions when one of them is dropped", async () => {
  const { project, declare } = await projectOn("vault");
  const data = `data_json: '{"a":"1"}', delete_all_versions: true`;
  const older = `p.resource("vault_generic_secret", "a", { path: "secret/app", ${data} });`;
  const newer = `p.resource("vault_kv_secret_v2", "a", { mount: "secret", name: "app", ${data} });`;
  for (const declared of [[older], [older, newer], [newer]]) {
    declare(...declared);
    await project.apply();
  }
  expect(await vault().api("GET", "secret/data/app")).toMatchObject({ data: { metadata: { version: 2 } } });
  await checkQuiet(project);
});

test("a manifest cannot adopt an object that the same apply would delete", async () => {
  const { project, declare } = await projectOn("kubernetes");
  declare('p.resource("kubernetes_namespace_v1", "n", { metadata: { name: "shop" } });');
  await project.apply();
  const manifest = '{ manifest: { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } } }';
  declare(`p.resource("kubernetes_manifest", "n", ${manifest}, { adopt: "apiVersion=v1,kind=Namespace,name=shop" });`);
  expect((await project.run("apply", "--yes")).stderr).toContain("kubernetes_manifest.n adopts the same object");
  expect(await kubernetes().api("GET", "/api/v1/namespaces/shop")).toMatchObject({ status: { phase: "Active" } });
});

const policy = (address: string, name: string, options = "{ createBeforeDestroy: true }") =>
  `p.resource("vault_policy", "${address}", { name: "${name}", policy: "# of ${address}" }, ${options});`;

async function policies(...names: string[]): Promise<(string | undefined)[]> {
  const read = names.map((name) => vault().api<{ data: { policy: string } }>("GET", `sys/policies/acl/${name}`));
  return (await Promise.all(read)).map((reply) => reply?.data.policy);
}

test("a policy whose name changes only in case is not deleted after it has been written again", async () => {
  const { project, declare } = await projectOn("vault");
  declare(policy("a", "Ops"));
  await project.apply();
  declare(policy("a", "ops"));
  expect((await project.apply("--allow-replace")).stderr).not.toContain("deleting");
  expect(await policies("ops")).toEqual(["# of a"]);
  await checkQuiet(project);
});

test.each(["1", "10"])("names that shift along a list keep their objects, %s at a time", async (parallelism) => {
  const { project, declare } = await projectOn("vault");
  const names = ["x", "y", "z"].map((name) => name + parallelism);
  for (const listed of [names, names.slice(1)]) {
    declare(...listed.map((name, index) => policy(`p${index}`, name)));
    const { stderr } = await project.apply("--allow-replace", "--parallelism", parallelism);
    expect(stderr).not.toContain("overlapped");
  }
  expect(await policies(...names)).toEqual([undefined, "# of p0", "# of p1"]);
  await checkQuiet(project);
});

test("a swap of two names that is applied in two steps deletes neither", async () => {
  const { project, declare } = await projectOn("vault");
  declare(policy("a", "left", "{}"), policy("b", "right", "{}"));
  await project.apply();
  declare(policy("a", "right", "{}"), policy("b", "left", "{}"));
  await project.apply("--allow-replace", "--target", "vault_policy.a");
  expect((await project.apply("--allow-replace")).stderr).toContain("vault_policy.a manages it now");
  expect(await policies("left", "right")).toEqual(["# of b", "# of a"]);
  await checkQuiet(project);
});

test("going back to a name whose delete failed keeps the object of that name", async () => {
  const { project, declare } = await projectOn("vault");
  const rules = `path "*" { capabilities = ["create", "read", "update", "sudo"] }`;
  await vault().api("PUT", "sys/policies/acl/no-deletes", { policy: rules });
  const made = await vault().api<{ auth: { client_token: string } }>("POST", "auth/token/create", {
    policies: ["no-deletes"],
  });
  declare(policy("a", "before"));
  await project.apply();
  declare(policy("a", "after"));
  const limited = project.withEnv({ VAULT_TOKEN: made?.auth.client_token ?? "" });
  expect((await limited.run("apply", "--yes", "--allow-replace")).stdout).toContain("Failed: 1 replaced");
  declare(policy("a", "before"));
  expect((await project.apply("--allow-replace")).stdout).toContain("1 replaced, 1 forgotten");
  expect(await policies("before", "after")).toEqual(["# of a", undefined]);
  await checkQuiet(project);
});

test.each([false, true])("LDAP groups end as declared when case_sensitive_names is %s", async (isSensitive) => {
  const { project, declare } = await projectOn("vault");
  const backend = `ldap-${isSensitive}`;
  await vault().api("POST", `sys/auth/${backend}`, { type: "ldap" });
  await vault().api("POST", `auth/${backend}/config`, { url: "ldap://127.0.0.1:9", case_sensitive_names: isSensitive });
  for (const groupname of ["Ops", "ops"]) {
    const args = JSON.stringify({ backend, groupname, policies: ["a"] });
    declare(`p.resource("vault_ldap_auth_backend_group", "g", ${args}, { createBeforeDestroy: true });`);
    const { stderr } = await project.apply("--allow-replace");
    // Nothing tells beforehand that the two are one. So the new one is read again, and made again.
    expect(stderr.includes("The two may have overlapped")).toBe(groupname === "ops" && !isSensitive);
  }
  expect(await vault().api("GET", `auth/${backend}/groups?list=true`)).toMatchObject({ data: { keys: ["ops"] } });
  await checkQuiet(project);
});

test("a rename needs consent also under another alias for the same server", async () => {
  const { project, declare } = await projectOn("vault");
  declare(policy("a", "aliased", "{}"));
  await project.apply();
  const second = `s.provider("hashicorp/vault", { version: "${VERSIONS.vault}", alias: "two" })`;
  declare(policy("b", "aliased", "{}").replace(/^p/, second));
  expect((await project.run("apply", "--yes")).stderr).toContain("made again as vault_policy.b");
  expect(await policies("aliased")).toEqual(["# of a"]);
});

test("a policy that is added to an entity beside others is really taken away", async () => {
  const { project, declare } = await projectOn("vault");
  const entity = 'const e = p.resource("vault_identity_entity", "e", { name: "ann", external_policies: true });';
  const grant = (name: string) =>
    `p.resource("vault_identity_entity_policies", "${name}", { entity_id: e.id, policies: ["${name}"], exclusive: false });`;
  for (const names of [["read", "admin"], ["read"]]) {
    declare(entity, ...names.map(grant));
    await project.apply();
  }
  expect(await vault().api("GET", "identity/entity/name/ann")).toMatchObject({ data: { policies: ["read"] } });
  await checkQuiet(project);
});

test("the old certificate of a create-first replacement is revoked, though the new one has its id", async () => {
  const { project, declare } = await projectOn("vault");
  await vault().api("POST", "sys/mounts/pki", { type: "pki" });
  await vault().api("POST", "pki/root/generate/internal", { common_name: "root", key_type: "ec" });
  await vault().api("POST", "pki/roles/web", { allow_any_name: true, key_type: "ec", ttl: "1h" });
  const args = '{ backend: "pki", name: "web", common_name: "a.test", revoke: true }';
  declare(`p.resource("vault_pki_secret_backend_cert", "c", ${args}, { createBeforeDestroy: true });`);
  await project.apply();
  await project.apply("--replace", "vault_pki_secret_backend_cert.c");
  const revoked = await vault().api<{ data: { keys: string[] } }>("GET", "pki/certs/revoked?list=true");
  expect(revoked?.data.keys).toHaveLength(1);
});

test("a grant that loses a table with its old object is given again in the same apply", async () => {
  const { project, declare } = await projectOn("postgresql");
  await postgresql().query("create role reader; create table t1 (); create table t2 ()");
  const to = { role: "reader", database: "postgres", schema: "public", object_type: "table", privileges: ["SELECT"] };
  for (const objects of [["t1"], ["t1", "t2"]]) {
    declare(
      `p.resource("postgresql_grant", "g", ${JSON.stringify({ ...to, objects })}, { createBeforeDestroy: true });`,
    );
    await project.apply("--allow-replace");
  }
  const granted = "select table_name from information_schema.table_privileges where grantee = 'reader' order by 1";
  expect(await postgresql().query(granted)).toEqual([{ table_name: "t1" }, { table_name: "t2" }]);
  await checkQuiet(project);
});

test("a grant that is replaced is revoked before its role is renamed", async () => {
  const { project, declare } = await projectOn("postgresql");
  await postgresql().query("create table salaries (); create table orders ()");
  for (const [name, table] of [
    ["clerk", "salaries"],
    ["seller", "orders"],
  ]) {
    declare(
      `const role = p.resource("postgresql_role", "r", { name: "${name}" }).name;`,
      `const on = { database: "postgres", schema: "public", object_type: "table", objects: ["${table}"] };`,
      'p.resource("postgresql_grant", "g", { ...on, role, privileges: ["SELECT"] });',
    );
    await project.apply("--allow-replace");
  }
  const granted = "select table_name from information_schema.table_privileges where grantee = 'seller'";
  expect(await postgresql().query(granted)).toEqual([{ table_name: "orders" }]);
  await checkQuiet(project);
});

test("a role is renamed only once the role that has the name is gone", async () => {
  const { project, declare } = await projectOn("postgresql");
  const role = (address: string, name: string) => `p.resource("postgresql_role", "${address}", { name: "${name}" })`;
  const owned = 'p.resource("postgresql_schema", "s", { name: "owned", owner: a.name });';
  declare(`const a = ${role("a", "first")};`, owned, role("b", "second"));
  await project.apply();
  declare(role("b", "first"));
  await project.apply();
  const named = "select rolname from pg_roles where rolname in ('first', 'second')";
  expect(await postgresql().query(named)).toEqual([{ rolname: "first" }]);
  await checkQuiet(project);
});

test("foreign servers of one name in two databases are two objects", async () => {
  const { project, declare } = await projectOn("postgresql");
  const databases = ["east", "west"];
  for (const database of databases) {
    await postgresql().query(`create database ${database}`);
    await postgresql().query("create foreign data wrapper plain", database);
  }
  const provider = (database: string) =>
    `const ${database} = s.provider("hashicorp/postgresql", { version: "${VERSIONS.postgresql}", alias: "${database}", config: { database: "${database}" } });`;
  const server = (database: string) =>
    `${database}.resource("postgresql_server", "${database}", { server_name: "remote", fdw_name: "plain" });`;
  for (const declared of [databases, ["west"]]) {
    declare(...databases.map(provider), ...declared.map(server));
    await project.apply();
  }
  const found = databases.map((database) => postgresql().query("select srvname from pg_foreign_server", database));
  expect(await Promise.all(found)).toEqual([[], [{ srvname: "remote" }]]);
});

const SHARED_MAP = {
  typed: (name: string) => `p.resource("kubernetes_config_map_v1", "m", { metadata: { name: "${name}" } });`,
  manifest: (name: string, options = "{}") =>
    `p.resource("kubernetes_manifest", "m", { manifest: { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "${name}", namespace: "default" } } }, ${options});`,
};

test("an object that one stack has as a manifest and another by its type is deleted by neither", async () => {
  const { project, declare } = await projectOn("kubernetes");
  const adopt = '{ adopt: "apiVersion=v1,kind=ConfigMap,namespace=default,name=both" }';
  declare(`if (s.stackName === "prod") ${SHARED_MAP.typed("both")} else ${SHARED_MAP.manifest("both", adopt)}`);
  for (const name of ["prod", "dev"]) await project.apply("--stack", name);
  for (const [name, other] of [
    ["dev", "prod"],
    ["prod", "dev"],
  ] as const) {
    const { stderr } = await project.run("destroy", "--yes", "--stack", name);
    expect(stderr).toContain(`the stack "${other}" manages the same object`);
  }
  const path = "/api/v1/namespaces/default/configmaps/both";
  expect(await kubernetes().api("GET", path)).toBeDefined();
  await project.succeed("state", "forget", "kubernetes_manifest.m", "--stack", "dev");
  await project.succeed("destroy", "--yes", "--stack", "prod");
  expect(await kubernetes().api("GET", path)).toBeUndefined();
});

test.each(["1", "10"])("two records of one extension are destroyed together, %s at a time", async (parallelism) => {
  const { project, declare } = await projectOn("postgresql");
  declare(...["a", "b"].map((name) => `p.resource("postgresql_extension", "${name}", { name: "citext" });`));
  await project.apply("--parallelism", "1");
  await project.succeed("destroy", "--yes", "--parallelism", parallelism);
  expect(await postgresql().query("select 1 from pg_extension where extname = 'citext'")).toEqual([]);
  expect((await project.succeed("state", "list")).stdout).not.toContain("postgresql_extension");
});

test("a create-first grant that would outlive the renaming of its role is refused, and the advice revokes it", async () => {
  const { project, declare } = await projectOn("postgresql");
  await postgresql().query("create table wages (); create table sales ()");
  const grant = (name: string, table: string, createBeforeDestroy: boolean) =>
    declare(
      `const role = p.resource("postgresql_role", "r", { name: "${name}" }).name;`,
      `const on = { database: "postgres", schema: "public", object_type: "table", objects: ["${table}"] };`,
      `p.resource("postgresql_grant", "g", { ...on, role, privileges: ["SELECT"] }, ${JSON.stringify({ createBeforeDestroy })});`,
    );
  const granted = () =>
    postgresql().query(
      "select grantee, table_name from information_schema.table_privileges where grantee in ('payroll', 'vendor')",
    );
  grant("payroll", "wages", true);
  await project.apply();

  grant("vendor", "sales", true);
  expect((await project.run("plan")).output).toMatch(/deleted after\s+postgresql_role.r is renamed/);
  expect(await project.run("apply", "--yes", "--allow-replace")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--allow-replace postgresql_grant.g"),
  });
  expect(await granted()).toEqual([{ grantee: "payroll", table_name: "wages" }]);

  grant("vendor", "sales", false);
  await project.apply("--allow-replace");
  expect(await granted()).toEqual([{ grantee: "vendor", table_name: "sales" }]);
  await checkQuiet(project);
});

test("what is only named after a renamed object is replaced create-first as usual", async () => {
  const { project, declare } = await projectOn("postgresql");
  for (const name of ["elder", "younger"]) {
    declare(
      `const { name } = p.resource("postgresql_role", "r", { name: "${name}" });`,
      'p.resource("postgresql_physical_replication_slot", "s", { name }, { createBeforeDestroy: true });',
    );
    expect((await project.apply("--allow-replace")).output).not.toContain("is renamed");
  }
  expect(await postgresql().query("select slot_name from pg_replication_slots")).toEqual([{ slot_name: "younger" }]);
});
