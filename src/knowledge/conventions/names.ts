import { posix } from "node:path";
import { fingerprint } from "../../values/equality.ts";
import { formatPath, type Path, valueAt } from "../../values/path.ts";
import { isEmpty, isKnown, type ObjectValue, textsIn } from "../../values/value.ts";

/** The arguments that commonly give an object its name in the cloud. */
const NAME_PATHS = [
  ...[
    "name",
    "bucket",
    "identifier",
    "cluster_identifier",
    "function_name",
    "key_name",
    "domain_name",
    "filename",
    "path",
  ].map((name) => [name]),
  ["metadata", 0, "name"],
  ["manifest", "metadata", "name"],
];

/** The arguments that put a record in a DNS zone, where case makes no difference. A compute zone allows no capitals. */
const ZONES = ["zone", "zone_id", "managed_zone"];

/** The arguments that tell apart objects which share a name. */
const PLACE_PATHS = [
  ...["key", "type", "region", "location", "project", "database", "schema", "role", "cluster", ...ZONES].map((name) => [
    name,
  ]),
  ["metadata", 0, "namespace"],
  ["manifest", "metadata", "namespace"],
  ["manifest", "kind"],
];

/** Text that is equal for two objects of one type that cannot exist side by side, where their arguments tell. */
export function cloudName(object: ObjectValue): string | undefined {
  const config = withManifest(withPlainName(object));
  const names = NAME_PATHS.map((path) => valueAt(config, path));
  const places = PLACE_PATHS.map((path) => valueAt(config, path));
  return isEmpty(names) || !isKnown([names, places]) ? undefined : fingerprint("dynamic", [names, places]);
}

/** The names that an object has of its own, without those of the place that it is in. */
export function namesGiven(object: ObjectValue): string[] {
  return NAME_PATHS.flatMap((path) => textsIn(valueAt(object, path))).filter((name) => name !== "");
}

export function isNamePath(path: Path): boolean {
  return NAME_PATHS.some((each) => formatPath(each) === formatPath(path));
}

export function isNameUnknown(config: ObjectValue): boolean {
  return !isKnown(NAME_PATHS.map((path) => valueAt(config, path)));
}

/** `./a` and `a` are one file, and `WWW` and `www` one DNS record. */
export function withPlainName(object: ObjectValue): ObjectValue {
  const { name, filename } = object;
  if (typeof filename === "string" && filename !== "") return { ...object, filename: posix.normalize(filename) };
  const isInZone = ZONES.some((zone) => Object.hasOwn(object, zone));
  return isInZone && typeof name === "string" ? { ...object, name: name.toLowerCase() } : object;
}

/** An imported manifest has its content only under `object`. */
export function withManifest(object: ObjectValue): ObjectValue {
  return object.manifest !== undefined && isEmpty(object.manifest) && object.object
    ? { ...object, manifest: object.object }
    : object;
}

/** What tells an object from others of its type where there is no address. A manifest has no `id`. */
export function objectId(object: ObjectValue): string {
  if (typeof object.id === "string") return object.id;
  const parts = [["kind"], ["metadata", "namespace"], ["metadata", "name"]].map((path) =>
    valueAt(object, ["manifest", ...path]),
  );
  return parts.filter((part) => typeof part === "string").join("/");
}

/** The attributes by which other resources commonly refer to an object. */
export const NAMING_PATHS = [
  ["id"],
  ["arn"],
  ["name"],
  ["bucket"],
  ["metadata", 0, "name"],
  ["manifest", "metadata", "name"],
];

/** The names of attributes that identify an object. */
export const IDENTIFIER = /(^|_)(id|arn|name|link)$/;

/** The names of arguments whose only purpose is to force a replacement when they change. */
export const TRIGGER = /^(keepers|triggers)/;

/** The settings of a provider that say where its objects are. None is a credential. */
export const LOCATION_SETTINGS = ["region", "zone", "location", "project"];
