import { createReadStream, existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, posix, resolve } from "node:path";
import type { Environment } from "../../providers/provider.ts";
import { ifPresent } from "../../state/files.ts";
import { parseTerraformState, readStateBytes, type TerraformState } from "../../state/terraform.ts";
import { type Path, valueAt } from "../../values/path.ts";
import { messageOf, StillpointError } from "../../values/problem.ts";
import { unwrap, type Value } from "../../values/value.ts";

export interface Backend {
  readonly type: string;
  readonly config: Value;
}

/** Where one workspace's state is kept. */
export interface StatePlace {
  /** For messages. It holds no password. */
  readonly name: string;
  /** Undefined when nothing has been stored there. */
  read(): Promise<Uint8Array | undefined>;
  /** Looks at Terraform's lock, and does not take it. Undefined when it is free. */
  lock(): Promise<{ readonly ifStale: string } | { readonly unseen: string } | undefined>;
  /** Those in the same backend. It may leave out the default one. */
  workspaces?(): Promise<string[]>;
  /** Its whole path, if it is a file. */
  readonly file?: string;
}

interface Request {
  setting(...path: Path): string | undefined;
  readonly workspace: string;
  readonly directory: string;
  readonly env: Environment;
}

export const DEFAULT_WORKSPACE = "default";

const PLACES = new Map([
  ["local", localPlace],
  ["s3", s3Place],
  ["pg", postgresPlace],
]);

/** The AWS SDK's variables, by the settings of the `s3` backend that say the same. A later one wins. */
const S3_VARIABLES: readonly (readonly [Path, string])[] = [
  [["access_key"], "AWS_ACCESS_KEY_ID"],
  [["secret_key"], "AWS_SECRET_ACCESS_KEY"],
  [["token"], "AWS_SESSION_TOKEN"],
  [["endpoint"], "AWS_ENDPOINT_URL_S3"],
  [["endpoints", "s3"], "AWS_ENDPOINT_URL_S3"],
  [["sts_endpoint"], "AWS_ENDPOINT_URL_STS"],
  [["endpoints", "sts"], "AWS_ENDPOINT_URL_STS"],
  [["shared_credentials_file"], "AWS_SHARED_CREDENTIALS_FILE"],
  [["shared_credentials_files", 0], "AWS_SHARED_CREDENTIALS_FILE"],
  [["shared_config_files", 0], "AWS_CONFIG_FILE"],
  [["custom_ca_bundle"], "AWS_CA_BUNDLE"],
  [["http_proxy"], "HTTP_PROXY"],
  [["https_proxy"], "HTTPS_PROXY"],
  [["no_proxy"], "NO_PROXY"],
  [["assume_role_with_web_identity", "role_arn"], "AWS_ROLE_ARN"],
  [["assume_role_with_web_identity", "session_name"], "AWS_ROLE_SESSION_NAME"],
  [["assume_role_with_web_identity", "web_identity_token_file"], "AWS_WEB_IDENTITY_TOKEN_FILE"],
];

export function isReadable(backend: string): boolean {
  return PLACES.has(backend);
}

export function placeIn({ type, config }: Backend, workspace: string, directory: string, env: Environment): StatePlace {
  const setting = (...path: Path) => {
    const value = unwrap(valueAt(config, path));
    if (typeof value === "boolean") return String(value);
    return typeof value === "string" && value !== "" ? value : undefined;
  };
  const place = PLACES.get(type);
  if (!place) throw new StillpointError(`Stillpoint reads the backends "local", "s3" and "pg", and not "${type}".`);
  return place({ setting, workspace, directory, env });
}

export function filePlace(file: string, directory: string): StatePlace {
  const path = resolve(directory, file);
  const read = () => readStateBytes(createReadStream(path)).catch(unless("ENOENT"));
  const note = join(dirname(path), `.${basename(path).replace(/^\./, "")}.lock.info`);
  const lock = async () => (existsSync(note) ? { ifStale: `If it was killed, delete ${note}.` } : undefined);
  return { name: file, file: path, read, lock };
}

/** Undefined when there is none. Terraform leaves an empty file behind when a state moves to another backend. */
export async function stateAt({ name, read }: StatePlace): Promise<TerraformState | undefined> {
  const bytes = await read().catch((error: unknown) => {
    throw new StillpointError(`Cannot read the Terraform state ${name}: ${messageOf(error)}`);
  });
  return bytes?.length ? parseTerraformState(bytes, name) : undefined;
}

function localPlace({ setting, workspace, directory }: Request): StatePlace {
  const folder = setting("workspace_dir") ?? "terraform.tfstate.d";
  const file =
    workspace === DEFAULT_WORKSPACE
      ? (setting("path") ?? "terraform.tfstate")
      : join(folder, workspace, "terraform.tfstate");
  const workspaces = async () =>
    (ifPresent(() => readdirSync(resolve(directory, folder))) ?? []).filter((name) =>
      existsSync(resolve(directory, folder, name, "terraform.tfstate")),
    );
  return { ...filePlace(file, directory), workspaces };
}

