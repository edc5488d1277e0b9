// What a record keeps of its provider's settings: enough to tell that they have changed, and not what they were.
import { createHash } from "node:crypto";
import type { Digest } from "../../converge/index.ts";
import { isCredential } from "../../knowledge/conventions/credentials.ts";
import {
  CONNECTION_DATABASE,
  canonicalServer,
  defaultPlace,
  namesLabels,
  namesPlace,
  namesServer,
  settingVariable,
} from "../../knowledge/conventions/provider-settings.ts";
import type { ProviderDeclaration } from "../../program/declarations.ts";
import { sourceAt } from "../../program/expression.ts";
import type { Environment } from "../../providers/provider.ts";
import type { SettingDigests } from "../../state/model.ts";
import { indexBy } from "../../values/graph.ts";
import { scalarText } from "../../values/number.ts";
import type { Path } from "../../values/path.ts";
import type { Block } from "../../values/schema.ts";
import { isSecret } from "../../values/secrets.ts";
import { childrenOf, isEmpty, mapRecord, type ObjectValue, own, type Value } from "../../values/value.ts";
import { type Arguments, secretsOf } from "./arguments.ts";

const DIGEST_LENGTH = 6;
const USER_IN_URL = /(?<=:\/\/)[^/\s]*@/;

export interface Settings {
  readonly digests: SettingDigests;
  /** What each digest was made from. */
  readonly texts: ReadonlyMap<string, readonly string[]>;
}

/** Credentials and ephemeral values are left out, since they change while the objects stay where they are. */
export function settingsOf(
  declaration: ProviderDeclaration,
  block: Block,
  args: Arguments,
  { env, digest }: { readonly env: Environment; readonly digest: Digest },
): Settings {
  const secrets = secretsOf(block, args);
  const { source } = declaration;
  const implied = (name: string) => env[settingVariable(source, name)] || defaultPlace(source, name);
  const config = mapRecord(
    block.fields,
    (_, name) => args.config[name] ?? ((namesPlace(name) && implied(name)) || null),
  );
  const leaves = scalarsIn(config).flatMap(({ path, text }) => {
    const names = path.filter((step) => typeof step === "string");
    if (names.some(namesLabels) || isCredential(path, "")) return [];
    const depth = text === "true" || text === "false" ? 0 : names.findIndex(namesPlace) + 1;
    const isHidden = isSecret(secrets, path) || isCredential(path, text);
    if (isHidden && (depth === 0 || sourceAt(declaration.args, path)?.isEphemeral)) return [];
    const setting = names.slice(0, depth || 1).join(".");
    return { setting, inner: names.join("."), text: text.replace(USER_IN_URL, ""), isHidden };
  });
  const groups = [...indexBy(leaves, ({ setting }) => [setting])];
  const short = (hash: string) => hash.slice(0, DIGEST_LENGTH);
  const digests = groups.map(([setting, group]) => {
    const spelt = (text: string) => (isServer(setting) ? canonicalServer(text) : text);
    const whole = JSON.stringify(group.map(({ inner, text }) => `${inner}=${spelt(text)}`).sort());
    // An unkeyed digest can still be compared after a move to another stack, but would let a secret be guessed.
    return group.some(({ isHidden }) => isHidden)
      ? [setting, `${short(digest(whole))}@${short(digest("settings"))}`]
      : [setting, short(createHash("sha256").update(whole).digest("hex"))];
  });
  const texts = new Map(groups.map(([setting, group]) => [setting, group.map(({ text }) => text)]));
  return { digests: Object.fromEntries(digests), texts };
}

/** `places` say where the objects are, and surely differ. A secret under another key is among the `others`. */
export function changedSettings(was: SettingDigests, is: SettingDigests): { places: string[]; others: string[] } {
  const changed = Object.keys({ ...was, ...is }).filter((name) => own(was, name) !== own(is, name));
  const isOtherPlace = (name: string) => {
    const [before, now] = [own(was, name), own(is, name)];
    const isComparable = !before || !now || before.slice(DIGEST_LENGTH) === now.slice(DIGEST_LENGTH);
    return isComparable && isPlace(name);
  };
  return { places: changed.filter(isOtherPlace).sort(), others: changed.filter((name) => !isOtherPlace(name)).sort() };
}

/**
 * Whether two sets of settings lead to one place, as far as this object goes.
 * It is `unknown` unless both name a server, and neither gives its place as a secret.
 */
export function compareServers(
  object: ObjectValue,
  a: SettingDigests = {},
  b: SettingDigests = {},
): "same" | "different" | "unknown" {
  const tells = (digests: SettingDigests) =>
    Object.keys(digests).some(isServer) &&
    Object.entries(digests).every(([name, digest]) => digest.length === DIGEST_LENGTH || !isPlace(name));
  if (!tells(a) || !tells(b)) return "unknown";
  const differing = changedSettings(a, b).places;
  const others = differing.filter((name) => name !== CONNECTION_DATABASE);
  // What only one of them gives may be the other's default.
  if (others.some((name) => Object.hasOwn(a, name) && Object.hasOwn(b, name))) return "different";
  const namesItsDatabase = !isEmpty(own(object, CONNECTION_DATABASE) ?? null);
  return (namesItsDatabase ? others : differing).length === 0 ? "same" : "unknown";
}

function isPlace(setting: string): boolean {
  return setting.split(".").some(namesPlace);
}

function isServer(setting: string): boolean {
  return setting.split(".").some(namesServer);
}

export function scalarsIn(value: Value, path: Path = []): { path: Path; text: string }[] {
  const text = scalarText(value);
  return text ? [{ path, text }] : childrenOf(value).flatMap(([step, child]) => scalarsIn(child, [...path, step]));
}
