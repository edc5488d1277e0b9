import type { Workspace } from "../engine/run/workspace.ts";
import { normalizeSource } from "../providers/source-names.ts";
import { parseAddress } from "../values/address.ts";
import { StillpointError } from "../values/problem.ts";
import { finish } from "./finish.ts";
import { type Found, importedRecord } from "./found.ts";
import { addressFault, type Wanted } from "./id-list.ts";
import { type ImportOptions, type ImportResult, type ProviderName, Refusal } from "./model.ts";
import { type Session, schemaOf, withSession } from "./session.ts";
import { NO_SETTINGS } from "./settings.ts";

interface Lookup extends Omit<Wanted, "provider"> {
  readonly type: string;
  readonly provider: ProviderName;
}

/** Looks objects up by id. Each is recorded as it is found, so a second run takes up where the first stopped. */
export async function importByIds(
  workspace: Workspace,
  wanted: readonly Wanted[],
  options: ImportOptions,
): Promise<ImportResult> {
  const fault = wanted.map(({ address }) => addressFault(address)).find(Boolean);
  if (fault) throw new StillpointError(fault);
  return withSession(workspace, options, async (session) => {
    const lookups: Lookup[] = [];
    for (const item of wanted) {
      const type = parseAddress(item.address)?.type ?? "";
      const provider = providerFor(session, item, type);
      await session.connections.prepare(provider, async () => NO_SETTINGS);
      lookups.push({ ...item, type, provider });
    }
    return finish(session, await session.each(lookups, (lookup) => lookUp(session, lookup)), {});
  });
}

async function lookUp(session: Session, lookup: Lookup): Promise<Found> {
  const { address, id, type } = lookup;
  const connection = session.connections.get(lookup.provider);
  const schema = schemaOf(connection, type);
  const found = { connection, block: schema.block, options: {} };
  const earlier = session.state.resources.get(address);
  const isSameProvider =
    earlier?.provider.version === connection.providerPackage.version &&
    earlier.provider.alias === lookup.provider.alias;
  if (isSameProvider && earlier.attributes.id === id) {
    session.present.push(address);
    return { ...found, record: earlier };
  }
  const { value: object } = await connection.lookUp(type, id);
  if (!object) throw new Refusal(`There is no ${type} with the id "${id}".`);
  const record = importedRecord(lookup, connection, schema, object);
  if (session.holds(record)) {
    session.present.push(address);
    return {
      ...found,
      record: {
        ...record,
        tainted: earlier?.tainted,
        protect: earlier?.protect,
        retainOnDelete: earlier?.retainOnDelete,
      },
    };
  }
  session.noteObject(record);
  await session.record([{ op: "put", record }]);
  session.imported.push(address);
  return { ...found, record };
}

/** A short name, such as the `aws` that a type begins with, means a provider that is declared, or else HashiCorp's. */
function providerFor({ existing, connections }: Session, { address, provider }: Wanted, type: string): ProviderName {
  const declared = provider === undefined ? existing?.resources.get(address) : undefined;
  if (declared) return declared;
  const [, name = "", alias] = /^((?:.*\/)?[^.]*)(?:\.(.+))?$/.exec(provider ?? type.split("_")[0] ?? "") ?? [];
  const known = connections.known.filter(
    ({ source }) => source === normalizeSource(name) || source.endsWith(`/${name}`),
  );
  const source = known[0]?.source ?? normalizeSource(name);
  const aliases = known.map((one) => one.alias);
  if (aliases.includes(alias) || (alias === undefined && aliases.length === 0)) return { source, alias };
  throw new StillpointError({
    address,
    message: `No configuration of ${source} is declared ${alias === undefined ? "without an alias" : `as "${alias}"`}.`,
    detail: "Name one as --provider NAME.ALIAS. Aliases come from the program, or from --providers FILE.",
  });
}