function s3Place({ setting, workspace, env }: Request): StatePlace {
  const [bucket, ownKey] = [setting("bucket"), setting("key")];
  if (!bucket || !ownKey)
    throw new StillpointError({
      message: 'The "s3" backend needs "bucket" and "key".',
      detail: "If they come from -backend-config, run `tofu init` with it first.",
    });
  const prefix = setting("workspace_key_prefix") ?? "env:";
  const key = workspace === DEFAULT_WORKSPACE ? ownKey : posix.join(prefix, workspace, ownKey);
  const role = (name: string) => setting("assume_role", name) ?? setting(name);
  const hasKeys = setting("access_key") !== undefined;
  const address = {
    bucket,
    key,
    region: setting("region"),
    profile: hasKeys ? undefined : setting("profile"),
    role_arn: role("role_arn"),
    external_id: role("external_id"),
    session_name: role("session_name"),
  };
  const given = S3_VARIABLES.flatMap(([path, variable]) => {
    const value = setting(...path);
    return value === undefined ? [] : [[variable, value.replace(/^~(?=\/)/, env.HOME ?? "~")]];
  });
  const variables = {
    ...env,
    AWS_ENDPOINT_URL_S3: env.AWS_ENDPOINT_URL_S3 || env.AWS_S3_ENDPOINT,
    // Keys in the settings win over a profile or a session from the environment.
    ...(hasKeys && { AWS_PROFILE: undefined, AWS_SESSION_TOKEN: undefined }),
    ...Object.fromEntries(given),
  };
  const read = async (suffix = "") => {
    const { readS3Object } = await import("../../state/stores/s3.ts");
    return readS3Object({ ...address, key: key + suffix }, variables, readStateBytes).catch(unless("NoSuchKey"));
  };
  return {
    name: `s3://${bucket}/${key}`,
    read,
    async workspaces() {
      const { listS3Objects } = await import("../../state/stores/s3.ts");
      const start = posix.join(prefix, "/");
      return (await listS3Objects({ ...address, key: start }, variables)).flatMap((found) => {
        const [name = ""] = found.slice(start.length).split("/");
        return found === posix.join(prefix, name, ownKey) ? [name] : [];
      });
    },
    async lock() {
      if (await read(".tflock")) return { ifStale: "If it was killed, use `tofu force-unlock`." };
      const isElsewhere = setting("dynamodb_table") !== undefined && setting("use_lockfile") !== "true";
      return isElsewhere ? { unseen: "Its lock is in DynamoDB, which Stillpoint does not read." } : undefined;
    },
  };
}

function postgresPlace({ setting, workspace, env }: Request): StatePlace {
  const url = postgresUrl(setting("conn_str") ?? env.PG_CONN_STR ?? "");
  const table = [
    setting("schema_name") ?? (env.PG_SCHEMA_NAME || "terraform_remote_state"),
    setting("table_name") ?? (env.PG_TABLE_NAME || "states"),
  ];
  const quoted = table.map((name) => `"${name.replaceAll('"', '""')}"`).join(".");
  const rowsOf = async (sql: string, ...values: string[]) => {
    const { waysToConnect } = await import("../../state/stores/postgres-settings.ts");
    const { PostgresConnection } = await import("../../state/stores/postgres-connection.ts");
    const connection = new PostgresConnection(waysToConnect(url.href, env));
    try {
      return (await connection.query(sql, values)).rows;
    } finally {
      await connection.close();
    }
  };
  const rowOf = async (sql: string) => (await rowsOf(sql, workspace))[0];
  return {
    workspaces: async () => (await rowsOf(`SELECT name FROM ${quoted}`)).map(({ name }) => String(name)),
    name: `postgres://${url.host}${url.pathname} (${table.join(".")}, workspace ${workspace})`,
    async read() {
      // A missing table is an error: `init` makes it, so this is likely to be the wrong database.
      const row = await rowOf(`SELECT data FROM ${quoted} WHERE name = $1`);
      return typeof row?.data === "string" ? Buffer.from(row.data) : undefined;
    },
    async lock() {
      // It is an advisory lock on the row's id, of which pg_locks shows the two halves.
      const row = await rowOf(
        `SELECT pid FROM pg_locks, ${quoted} AS states WHERE states.name = $1 AND locktype = 'advisory' AND objsubid = 1
         AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
         AND ((classid::bigint << 32) | objid::bigint) = states.id`,
      );
      return row && { ifStale: `The lock ends with its session, which is the server's process ${row.pid}.` };
    },
  };
}

/** A connection string is a URL, or words such as `host=db password='a b'`. */
function postgresUrl(text: string): URL {
  if (/^postgres(ql)?:\/\//.test(text)) {
    if (!URL.canParse(text)) throw new StillpointError('The "conn_str" of the "pg" backend is not a valid URL.');
    return new URL(text);
  }
  const url = new URL("postgres://");
  for (const [, name = "", quoted, bare = ""] of text.matchAll(/(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|(\S*))/g)) {
    const value = (quoted ?? bare).replace(/\\(.)/g, "$1");
    if (name === "dbname") url.pathname = `/${encodeURIComponent(value)}`;
    else url.searchParams.set(name, value);
  }
  return url;
}

function unless(absence: string): (error: unknown) => undefined {
  return (error) => {
    const { code, name } = error as NodeJS.ErrnoException;
    if (code !== absence && name !== absence) throw error;
  };
}
