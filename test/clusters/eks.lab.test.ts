import { EC2 } from "@aws-sdk/client-ec2";
import { EKS } from "@aws-sdk/client-eks";
import { IAM } from "@aws-sdk/client-iam";
import { expect, test } from "vitest";
import { actionsOf, checkConverged, checkQuiet, createProject, startKubernetes, startMoto } from "../support/index.ts";
import { useServer } from "../support/use-server.ts";
import { startEksEndpoint } from "./support/eks-endpoint.ts";
import { FaithfulEks, LATEST_ADDON } from "./support/faithful-eks.ts";
import { storedText } from "./support/stored.ts";

const SPEC = "cluster.yaml";
const ACCOUNT = "/api/v1/namespaces/dns/serviceaccounts/external-dns";
const GENERAL = { clusterName: "shop", nodegroupName: "general" };

const moto = useServer(() => startMoto({ MOTO_IAM_LOAD_MANAGED_POLICIES: "true" }));
const kubernetes = useServer(startKubernetes);
const endpoint = useServer(() => startEksEndpoint(kubernetes()));

test("an eksctl spec is created, edited and destroyed", async () => {
  const faithful = new FaithfulEks(endpoint());
  moto().intercept(faithful.hook);
  const [eks, ec2, iam] = [new EKS(moto().clientConfig), new EC2(moto().clientConfig), new IAM(moto().clientConfig)];
  const project = await createProject({ example: "clusters/eks", servers: [moto()] });
  const describe = async () => (await eks.describeCluster({ name: "shop" })).cluster;

  await project.apply(SPEC);
  const created = await describe();
  expect(created).toMatchObject({ version: "1.33", resourcesVpcConfig: { endpointPrivateAccess: true } });
  expect(created?.resourcesVpcConfig?.subnetIds).toHaveLength(6);
  expect((await eks.describeNodegroup({ ...GENERAL, nodegroupName: "batch" })).nodegroup).toMatchObject({
    amiType: "AL2023_ARM_64_STANDARD",
    capacityType: "SPOT",
    scalingConfig: { minSize: 0, desiredSize: 0, maxSize: 6 },
    taints: [{ key: "workload", value: "batch", effect: "NO_SCHEDULE" }],
  });
  expect(faithful.objects.get("/clusters/shop/addons/coredns")).toMatchObject({ addonVersion: LATEST_ADDON });

  const { Role: role } = await iam.getRole({ RoleName: "shop-us-east-1-dns.external-dns" });
  const issuer = created?.identity?.oidc?.issuer?.replace("https://", "");
  expect(JSON.parse(decodeURIComponent(role?.AssumeRolePolicyDocument ?? "")).Statement[0].Condition).toEqual({
    StringEquals: {
      [`${issuer}:sub`]: "system:serviceaccount:dns:external-dns",
      [`${issuer}:aud`]: "sts.amazonaws.com",
    },
  });
  expect(await kubernetes().api("GET", ACCOUNT)).toMatchObject({
    metadata: { annotations: { "eks.amazonaws.com/role-arn": role?.Arn } },
  });
  expect(endpoint().tokens.size).toBeGreaterThan(0);
  expect(storedText(project)).not.toContain("k8s-aws-v1");

  // The count is the autoscaler's, and a label is not.
  await eks.updateNodegroupConfig({ ...GENERAL, scalingConfig: { desiredSize: 5 } });
  await checkConverged(project, {
    flags: [SPEC],
    drift: () => eks.updateNodegroupConfig({ ...GENERAL, labels: { addOrUpdateLabels: { stray: "yes" } } }),
    shows: { 'node-group["general"]/aws_eks_node_group.main': "update" },
  });

  project.edit("environment: development\n    team: storefront", "environment: production\n    team: checkout", SPEC);
  const retagging = actionsOf(await project.plan(SPEC));
  expect(retagging["aws_eks_cluster.main"]).toBe("update");
  expect(new Set(Object.values(retagging))).toEqual(new Set(["update"]));
  const callsBefore = moto().calls.length;
  await project.apply(SPEC);
  expect(await describe()).toMatchObject({
    createdAt: created?.createdAt,
    tags: { environment: "production", team: "checkout" },
  });
  const rolls = moto()
    .calls.slice(callsBefore)
    .filter(({ action, path }) => /CreateLaunchTemplate|update-version/.test(action + path));
  expect(rolls).toEqual([]);

  // The network add-on would run on, without its role.
  const spec = project.read(SPEC);
  project.write({ [SPEC]: spec.replace(/.*name: vpc-cni.*\n/, "") });
  expect(await project.run("apply", SPEC, "--yes")).toMatchObject({
    status: 1,
    output: expect.stringContaining('running, which uses addon["vpc-cni"]/aws_iam_role.workload'),
  });
  expect(faithful.objects.has("/clusters/shop/addons/vpc-cni")).toBe(true);
  const addon = 'addon["vpc-cni"]/aws_eks_addon.main';
  expect(actionsOf(await project.plan(SPEC, "--target", addon, "--target", "node-group"))).toEqual({
    [addon]: "delete",
  });
  project.write({ [SPEC]: spec });

  await ec2.createKeyPair({ KeyName: "operations" });
  project.edit("version: 1.33", "version: 1.35", SPEC);
  expect(await project.run("plan", SPEC)).toMatchObject({
    status: 1,
    output: expect.stringContaining("version cannot go from 1.33 to 1.35"),
  });
  project.edit("version: 1.35", "version: 1.34", SPEC);
  project.edit("volumeSize: 50", "volumeSize: 60\n    ssh: { publicKeyName: operations }", SPEC);
  project.write({ [SPEC]: project.read(SPEC).replace(/ {2}serviceAccounts:\n.*\n.*\n/, "") });
  await project.apply(SPEC);
  expect((await eks.describeNodegroup(GENERAL)).nodegroup).toMatchObject({
    version: "1.34",
    launchTemplate: { version: "2" },
    scalingConfig: { desiredSize: 5 },
  });
  expect((await ec2.describeKeyPairs()).KeyPairs?.map(({ KeyName }) => KeyName)).toEqual(["operations"]);
  expect(await kubernetes().api("GET", ACCOUNT)).toBeUndefined();
  expect(await kubernetes().api("GET", "/api/v1/namespaces/dns")).toMatchObject({ status: { phase: "Active" } });
  await checkQuiet(project, SPEC);

  await project.destroy(SPEC);
  expect((await eks.listClusters()).clusters).toEqual([]);
  expect((await iam.listRoles()).Roles).toEqual([]);
  expect((await ec2.describeVpcs()).Vpcs?.filter(({ IsDefault }) => !IsDefault)).toEqual([]);
  expect([...faithful.objects.keys()]).toEqual([]);
});
