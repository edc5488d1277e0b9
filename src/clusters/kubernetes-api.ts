import type { ConnectionOptions } from "node:tls";
import type { HandlerContext } from "../index.ts";

/** Under the `kubernetes` provider's names. */
interface Credentials {
  readonly host: string;
  readonly cluster_ca_certificate: string;
  /** The name that the server's certificate must have, if not the host's. */
  readonly tls_server_name?: string;
  readonly token?: string;
  readonly client_certificate?: string;
  readonly client_key?: string;
}

interface Call {
  readonly signal: AbortSignal;
  readonly body?: object;
  /** The one refusal that is not an error. */
  readonly expected?: number;
}

export interface KubernetesApi {
  /** Undefined for the expected refusal. A PATCH is a merge patch. */
  call<Reply = object>(method: string, path: string, call: Call): Promise<Reply | undefined>;
  close(): Promise<void>;
}

/** The server refused, or could not be reached. */
export class KubernetesError extends Error {}

export const NOT_FOUND = 404;
const TIMEOUTS = { headersTimeout: 30_000, bodyTimeout: 30_000 };

export async function connectKubernetes(credentials: Credentials, env: HandlerContext["env"]): Promise<KubernetesApi> {
  const { host, token, cluster_ca_certificate: ca, client_certificate: cert, client_key: key } = credentials;
  const { EnvHttpProxyAgent, request } = await import("undici");
  const { checkServerIdentity } = await import("node:tls");
  const tls: ConnectionOptions = {
    ca,
    cert,
    key,
    checkServerIdentity: (name, found) => checkServerIdentity(credentials.tls_server_name ?? name, found),
  };
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: "",
    httpsProxy: env.HTTPS_PROXY ?? env.https_proxy ?? "",
    noProxy: env.NO_PROXY ?? env.no_proxy ?? "",
    connect: tls,
    requestTls: tls,
  });
  return {
    close: () => dispatcher.close(),
    async call(method, path, { signal, body, expected }) {
      const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
      const headers = { "content-type": type, ...(token && { authorization: `Bearer ${token}` }) };
      const options = { ...TIMEOUTS, dispatcher, method, headers, signal, body: JSON.stringify(body) };
      try {
        const reply = await request(host + path, options);
        const text = await reply.body.text();
        if (reply.statusCode === expected) return undefined;
        if (reply.statusCode < 300) return JSON.parse(text);
        const isStatus = reply.headers["content-type"] === "application/json";
        throw new Error(`${reply.statusCode}: ${isStatus ? explain(JSON.parse(text)) : text}`);
      } catch (error) {
        signal.throwIfAborted();
        const { message, code } = error as NodeJS.ErrnoException;
        throw new KubernetesError(`${method} ${host}${path} gave ${message || code}`);
      }
    },
  };
}

function explain({ message, details }: { message?: string; details?: { causes?: { message: string }[] } }): string {
  return [message, ...(details?.causes ?? []).map((cause) => cause.message)].join(" ");
}
