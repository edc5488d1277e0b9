/** A path to a file of settings names no server: what is in the file may change. */
const SERVER = /^(.*_)?(hosts?|hostname|servers?|addr|address(es)?|endpoints?|url|uri)$/;

const PART_OF_SERVER = new RegExp(
  "^(.*_)?(port|region|zone|location|context|cluster)$|" +
    "^(account|subscription|tenant|project|organization|org|owner|database|namespace|datacenter)(_id|_name)?$",
);

/** These say how the server is reached, or how to sign in to it. */
const ON_THE_WAY = /(^|_)(proxy|bastion|oidc|token|metadata|msi|sts|login|use|skip)_/;

const LOOPBACK = /(?<=^|:\/\/|,)(localhost|\[::1\])(?=$|[:/,?])|^::1$/gi;

/** How a provider's environment variables begin, where that is not its name. */
const PREFIXES = new Map([
  ["postgresql", "PG"],
  ["kubernetes", "KUBE_"],
]);

/** The variable for the setting `address`, where it does not follow from the provider's name. */
const ADDRESS_VARIABLES = new Map([
  ["consul", "CONSUL_HTTP_ADDR"],
  ["vault", "VAULT_ADDR"],
]);

/** Whether a provider's setting says where its objects are: on which server, or in which part of it. */
export function namesPlace(setting: string): boolean {
  return (SERVER.test(setting) || PART_OF_SERVER.test(setting)) && !ON_THE_WAY.test(setting);
}

export function namesServer(setting: string): boolean {
  return SERVER.test(setting) && namesPlace(setting);
}

/** The database to connect to. Some objects lie in it, some name one of their own, and some are the whole server's. */
export const CONNECTION_DATABASE = "database";

/** What a provider takes for a place that is left out, so that writing it out changes nothing. */
export function defaultPlace(source: string, setting: string): string | undefined {
  return source.endsWith("/postgresql") && setting === "port" ? "5432" : undefined;
}

/** The text of a setting that names a server, with one spelling for the names of this machine, and for a URL. */
export function canonicalServer(text: string): string {
  const url = /^https?:/i.test(text) && URL.canParse(text) ? new URL(text).href.replace(/\/+$/, "") : text;
  return url.replace(LOOPBACK, "127.0.0.1");
}

/** Whether a setting only decorates objects. Its keys are the user's, so one called `owner` names no place. */
export function namesLabels(setting: string): boolean {
  return /(^|_)(tags|labels|annotations)$/.test(setting);
}

/** The environment variable that a provider is likely to read when the setting is left out. */
export function settingVariable(source: string, setting: string): string {
  const name = source.split("/").at(-1) ?? source;
  const irregular = setting === "address" ? ADDRESS_VARIABLES.get(name) : undefined;
  return irregular ?? (PREFIXES.get(name) ?? `${name.toUpperCase()}_`) + setting.toUpperCase();
}
