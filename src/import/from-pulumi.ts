import { createHash } from "node:crypto";
import type { Workspace } from "../engine/run/workspace.ts";
import { MANIFEST } from "../knowledge/other-tools/pulumi-kubernetes.ts";
import { type Output, objectKey } from "../state/model.ts";
import { toPlainJson } from "../values/json.ts";
import { StillpointError, suggestion } from "../values/problem.ts";
import { mask, mergeSecrets, secretsBelow } from "../values/secrets.ts";
import { mapRecord } from "../values/value.ts";
import type { Connection } from "./connection.ts";
import { finish } from "./finish.ts";
import { importedRecord } from "./found.ts";
import { type ImportOptions, type ImportResult, Refusal } from "./model.ts";
import { Addresses } from "./pulumi/addresses.ts";
import { takeBridged } from "./pulumi/bridged.ts";
import { type Imported, withDependencies } from "./pulumi/dependencies.ts";
import { namesakeFinder, wasImported } from "./pulumi/doomed.ts";
import { isKubernetes, takeManifest, whyNoManifest } from "./pulumi/kubernetes.ts";
import { Providers } from "./pulumi/providers.ts";
import { recordedRenames } from "./pulumi/raw-state.ts";
import { byUrn, isProvider, isStack, labelOf, type PulumiResource, readStack } from "./pulumi/stack.ts";
import { isBridged, typeOf } from "./pulumi/types.ts";
import { type Session, schemaOf, withSession } from "./session.ts";

export interface PulumiImportOptions extends ImportOptions {
  /** The Terraform type of each Pulumi type for which the user names one. */
  readonly types?: ReadonlyMap<string, string>;
}

/** A Pulumi resource, with the provider, type and address that it gets here. */
interface MappedResource {
  readonly resource: PulumiResource;
  readonly connection: Connection;
  readonly type: string;
  readonly address: string;
}

/** Takes over the objects in a Pulumi stack's export. It writes nothing to a cloud. */
export async function importPulumi(
  workspace: Workspace,
  file: string,
  options: PulumiImportOptions,
): Promise<ImportResult> {
  const { types = new Map<string, string>() } = options;
  const resources = await readStack(file);
  const objects = resources.filter((each) => each.custom && !isProvider(each));
  if (objects.length === 0) throw new StillpointError(`${file} holds no resources.`);
  requireUsed(types, objects);
  return withSession(workspace, options, async (session) => {
    session.takeFrom({ lineage: fingerprintOf(objects), serial: 0 });
    const current = byUrn(resources);
    const addresses = new Addresses(current);
    const providers = new Providers(resources, session.connections);
    const mapped: MappedResource[] = [];
    const namesakeOf = namesakeFinder(objects);
    for (const resource of objects) {
      const message = whyLeftAlone(resource, resource.delete ? namesakeOf(resource) : undefined);
      if (message) {
        session.warnings.push({ address: labelOf(resource), message });
        continue;
      }
      try {
        const given = types.get(resource.type);
        requireImportable(resource, current);
        const connection = await providers.connect(resource, given);
        const type = terraformTypeOf(resource, connection, given);
        mapped.push({ resource, connection, type, address: addresses.of(resource, type) });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        session.failures.push({ address: labelOf(resource), message: error.message });
      }
    }
    const imported = await session.each(withoutFinished(session, mapped), (one) => takeOver(session, one, providers));
    return finish(session, withDependencies(imported, current, addresses), outputsOf(resources));
  });
}

/** An export has no lineage or serial, so it is known by its objects. */
function fingerprintOf(objects: readonly PulumiResource[]): string {
  const names = objects.map(({ urn, id }) => `${urn}::${id}`).sort();
  return createHash("sha256").update(names.join("\n")).digest("hex");
}

function whyLeftAlone({ external, delete: isDoomed }: PulumiResource, namesake: PulumiResource | undefined) {
  if (external && isDoomed) return "Pulumi used to read another object under this name. That one is left alone.";
  if (external) return "Pulumi only read it, so it is not imported. The program holds the values that it last gave.";
  if (!namesake) return undefined;
  return `Pulumi was to delete an old object that has the id of ${labelOf(namesake)}, which is in use. It is left alone. If it is another object, delete it yourself.`;
}

function withoutFinished(session: Session, all: readonly MappedResource[]): MappedResource[] {
  const isRepeat = wasImported(all, session.state);
  return all.filter((one) => {
    const { resource, address } = one;
    if (!resource.delete) return !session.hasLeft(address);
    if (!isRepeat(one)) return !session.hasLeft(objectKey({ address, deposed: deposedKey(resource) }));
    if (session.state.resources.has(objectKey({ address, deposed: deposedKey(resource) }))) return true;
    session.warnings.push({
      address,
      message: "The stack was imported before, so its old object is not deleted again.",
    });
    return false;
  });
}

