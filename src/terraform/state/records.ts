import { splitPrivate } from "../../providers/plugin/private-data.ts";
import { objectKey, type ResourceRecord, type State } from "../../state/model.ts";
import { type TerraformState, terraformOutputs } from "../../state/terraform.ts";
import { ANY, type Path } from "../../values/path.ts";
import { StillpointError } from "../../values/problem.ts";
import type { Type } from "../../values/schema.ts";
import { Dynamic, isObject, mapRecord, type ObjectValue } from "../../values/value.ts";
import { keyText } from "../addresses.ts";
import { TERRAFORM_PROVIDER } from "../builtin/source.ts";
import type { ModuleConfig } from "../config/model.ts";
import { sourceOf } from "../requirements.ts";
import type { TerraformProvider } from "./addresses.ts";
import { dependencyFinder, objectsOf, type TerraformObject } from "./objects.ts";

/** A Terraform state as the state of its own configuration. No provider is needed, since each plan upgrades a record. */
export function inheritedState(state: TerraformState, root: ModuleConfig): State {
  const { objects, failures } = objectsOf(state);
  // An object that is left out would be made a second time.
  if (failures.length > 0) throw new StillpointError(failures);
  const configured = new Set([...root.providers.values()].map(({ name }) => sourceOf(root, name)));
  const dependenciesOf = dependencyFinder(objects);
  const records = objects.map((object) => {
    const { source } = object.provider;
    const alias = aliasOf(object.provider);
    const bare = (alias === undefined && !configured.has(source)) || undefined;
    const direct = dependenciesOf(object).filter((group) => group.direct);
    return {
      ...inheritedRecord(object),
      provider: { source, alias, version: "", bare },
      dependencies: direct.flatMap(({ addresses }) => addresses),
    };
  });
  const resources = new Map(records.map((record) => [objectKey(record), record]));
  const outputs = terraformOutputs(state);
  return { lineage: state.lineage || "terraform", serial: state.serial, resources, pending: new Map(), outputs };
}

/** All that does not depend on how the program names its providers and resources. */
function inheritedRecord(object: TerraformObject): Omit<ResourceRecord, "provider" | "dependencies"> {
  const { address, deposed, type, stored, tainted, secrets, provider } = object;
  const { own, ours: ledger } = splitPrivate(Buffer.from(stored.private ?? "", "base64"));
  return {
    ...stored,
    private: Buffer.from(own).toString("base64") || undefined,
    ledger,
    // A plugin reads the stored form itself.
    attributes: withTypes(stored.attributes, () => provider.source === TERRAFORM_PROVIDER),
    address,
    deposed,
    type,
    tainted: tainted || undefined,
    secrets: secrets.map(anyIndex),
    receipts: [],
    inherited: true,
  };
}

/** As the providers of a running configuration are named. */
function aliasOf({ calls, alias, key }: TerraformProvider): string | undefined {
  const parts = [...calls.map((call) => `module.${call}`), alias].filter(Boolean);
  return parts.length > 0 ? parts.join(".") + keyText(key) : undefined;
}

/** A state holds a dynamic attribute as `{value, type}`. */
export function withTypes(attributes: ObjectValue, isDynamic: (name: string) => boolean): ObjectValue {
  return mapRecord(attributes, (stored, name) =>
    isDynamic(name) && isObject(stored) && stored.type
      ? new Dynamic(stored.type as Type, stored.value ?? null)
      : stored,
  );
}

/** Only a schema tells a list from a set, whose members have no place of their own. */
function anyIndex(path: Path): Path {
  return path.map((step) => (typeof step === "number" ? ANY : step));
}
