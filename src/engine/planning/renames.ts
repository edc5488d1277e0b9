import { tellingId } from "../../knowledge/conventions/identity.ts";
import { cloudName, isNameUnknown } from "../../knowledge/conventions/names.ts";
import { formatAddress, parseAddress } from "../../values/address.ts";
import { fingerprint } from "../../values/equality.ts";
import { indexBy } from "../../values/graph.ts";
import { blockType } from "../../values/schema.ts";
import { childrenOf, isEmpty, isKnown, type ObjectValue, type Value } from "../../values/value.ts";
import { withoutWriteOnly } from "../resource/arguments.ts";
import { isReachedBy, nameClaimed } from "../resource/same-object.ts";
import type { DeleteStep, ResourceStep } from "../resource/steps.ts";
import type { ScopeMove } from "../run/model.ts";

/** Points out each delete whose object is created again under another address. */
export function markRenames(deletions: readonly DeleteStep[], steps: readonly ResourceStep[], isSpec: boolean): void {
  const leaving = deletions.filter(({ stored, refreshed }) => refreshed && !stored.deposed);
  if (leaving.length === 0) return;
  const creates = steps.filter(({ action }) => action === "create");
  const namesakes = indexBy(creates, ({ declaration }) => [unscoped(declaration.address)]);
  const taken = new Set<ResourceStep>();
  const pair = (deletion: DeleteStep, candidates: ResourceStep[] = []) => {
    if (deletion.renamedTo) return;
    const isFree = (each: ResourceStep) => !taken.has(each);
    // Of several with the same arguments, one that has only changed its scope keeps its name.
    const namesake = namesakes
      .get(unscoped(deletion.stored.address))
      ?.find((each) => isFree(each) && candidates.includes(each));
    const create = namesake ?? candidates.find(isFree);
    if (!create) return;
    taken.add(create);
    deletion.renamedTo = create.declaration.address;
    if (isSpec) deletion.isInSpec = true;
    if (create.declaration.args.kind === "computed") deletion.needsMovedBlock = true;
  };
  for (const signature of [sameArguments, sameName]) {
    const keys = ({ resourceType }: DeleteStep | ResourceStep, config: ObjectValue | undefined) => {
      const text = config && signature(config, resourceType);
      return text ? [`${resourceType.ref.source} ${text}`] : [];
    };
    const index = indexBy(creates, (step) => keys(step, withoutWriteOnly(step.live.block, step.args.config)));
    for (const deletion of leaving) {
      for (const key of keys(deletion, deletion.refreshed?.config ?? deletion.refreshed?.attributes))
        pair(deletion, onItsServer(deletion, index.get(key)));
    }
  }
  // Two types that are not known to be one kind of object may still be.
  const idOf = ({ resourceType: { ref }, refreshed }: DeleteStep | ResourceStep) => {
    const id = refreshed && tellingId(ref.source, refreshed.attributes);
    return id ? [`${ref.source} ${id}`] : [];
  };
  const adopters = indexBy(steps, (step) => (step.adopts ? idOf(step) : []));
  for (const deletion of leaving) {
    const alike = idOf(deletion).flatMap((id) => adopters.get(id) ?? []);
    pair(
      deletion,
      onItsServer(deletion, alike).filter(({ declaration }) => declaration.type !== deletion.stored.type),
    );
  }
  // What refers to a renamed resource has unknown arguments, so only the rest can be compared.
  const partlyKnown = indexBy(
    creates.filter(({ args }) => !isKnown(args.config)),
    ({ resourceType }) => [resourceType.type],
  );
  for (const deletion of leaving.filter(({ renamedTo }) => !renamedTo)) {
    const fits = (step: ResourceStep) => !taken.has(step) && knownPartsMatch(step, deletion);
    const create = partlyKnown.get(deletion.resourceType.type)?.find(fits);
    pair(deletion, create && [create]);
  }
  const byScopes = indexBy(leaving, (deletion) => [JSON.stringify(scopeMoveOf(deletion) ?? null)]);
  for (const group of byScopes.values()) {
    // A module's resource takes no option of its own.
    for (const deletion of group.filter(({ needsMovedBlock }) => needsMovedBlock || group.length > 1))
      deletion.scopeMove = scopeMoveOf(deletion);
  }
}

function onItsServer({ refreshed }: DeleteStep, steps: readonly ResourceStep[] = []): ResourceStep[] {
  return steps.filter((step) => refreshed && isReachedBy(refreshed, step.resourceType.ref));
}

function unscoped(address: string): string {
  const parsed = parseAddress(address);
  return parsed ? formatAddress({ ...parsed, scopes: [] }) : address;
}

/** The outermost scope whose `movedFrom` would account for a rename. */
function scopeMoveOf({ stored: { address }, renamedTo }: DeleteStep): ScopeMove | undefined {
  if (renamedTo === undefined || unscoped(address) !== unscoped(renamedTo)) return undefined;
  const [from = [], to = []] = [address, renamedTo].map((each) => [...(parseAddress(each)?.scopes ?? [])]);
  while (to.length > 1 && from.at(-1) === to.at(-1)) for (const scopes of [from, to]) scopes.pop();
  // A module that another calls is moved by a `moved` block.
  if (to.length === 0 || [...from, ...to].some((scope) => scope.startsWith("module."))) return undefined;
  return { from: from.join("/"), to: to.join("/") };
}

function sameArguments(config: ObjectValue, { type, schema }: DeleteStep["resourceType"]): string | undefined {
  return isKnown(config) ? `${type} ${fingerprint(blockType(schema.block), config)}` : undefined;
}

function sameName(config: ObjectValue, { type }: DeleteStep["resourceType"]): string | undefined {
  return nameClaimed(type, config);
}

function knownPartsMatch({ args, resourceType }: ResourceStep, { refreshed }: DeleteStep): boolean {
  const known = childrenOf(args.config).filter(([, value]) => isKnown(value));
  const text = (name: string | number, value: Value) =>
    fingerprint(resourceType.schema.block.fields[name]?.type ?? "dynamic", value);
  const mayTakeItsName = isNameUnknown(args.config) && cloudName(refreshed?.attributes ?? {}) !== undefined;
  return (
    (mayTakeItsName || known.some(([, value]) => !isEmpty(value))) &&
    known.every(([name, value]) => text(name, value) === text(name, refreshed?.config?.[name] ?? null))
  );
}
