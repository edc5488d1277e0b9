import { importIdOf } from "../../knowledge/conventions/import-ids.ts";
import { partsOfKubeconfig } from "../../knowledge/other-tools/kubeconfig.ts";
import {
  fieldManagerOf,
  MANIFEST,
  manifestOf,
  manifestPath,
  manifestSecrets,
  wasAppliedByServer,
  whyNotOneObject,
} from "../../knowledge/other-tools/pulumi-kubernetes.ts";
import { partsOf } from "../../knowledge/other-tools/pulumi-types.ts";
import { conform } from "../../values/conform.ts";
import { valueAt } from "../../values/path.ts";
import { blockType, inferType, type Schema } from "../../values/schema.ts";
import { isSecret } from "../../values/secrets.ts";
import { Dynamic, type ObjectValue, unwrap } from "../../values/value.ts";
import { configFrom } from "../arguments/slots.ts";
import { Trial } from "../arguments/trial.ts";
import type { Connection } from "../connection.ts";
import { Refusal } from "../model.ts";
import type { Settings } from "../settings.ts";
import { optionsOf } from "./options.ts";
import type { PulumiResource } from "./stack.ts";
import type { Taken } from "./taken.ts";
import type { Properties } from "./values.ts";

// Pulumi's Kubernetes provider is not bridged, so its state cannot be converted. Its inputs are manifests, though.

export const isKubernetes = ({ type }: PulumiResource) => partsOf(type).package === "kubernetes";

/** Why no manifest can stand for it. */
export function whyNoManifest(resource: PulumiResource): string | undefined {
  const { type, inputs, ignoreChanges, isUnrecorded, pendingReplacement, delete: isDoomed } = resource;
  const byType = whyNotOneObject(type, inputs.values);
  if (byType) return byType;
  if (ignoreChanges.length > 0)
    return "It has ignoreChanges, and a manifest would send those fields with every update.";
  if (isUnrecorded || pendingReplacement || isDoomed) return "Pulumi has not finished with it. Run `pulumi up` first.";
  return undefined;
}

/** Reads the object from its cluster, and takes it only if it is the recorded one and its manifest plans no change. */
export async function takeManifest(resource: PulumiResource, connection: Connection, schema: Schema): Promise<Taken> {
  const { block } = schema;
  const { inputs, outputs } = resource;
  const recorded = outputs.values;
  const manifest = manifestOf(inputs.values, recorded);
  const id = importIdOf({ type: MANIFEST.type, provider: connection.draft, planned: { manifest } });
  if (!id) throw new Refusal("The export lacks its apiVersion, kind or name.");
  const { value: live } = await connection.lookUp(MANIFEST.type, id);
  if (!live) throw new Refusal("It is not in the cluster that its provider reaches.");
  if ((await uidOf(connection, manifest)) !== valueAt(recorded, ["metadata", "uid"]))
    throw new Refusal("The cluster has another object of its name. Check which cluster the provider reaches.");

  const declared = { manifest: new Dynamic(inferType(manifest), manifest), field_manager: fieldManagerOf(recorded) };
  const object = { attributes: { ...live.attributes, ...declared } };
  const isWritten = ([name]: readonly (string | number)[]) => String(name) in declared;
  const config = configFrom(block, object.attributes, ({ pattern }) => isWritten(pattern));
  const changes = await new Trial(connection, MANIFEST.type, block, object).changes(config);
  if (changes?.length !== 0)
    throw new Refusal("As a manifest it would plan a change, since the cluster has it otherwise than it was written.");

  const { options, warnings } = optionsOf(resource, blockType(block), {});
  return {
    object,
    secrets: manifestSecrets(inputs.values, [...inputs.secrets, ...outputs.secrets]),
    options,
    warnings: wasAppliedByServer(recorded) ? warnings : [...warnings, CLIENT_SIDE],
    isWritten,
    pathOf: manifestPath,
  };
}

const CLIENT_SIDE = {
  message: "Pulumi made it by client-side apply, so an edit will conflict with the manager that owns its fields.",
  detail:
    "Set `field_manager: { force_conflicts: true }` for that edit. A field that you take out stays in the cluster, unless you have changed it before.",
};

/** A manifest's own state leaves the uid out. */
async function uidOf(connection: Connection, { apiVersion = null, kind = null, metadata = null }: ObjectValue) {
  const block = connection.schemas.get("data", MANIFEST.lookup)?.block ?? { fields: {} };
  const name = { name: valueAt(metadata, ["name"]), namespace: valueAt(metadata, ["namespace"]) };
  const { config } = conform(block, { api_version: apiVersion, kind, metadata: name }, []);
  const { value } = await connection.readData(MANIFEST.lookup, config);
  return unwrap(valueAt(value, ["object", "metadata", "uid"]));
}

/** Pulumi takes a kubeconfig's text or its path. Terraform's provider takes its path or its parts. */
export function clusterSettings({ values, secrets }: Properties): Settings {
  const { kubeconfig: given, context = null, cluster = null } = values;
  if (typeof given === "string" && /[\n{]/.test(given)) {
    const config = partsOfKubeconfig(given, context, cluster);
    if (!config)
      throw new Refusal("Its provider's kubeconfig names no cluster. Declare the provider in a program first.");
    // Credentials are known by their names, but a command's may stand anywhere.
    return { config, secrets: isSecret(secrets, ["kubeconfig"]) ? [["exec", "env"]] : [], unresolved: [] };
  }
  const config = { config_path: given || null, config_context: context, config_context_cluster: cluster };
  return { config, secrets: [], unresolved: [] };
}
