import { expect, test } from "vitest";
import { areNamesakes, compareObjects, type Identified, type Sameness } from "../../src/engine/resource/same-object.ts";
import type { ObjectValue } from "../../src/values/value.ts";

const of = (attributes: ObjectValue, alias?: string, source = "test/cloud"): Identified => ({
  type: "thing",
  provider: { source, alias, version: "1" },
  attributes,
});
const file = (filename: string, id: string) => of({ id, filename }, undefined, "hashicorp/local");
const manifest = (name: string) => ({ kind: "ConfigMap", metadata: { name, namespace: "default" } });
const part = (field_manager: string) => of({ id: "default/map", metadata: [{ name: "map" }], field_manager });
const typed = (type: string, attributes: ObjectValue): Identified => ({ ...of(attributes), type });
const map = { id: "default/map", metadata: [{ name: "map" }] };
const role = (backend: string, role_name: string, token_ttl = 60) =>
  typed("vault_approle_auth_backend_role", { id: `auth/${backend}/role/${role_name}`, backend, role_name, token_ttl });
const secretAt = (path: string) => typed("vault_generic_secret", { id: path, path });
const versioned = typed("vault_kv_secret_v2", { id: "kv/data/app", path: "kv/data/app", mount: "kv", name: "app" });
const declaredAs = (apiVersion: string, kind: string) =>
  typed("kubernetes_manifest", { manifest: { apiVersion, kind, metadata: { name: "map", namespace: "default" } } });
const mounted = (type: string, more = {}) => typed(type, { id: "db", path: "db", ...more });
const through = (alias: string, host: string): Identified => ({
  ...of({ id: "a", name: "a" }),
  provider: { source: "test/cloud", version: "1", alias, settings: { host } },
});
const connectedTo = (database: string, more = {}): Identified => ({
  ...of({ id: "a", name: "a", ...more }),
  provider: { source: "test/cloud", version: "1", alias: database, settings: { host: "111111", database } },
});
const oldObject = (bucket: string) => typed("aws_s3_bucket_object", { id: "k", bucket, key: "k" });