function requireUsed(types: ReadonlyMap<string, string>, objects: readonly PulumiResource[]): void {
  const tokens = [...new Set(objects.map(({ type }) => type))];
  const unused = [...types.keys()].find((token) => !tokens.includes(token));
  if (unused !== undefined)
    throw new StillpointError(`--type names ${unused}, which the export does not have.${suggestion(unused, tokens)}`);
}

function requireImportable(resource: PulumiResource, current: ReadonlyMap<string, PulumiResource>) {
  const { type, urn, inputs, outputs, viewOf, isUnrecorded } = resource;
  if (resource.operation === "importing")
    throw new Refusal("Pulumi was stopped while importing it, and has no state for it. Import it by its id.");
  const obstacle = isKubernetes(resource) && whyNoManifest(resource);
  if (obstacle) throw new Refusal(obstacle);
  if (viewOf) throw new Refusal("It only shows a part of another resource, which holds its state.");
  if (!isKubernetes(resource) && !isBridged(type))
    throw new Refusal("Its provider is Pulumi's own, and is not built on a Terraform provider.");
  if (inputs.isOpaque || outputs.isOpaque) throw new Refusal("It holds a kind of value that Stillpoint cannot read.");
  if (resource.delete || current.get(urn) === resource) return;
  throw new Refusal(
    isUnrecorded
      ? "Pulumi was stopped while creating a replacement for it. Look for that second object, and delete it."
      : "The export has two resources with its URN. Run `pulumi state repair`, and export again.",
  );
}

function terraformTypeOf(resource: PulumiResource, { schemas }: Connection, given: string | undefined): string {
  if (isKubernetes(resource)) return MANIFEST.type;
  const { type: token, inputs, outputs } = resource;
  const properties = { ...inputs.values, ...outputs.values };
  return typeOf({ token, properties, renames: recordedRenames(outputs), given }, schemas);
}

async function takeOver(session: Session, mapped: MappedResource, providers: Providers): Promise<Imported> {
  const { resource, connection, type, address } = mapped;
  const schema = schemaOf(connection, type);
  const region = providers.setting(resource, "region") ?? connection.config.region ?? null;
  const { object, secrets, pathOf, warnings, ...taken } = isKubernetes(resource)
    ? await takeManifest(resource, connection, schema)
    : await takeBridged(resource, connection, { type, schema, region });
  const plain = importedRecord(mapped, connection, schema, object);
  const record = {
    ...plain,
    deposed: resource.delete ? deposedKey(resource) : undefined,
    tainted: resource.taint || undefined,
    protect: (resource.protect && !resource.delete) || undefined,
    retainOnDelete: resource.retainOnDelete || undefined,
    secrets: mergeSecrets(plain.secrets, secrets),
  };
  const { resources, pending } = session.state;
  const absence = resource.isUnrecorded ? "maybe-created" : resource.pendingReplacement ? "deleted" : undefined;
  if (absence && (resources.has(address) || pending.has(address))) session.present.push(address);
  else if (!absence) (session.holds(record) ? session.present : session.imported).push(objectKey(record));
  const remarks = [...warnings, ...unfinished(resource).map((message) => ({ message }))];
  session.warnings.push(...remarks.map((remark) => ({ ...remark, address: objectKey(record) })));
  return { resource, pathOf, found: { ...taken, record, connection, block: schema.block, absence } };
}

/** The same on every run, so that a second import finds the first one's record. */
function deposedKey({ id, outputs }: PulumiResource): string {
  const { values, secrets } = outputs;
  return createHash("sha256")
    .update(toPlainJson([id ?? null, mask(values, secrets)]))
    .digest("hex")
    .slice(0, 8);
}

function unfinished(resource: PulumiResource): string[] {
  const { operation, initErrors, retainOnDelete, protect } = resource;
  return [
    resource.delete &&
      `Pulumi had replaced it, so the next apply ${retainOnDelete ? "forgets" : "deletes"} it${protect ? ", though it was protected" : ""}.`,
    resource.taint && `It is tainted, so the next apply replaces it${protect ? " once you lift its protection" : ""}.`,
    resource.pendingReplacement && "Pulumi deleted it and did not make its replacement, so the next apply creates it.",
    operation === "creating" &&
      "Pulumi was stopped while creating it. The next plan looks for it before making another.",
    operation === "updating" && "Pulumi was stopped while updating it. The program has the values from before.",
    operation === "deleting" && "Pulumi was stopped while deleting it. Take it out of the program to finish that.",
    initErrors.length > 0 && "Pulumi created it with errors. Check that it works.",
  ].filter((message) => typeof message === "string");
}

function outputsOf(resources: readonly PulumiResource[]): Record<string, Output> {
  const { values = {}, secrets = [] } = resources.find(isStack)?.outputs ?? {};
  return mapRecord(values, (value, name) => ({ value, secrets: secretsBelow(secrets, [name]) }));
}
