import { wordsOf } from "../../program/identifiers.ts";
import type { TerraformState } from "../../state/terraform.ts";
import { keyText } from "../../terraform/addresses.ts";
import { TERRAFORM_PROVIDER } from "../../terraform/builtin/source.ts";
import type { TerraformProvider } from "../../terraform/state/addresses.ts";
import { objectsOf, type TerraformObject } from "../../terraform/state/objects.ts";
import { formatAddress } from "../../values/address.ts";
import type { ProviderName } from "../model.ts";

/** Aliases are shared by the whole stack, so one that belongs to a module or has a key takes those into its name. */
export function providerNameOf({ source, calls, alias, key }: TerraformProvider): ProviderName {
  const words = [...calls, alias, key && wordsOf(key).join("_")].filter(Boolean);
  return { source, alias: words.join("_") || undefined };
}

/** In a TypeScript program, each module is a scope. */
function withProgramAddress(object: TerraformObject): TerraformObject {
  const { module, type, name, key } = object;
  const address = formatAddress({ scopes: module.scopes, kind: "resource", type, name: name + keyText(key) });
  return { ...object, address };
}

/** The objects that a program can declare without Terraform's files. */
export function importableObjects(state: TerraformState): ReturnType<typeof objectsOf> {
  const { objects, failures } = objectsOf(state);
  const isBuiltIn = ({ provider }: TerraformObject) => provider.source === TERRAFORM_PROVIDER;
  const message =
    "It is built into Terraform, and stands for nothing in a cloud. The built-in `command` can run its provisioners.";
  return {
    objects: objects.filter((object) => !isBuiltIn(object)).map(withProgramAddress),
    failures: [...failures, ...objects.filter(isBuiltIn).map(({ address }) => ({ address, message }))],
  };
}
