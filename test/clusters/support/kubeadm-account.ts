import { readFileSync } from "node:fs";
import { join } from "node:path";
import { AutoScaling } from "@aws-sdk/client-auto-scaling";
import { EC2 } from "@aws-sdk/client-ec2";
import { labProgram, type Moto, runOrThrow, temporaryFolder, writeFiles } from "../../support/index.ts";

export interface Machine {
  readonly id: string;
  readonly group: string;
  readonly userData: string;
  /** The kubeadm documents that its user data writes, by kind. The script's variables are not filled in. */
  readonly documents: Readonly<Record<string, Document>>;
}

interface Document {
  readonly apiServer?: { readonly certSANs: readonly string[] };
  readonly localAPIEndpoint?: { readonly advertiseAddress: string; readonly bindPort: number };
}

/** The instances that moto's groups have started, each with the user data that EC2 would give it. */
export async function machinesOf({ clientConfig }: Moto): Promise<Machine[]> {
  const { AutoScalingGroups: groups = [] } = await new AutoScaling(clientConfig).describeAutoScalingGroups();
  const machines = groups.map(async ({ AutoScalingGroupName: group = "", Instances = [] }) => {
    const reply = await new EC2(clientConfig).describeLaunchTemplateVersions({ LaunchTemplateName: group });
    const userData = atob(reply.LaunchTemplateVersions?.at(-1)?.LaunchTemplateData?.UserData ?? "");
    const written = (userData.match(/^\{"apiVersion":"kubeadm.*/gm) ?? []).map((line) => JSON.parse(line));
    const documents = Object.fromEntries(written.map((document) => [document.kind, document]));
    return Instances.map(({ InstanceId: id = "" }) => ({ id, group, userData, documents }));
  });
  return (await Promise.all(machines)).flat();
}

/** The secret that a machine's user data names. */
export async function secretOf({ url }: Moto, { userData }: Machine): Promise<Record<string, string>> {
  const headers = {
    authorization: "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/secretsmanager/aws4_request",
    "x-amz-target": "secretsmanager.GetSecretValue",
    "content-type": "application/x-amz-json-1.1",
  };
  const reply = await fetch(url, { method: "POST", headers, body: /\{"SecretId".*?\}/.exec(userData)?.[0] });
  return JSON.parse(((await reply.json()) as { SecretString: string }).SecretString);
}

/** What kubeadm would issue to a member's API server: a certificate from the cluster's authority, for its names. */
export async function serverCertificateOf(moto: Moto, member: Machine, moreHosts: readonly string[] = []) {
  const { "ca.crt": ca = "", "ca.key": caKey = "" } = await secretOf(moto, member);
  const hosts = ["kubernetes", ...(member.documents.ClusterConfiguration?.apiServer?.certSANs ?? []), ...moreHosts];
  const names = hosts.map((host) => `${/^[\d.]+$/.test(host) ? "IP" : "DNS"}:${host}`);
  const cwd = temporaryFolder();
  writeFiles(cwd, { ca, caKey });
  const request = "req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -CA ca -CAkey caKey";
  const subject = ["-subj", "/CN=kube-apiserver", "-addext", `subjectAltName=${names.join(",")}`];
  await runOrThrow(labProgram("openssl"), [...request.split(" "), ...subject], { cwd, env: {} });
  return { ca, key: readFileSync(join(cwd, "key"), "utf8"), cert: readFileSync(join(cwd, "cert"), "utf8") };
}