test.each<[string, Identified, Identified, Sameness]>([
  ["one id and name", of({ id: "1", name: "a", size: 1 }), of({ id: "1", name: "a", size: 2 }), "same"],
  ["two ids", of({ id: "1", name: "a" }), of({ id: "2", name: "a" }), "different"],
  ["two types", of({ id: "1" }), { ...of({ id: "1" }), type: "other" }, "different"],
  ["one id, no name, the same values", of({ id: "net-1", range: "a" }), of({ id: "net-1", range: "a" }), "same"],
  ["one id, and a value that one cannot read", of({ id: "1", key: "k" }), of({ id: "1", key: null }), "same"],
  ["one id, no name, other values", of({ id: "1", range: "a" }), of({ id: "1", range: "b" }), "unsure"],
  ["one id, two names", of({ id: "1", name: "a" }), of({ id: "1", name: "b" }), "unsure"],
  [
    "an id that is the parent's",
    of({ id: "q", queue: "q", rule: "a" }),
    of({ id: "q", queue: "q", rule: "b" }),
    "same",
  ],
  ["one id in two parents", of({ id: "1", api_id: "a" }), of({ id: "1", api_id: "b" }), "different"],
  ["one id in two regions", of({ id: "a", region: "eu" }), of({ id: "a", region: "us" }), "different"],
  ["one id through two configurations", of({ id: "a", name: "a" }), of({ id: "a", name: "a" }, "west"), "elsewhere"],
  ["one ARN through two configurations", of({ id: "a", arn: "x" }), of({ id: "a", arn: "x" }, "west"), "same"],
  ["one id, two ARNs", of({ id: "a", arn: "x" }), of({ id: "a", arn: "y" }), "different"],
  ["a constant id, other values", of({ id: "none", result: "a" }), of({ id: "none", result: "b" }), "different"],
  ["a constant id, the same values", of({ id: "none", result: "a" }), of({ id: "none", result: "a" }), "unsure"],
  ["two owners' parts of one object", part("red"), part("blue"), "different"],
  ["one owner's part", part("red"), part("red"), "same"],
  ["one file with other content", file("a", "sha-1"), file("a", "sha-2"), "same"],
  ["one file by two spellings", file("./a", "sha-1"), file("a", "sha-1"), "same"],
  ["two files with one content", file("a", "sha-1"), file("b", "sha-1"), "different"],
  ["a manifest and its import", of({ manifest: manifest("a") }), of({ manifest: null, object: manifest("a") }), "same"],
  ["two manifests", of({ manifest: manifest("a") }), of({ manifest: manifest("b") }), "different"],
  ["two versions of a type", typed("kubernetes_config_map", map), typed("kubernetes_config_map_v1", map), "same"],
  [
    "an object and some of its keys",
    typed("kubernetes_config_map_v1", map),
    typed("kubernetes_config_map_v1_data", { ...map, field_manager: "a" }),
    "different",
  ],
  ["an S3 object by two ids", oldObject("a"), typed("aws_s3_object", { id: "a/k", bucket: "a", key: "k" }), "same"],
  ["one key in two buckets", oldObject("a"), oldObject("b"), "different"],
  ["a secret by two types", secretAt("kv/app"), versioned, "same"],
  ["secrets whose paths differ in case", secretAt("kv/App"), versioned, "different"],
  ["a role in two cases", role("approle", "Web"), role("approle", "web", 90), "same"],
  ["a role in two mounts", role("Team", "web"), role("team", "web"), "different"],
  ["a manifest and its type", declaredAs("v1", "ConfigMap"), typed("kubernetes_config_map_v1", map), "same"],
  ["a manifest and another type", declaredAs("v1", "Secret"), typed("kubernetes_config_map_v1", map), "different"],
  [
    "one kind in two API groups",
    declaredAs("v1", "Service"),
    declaredAs("serving.knative.dev/v1", "Service"),
    "different",
  ],
  [
    "a mount by two types",
    mounted("vault_mount", { type: "database" }),
    mounted("vault_database_secrets_mount"),
    "same",
  ],
  ["a mount and an auth method", mounted("vault_mount"), mounted("vault_ldap_auth_backend"), "different"],
  ["a mount in two namespaces", mounted("vault_mount"), mounted("vault_mount", { namespace: "team" }), "different"],
  ["a secret with a leading slash", secretAt("/kv/app"), versioned, "same"],
  ["two aliases for one server", through("a", "111111"), through("b", "111111"), "same"],
  ["two aliases for two servers", through("a", "111111"), through("b", "222222"), "elsewhere"],
  [
    "two sets of members that are added to one parent",
    of({ id: "g", group_id: "g", policies: ["read"] }),
    of({ id: "g", group_id: "g", policies: ["admin"] }),
    "unsure",
  ],
  [
    "two certificates for one name",
    of({ id: "pki/web/a", name: "web", serial_number: "01" }),
    of({ id: "pki/web/a", name: "web", serial_number: "02" }),
    "different",
  ],
  ["connections to two databases", connectedTo("aaaaaa"), connectedTo("bbbbbb"), "elsewhere"],
  [
    "connections to two databases, for an object that names its own",
    connectedTo("aaaaaa", { database: "shop" }),
    connectedTo("bbbbbb", { database: "shop" }),
    "same",
  ],
  [
    "two identities",
    { ...of({ id: "a" }), identity: { version: 0, value: { account: "1" } } },
    { ...of({ id: "a" }), identity: { version: 0, value: { account: "2" } } },
    "different",
  ],
])("%s", (_name, a, b, expected) => {
  expect([compareObjects(a, b), compareObjects(b, a)]).toEqual([expected, expected]);
});

test.each<[string, ObjectValue, ObjectValue, boolean]>([
  ["a DNS name in two cases", { zone: "a.", name: "www" }, { zone: "a.", name: "WWW" }, true],
  ["a DNS name in two zones", { zone: "a.", name: "www" }, { zone: "b.", name: "www" }, false],
  ["another name in two cases", { name: "app" }, { name: "App" }, false],
])("namesakes: %s", (_name, a, b, expected) => {
  expect(areNamesakes(of(a), of(b))).toBe(expected);
});
