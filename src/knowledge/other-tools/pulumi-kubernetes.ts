import { type Path, valueAt } from "../../values/path.ts";
import type { Secrets } from "../../values/secrets.ts";
import { isList, isObject, mapRecord, type ObjectValue, type Value } from "../../values/value.ts";
import { partsOf } from "./pulumi-types.ts";

// How an object of Pulumi's Kubernetes provider is said to Terraform's.

export const MANIFEST = { type: "kubernetes_manifest", lookup: "kubernetes_resource" } as const;

/** Why no manifest can stand for a resource of this type. */
export function whyNotOneObject(type: string, inputs: ObjectValue): string | undefined {
  const { module, name } = partsOf(type);
  if (module === "helm.sh") return "A Helm release is not one manifest. Import it by its id, with the helm provider.";
  if (name.endsWith("Patch")) return "It patches an object that it does not own. A manifest would own all of it.";
  if (inputs.items !== undefined && name.endsWith("List")) return "A list is not one manifest.";
  return undefined;
}

/** The inputs, with what the server made of those that it does not keep. */
export function manifestOf(inputs: ObjectValue, outputs: ObjectValue): ObjectValue {
  const { metadata, stringData, ...given } = inputs;
  const { generateName, ...kept } = isObject(metadata) ? metadata : ({} as ObjectValue);
  const names = ["name", "namespace"].map((key) => [key, valueAt(outputs, ["metadata", key])] as const);
  const encoded = isObject(stringData) && mapRecord(stringData, (text) => Buffer.from(String(text)).toString("base64"));
  return {
    ...given,
    metadata: { ...kept, ...Object.fromEntries(names.filter(([, value]) => value)) },
    ...(encoded && { data: { ...(isObject(given.data) ? given.data : {}), ...encoded } }),
  };
}

/** Where one of Pulumi's properties is in the manifest's resource. */
export const manifestPath = (property: string): Path => ["manifest", property === "stringData" ? "data" : property];

/** `marked` are the secrets of Pulumi's inputs and outputs. */
export function manifestSecrets(inputs: ObjectValue, marked: Secrets): Secrets {
  const paths = [
    ...marked.filter(([first]) => !String(first).startsWith("__") && first !== "stringData"),
    ...(inputs.kind === "Secret" ? [["data"]] : []),
  ];
  return paths.flatMap((path) => [
    ["manifest", ...path],
    ["object", ...path],
  ]);
}

/** Under Pulumi's name, an edit meets no conflict, and a field that the manifest drops is removed. */
export function fieldManagerOf({ __fieldManager: name }: ObjectValue): Value {
  return typeof name === "string" ? [{ name, force_conflicts: null }] : [];
}

/** The server tells a manager's applies from its other writes, even under one name. */
export function wasAppliedByServer(recorded: ObjectValue): boolean {
  const { __fieldManager: name } = recorded;
  const entries = valueAt(recorded, ["metadata", "managedFields"]);
  if (typeof name !== "string" || !isList(entries)) return typeof name === "string";
  return entries.some((entry) => isObject(entry) && entry.manager === name && entry.operation === "Apply");
}
