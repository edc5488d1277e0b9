import { objectKey } from "../../state/model.ts";
import { type TerraformState, terraformOutputs } from "../../state/terraform.ts";
import { dependencyFinder, type TerraformObject, terraformAddress } from "../../terraform/state/objects.ts";
import { blockType } from "../../values/schema.ts";
import { mergeSecrets } from "../../values/secrets.ts";
import { finish } from "../finish.ts";
import { type Found, importedRecord } from "../found.ts";
import type { ImportResult } from "../model.ts";
import { secretPattern } from "../secrets.ts";
import { type Session, schemaOf } from "../session.ts";
import type { Configuration } from "./configuration.ts";
import { importableObjects, providerNameOf } from "./names.ts";
import { settingsOf } from "./provider-settings.ts";

/** Without a configuration to translate, the program is worked out from the objects' values. */
export async function importValues(
  session: Session,
  state: TerraformState,
  configuration: Configuration,
): Promise<ImportResult> {
  const { objects: all, failures } = importableObjects(state);
  const hasCarriedOn = session.hasApplied(all.filter(({ deposed }) => deposed).map(({ address }) => address));
  const objects = all.filter((object) => !(object.deposed && hasCarriedOn) && !session.hasLeft(objectKey(object)));
  session.failures.push(...failures);
  warnOfWhatStaysBehind(session, state, configuration);
  for (const { provider } of objects) {
    const name = providerNameOf(provider);
    await session.connections.prepare(name, () =>
      settingsOf(provider, configuration, state, (version) => session.connections.settingsSchema(name, version)),
    );
  }
  const dependenciesOf = dependencyFinder(objects);
  const found = await session.each(objects, async (object): Promise<Found> => {
    const taken = await takeOver(session, object, configuration);
    return { ...taken, dependencies: dependenciesOf(object) };
  });
  return finish(session, found, terraformOutputs(state));
}

async function takeOver(session: Session, object: TerraformObject, configuration: Configuration): Promise<Found> {
  const { address, type, name, module, deposed, tainted } = object;
  const connection = session.connections.get(providerNameOf(object.provider));
  const schema = schemaOf(connection, type);
  const { block } = schema;
  const written = configuration.written(module.calls, `${type}.${name}`, block);
  const plain = importedRecord(object, connection, schema, (await connection.upgrade(type, object.stored)).value);
  const marked = object.secrets.map((path) => secretPattern(blockType(block), path));
  const protect = (!deposed && written?.options.protect) || undefined;
  const record = {
    ...plain,
    deposed,
    protect,
    tainted: tainted || undefined,
    secrets: mergeSecrets(plain.secrets, marked),
  };
  (session.holds(record) ? session.present : session.imported).push(objectKey(record));
  if (deposed) session.warnings.push({ address, message: `The next apply deletes its deposed object ${deposed}.` });
  else if (tainted) session.warnings.push({ address, message: "It is tainted, so the next apply replaces it." });
  // The configuration is exact, while state also marks all that a create_before_destroy resource depends on.
  const options = written?.options ?? { createBeforeDestroy: object.createBeforeDestroy };
  return { record, connection, block, options, isWritten: written?.isWritten };
}

function warnOfWhatStaysBehind(session: Session, state: TerraformState, configuration: Configuration) {
  for (const resource of state.resources.filter(({ mode }) => mode === "data")) {
    const message = "A data source is not imported. The program holds the values that it last gave.";
    session.warnings.push({ address: terraformAddress(resource), message });
  }
  const { files, variables } = configuration.tree.config;
  session.warnings.push(...configuration.warnings, ...configuration.assumptions([...variables.keys()]));
  if (configuration.missing.length > 0)
    session.warnings.push({
      message:
        "The configuration is not translated, since its modules cannot be loaded. The program holds the objects' values.",
    });
  if (files.length > 0) return;
  session.warnings.push({
    message: `There is no Terraform configuration in ${configuration.folder}.`,
    detail: "Provider settings, prevent_destroy and ignore_changes are not in a state. Name the folder with --config.",
  });
}
