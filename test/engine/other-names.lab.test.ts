// One object that is declared through two types, or under two spellings of its name.
import { expect, test } from "vitest";
import {
  checkConverged,
  checkQuiet,
  createProject,
  programOf,
  startKubernetes,
  startVault,
  VERSIONS,
} from "../support/index.ts";
import { useServer } from "../support/use-server.ts";

const vault = useServer(startVault);
const kubernetes = useServer(startKubernetes);

async function projectOn(name: "vault" | "kubernetes") {
  const project = await createProject({ servers: [{ vault, kubernetes }[name]()] });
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

test("a group whose name changes only in case is not deleted after it has been written again", async () => {
  const { project, declare } = await projectOn("vault");
  await vault().api("POST", "sys/auth/ldap", { type: "ldap" });
  const group = (name: string) =>
    `p.resource("vault_ldap_auth_backend_group", "g", { groupname: "${name}", policies: ["a"] }, { createBeforeDestroy: true });`;
  declare(group("Ops"));
  await project.apply();
  declare(group("ops"));
  expect((await project.apply("--allow-replace")).stderr).not.toContain("deleting");
  expect(await vault().api("GET", "auth/ldap/groups/ops")).toMatchObject({ data: { policies: ["a"] } });
  await checkQuiet(project);
});
