import { createServer as createProxy } from "node:http";
import { createServer, request, type Server } from "node:https";
import { type Kubernetes, listen, type Moto } from "../../support/index.ts";
import { machinesOf, serverCertificateOf } from "./kubeadm-account.ts";
import { Kubelets } from "./kubelets.ts";

/**
 * moto's machines run nothing, so this proxy leads the cluster's address to a real API server, on which each machine
 * is a Ready node. Only a client certificate from the cluster's authority gets in.
 */
export async function startKubeadmEndpoint(moto: Moto, { api, config }: Kubernetes) {
  const joined = new Set<string>();
  let door: Server | undefined;
  let isDown = false;
  const open = async () => {
    if (isDown) throw new Error("The API is down.");
    const machines = await machinesOf(moto);
    for (const { id, documents, userData } of machines) {
      if (joined.has(id) || Object.keys(documents).length === 0) continue;
      joined.add(id);
      const version = /release\/(v[^/]+)/.exec(userData)?.[1];
      await new Kubelets(api).register(id, { isControlPlane: "InitConfiguration" in documents, version });
    }
    const member = machines.find(({ documents }) => documents.InitConfiguration);
    if (!member) throw new Error("No control plane machine has started.");
    door ??= createServer({ ...(await serverCertificateOf(moto, member)), requestCert: true }, (incoming, response) => {
      const headers = { ...incoming.headers, authorization: `Bearer ${config.token}` };
      const options = { method: incoming.method, headers, rejectUnauthorized: false };
      const forwarded = request(config.host + incoming.url, options, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
      );
      incoming.pipe(forwarded.on("error", () => response.destroy()));
    });
    return door;
  };
  const proxy = createProxy().on("connect", (_request, socket) => {
    socket.on("error", () => {});
    open().then(
      (server) => {
        socket.write("HTTP/1.1 200 OK\r\n\r\n");
        server.emit("connection", socket);
      },
      () => socket.end("HTTP/1.1 502 Bad Gateway\r\n\r\n"),
    );
  });
  const { url, stop } = await listen(proxy);
  const setDown = (down: boolean) => {
    isDown = down;
  };
  return { env: { HTTPS_PROXY: url }, stop, setDown };
}
