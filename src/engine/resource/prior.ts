import type { ObjectDeclaration } from "../../program/declarations.ts";
import { providerAddress } from "../../program/declarations.ts";
import type { Lookup } from "../../program/evaluate.ts";
import type { Intent, ResourceRecord, State } from "../../state/model.ts";
import { extended } from "../../values/extended.ts";
import { StillpointError } from "../../values/problem.ts";
import { isSecret } from "../../values/secrets.ts";
import { shellWord } from "../../values/shell-word.ts";
import { UNKNOWN, unwrap } from "../../values/value.ts";
import { loadKnowledge } from "../project/knowledge-files.ts";
import type { Run } from "../run/run.ts";
import { withoutEndedFights } from "./fights.ts";
import { addressesBefore, newRecord, type ResourceType, upgradeRecord, withSecrets } from "./records.ts";
import { findInterrupted } from "./recovery/interrupted.ts";
import { refreshOrFindRenamed } from "./recovery/renamed.ts";
import { compareObjects } from "./same-object.ts";
import { MustWait, type Prior } from "./steps.ts";

/** The addresses under which state may know a resource: its own, and earlier ones that nothing else has taken. */
export function addressesOf(run: Run, { address, lifecycle }: ObjectDeclaration): string[] {
  return [address, ...lifecycle.movedFrom.filter((earlier) => !run.program.find(earlier))];
}

export function storedRecordOf(run: Run, state: State, declaration: ObjectDeclaration): ResourceRecord | undefined {
  const [record, second] = addressesOf(run, declaration).flatMap((address) => state.resources.get(address) ?? []);
  if (record && second) {
    const move = declaration.args.kind === "computed" ? '"moved" block' : "movedFrom";
    throw new StillpointError(
      `It is moved from ${second.address}, but state also has ${record.address}. Drop the ${move} to have one deleted, or forget one with \`stillpoint state forget\`.`,
    );
  }
  return record;
}

/** Finds the object that a declaration stands for: in state, left by an interrupted create, or to be adopted. */
export async function findPrior(
  run: Run,
  state: State,
  declaration: ObjectDeclaration,
  resourceType: ResourceType,
  lookup: Lookup,
): Promise<Prior> {
  const { address } = declaration;
  const stored = storedRecordOf(run, state, declaration);
  if (stored) {
    const halfUpdated = stored.halfUpdated || state.pending.get(stored.address)?.action === "update" || undefined;
    const upgraded = extended(await upgradeRecord(resourceType, stored), {
      address,
      halfUpdated,
      formerAddresses: addressesBefore(stored, address, addressesOf(run, declaration)),
      receipts: withoutEndedFights(state, stored),
    });
    const refreshed = (await refreshOrFindRenamed(resourceType, upgraded, state, run.signal)) ?? undefined;
    const [was, is] = [stored.provider, resourceType.ref].map(providerAddress);
    if (!refreshed && was !== is) {
      throw new StillpointError(
        `It was made through ${was}, and ${is} does not find it. To delete the old object and make a new one, give the resource a new name. If it is really gone, use \`stillpoint state forget\`.`,
      );
    }
    if (refreshed || state.pending.get(stored.address)?.action !== "create") return { stored, upgraded, refreshed };
  }
  const adopted = declaration.lifecycle.adopt && (await adopt(run, declaration, resourceType, lookup));
  // The option may be left from long ago, and name the very object that a replacement has set aside.
  const isSetAside = (record: ResourceRecord) =>
    record.address === address && adopted?.refreshed && compareObjects(record, adopted.refreshed) !== "different";
  if (adopted && ![...state.resources.values()].some(isSetAside)) return adopted;
  const intent = addressesOf(run, declaration)
    .map((each) => state.pending.get(each))
    .find((each) => each?.action === "create");
  const found = intent && (await recover(run, state, declaration.provider, resourceType, intent));
  return found ? { stored, refreshed: { ...found, address }, adopts: displayId(found) } : { stored };
}

/** The object that an interrupted create left, if there is one. It earns no receipts, so its mismatches stay planned. */
export async function recover(
  run: Run,
  state: State,
  provider: ObjectDeclaration["provider"],
  resourceType: ResourceType,
  intent: Intent,
): Promise<ResourceRecord | undefined> {
  const { schemas } = await run.packages.open(provider);
  const held = [...state.resources.values()].filter(({ address }) => address === intent.address);
  const { facts } = await loadKnowledge(run.workspace.directory);
  const result = await findInterrupted(intent, resourceType.provider, schemas, facts, held);
  if (result.outcome === "absent") return undefined;
  if (result.outcome === "unknown") {
    const isInHcl = run.program.find(intent.address)?.args.kind === "computed";
    const adopt = isInHcl ? 'add an "import" block for it' : 'give the resource the option { adopt: "ID" }';
    const ways = `If it exists, ${adopt}. If not, run \`stillpoint state forget ${shellWord(intent.address)} --pending\`.`;
    throw new MustWait(
      `Its create was interrupted or got no clear answer, and its outcome is unknown. ${result.reason} ${ways}`,
      true,
    );
  }
  const { config, dependencies, secrets } = intent;
  return withSecrets(
    { ...newRecord(resourceType, intent.address, result.object), config, dependencies, adopted: true },
    secrets,
  );
}

async function adopt(
  run: Run,
  { address, lifecycle }: ObjectDeclaration,
  resourceType: ResourceType,
  lookup: Lookup,
): Promise<Prior | undefined> {
  const { value, secrets } = await run.evaluator.evaluate(lifecycle.adopt ?? { kind: "literal", value: null }, lookup);
  const id = unwrap(value);
  if (id === UNKNOWN) throw new MustWait("the id that it adopts is not known yet");
  // An `import` block may name only some instances of a resource.
  if (id === null && lifecycle.adopt?.kind === "computed") return undefined;
  if (typeof id !== "string" || id === "")
    throw new StillpointError("adopt takes the id of an existing object, as text.");
  const shown = secrets.length > 0 ? "(secret)" : id;
  const { value: object } = await resourceType.provider.lookUp(resourceType.type, id);
  if (!object)
    throw new StillpointError(
      `There is no ${resourceType.type} with the id "${shown}" to adopt. Drop the adopt option to create one.`,
    );
  return { refreshed: { ...newRecord(resourceType, address, object), adopted: true }, adopts: shown };
}

function displayId({ attributes, secrets }: ResourceRecord): string {
  return typeof attributes.id === "string" && !isSecret(secrets, ["id"])
    ? attributes.id
    : "what an interrupted create left";
}
