import type { Knowledge } from "../../converge/index.ts";
import { Ledger, type Settled, secretPatterns, settle, settleGone } from "../../converge/index.ts";
import { cloudName, objectId } from "../../knowledge/conventions/names.ts";
import { isTagPath } from "../../knowledge/conventions/tags.ts";
import type { ObjectDeclaration } from "../../program/declarations.ts";
import type { Evaluated } from "../../program/evaluate.ts";
import { type Diagnostic, invalidPlan, isError, ProviderError } from "../../providers/provider.ts";
import type { ResourceRecord } from "../../state/model.ts";
import { equal } from "../../values/equality.ts";
import { extended } from "../../values/extended.ts";
import { formatPath, type Path, valueAt } from "../../values/path.ts";
import { rebased } from "../../values/rebase.ts";
import { blockType } from "../../values/schema.ts";
import { isSecret, mergeSecrets } from "../../values/secrets.ts";
import { isKnown, isList, textsIn } from "../../values/value.ts";
import type { Replacement } from "../run/model.ts";
import { type Arguments, expose, secretsOf } from "./arguments.ts";
import { usesDeprecated } from "./deprecation.ts";
import { ignoringChanges } from "./ignored.ts";
import { type LiveResource, type ProviderPlan, planCreate, updatePlanner } from "./live-resource.ts";
import { judgeLate } from "./read-back.ts";
import { isAwaitedCreate } from "./reads.ts";
import { isKnownGone, type ResourceType } from "./records.ts";
import { MustWait, type Prior, type ResourceStep } from "./steps.ts";
import { writeOnlyStatus } from "./write-only.ts";

export interface ResourceRequest {
  readonly declaration: ObjectDeclaration;
  readonly resourceType: ResourceType;
  readonly args: Arguments;
  readonly prior: Prior;
  readonly dependencies: readonly string[];
  /** The types of the direct dependencies that have a change in this plan. */
  readonly changingTypes: readonly string[];
  readonly replace: boolean;
  readonly retry: boolean;
  /** It is planned again during an apply, where whatever exceeds the approved plan is left to the next round. */
  readonly isRevision?: boolean;
  readonly knowledge: Required<Knowledge>;
  readonly warn: (diagnostics: readonly Diagnostic[]) => void;
}

/** Decides what one resource needs. Apply calls it again once the unknown arguments are known. */
export async function planResource(request: ResourceRequest): Promise<ResourceStep> {
  const step = await decide(request);
  // A plan that only confirms settled values started from a prior that the provider never gave.
  const isSettled = step.action === "none" && step.differences.length > 0;
  if (step.plan.faults && !isSettled) throw invalidPlan(step.plan.faults);
  return step;
}

async function decide(request: ResourceRequest): Promise<ResourceStep> {
  const { declaration, resourceType, args, dependencies, knowledge } = request;
  const { block } = resourceType.schema;
  await validate(request);
  const declared = manage(request);
  const { upgraded, refreshed: read } = request.prior;
  // Ignored arguments still apply to a new object, so only an existing one is planned without them.
  const live = read ? ignoringChanges(declaration, declared, read.attributes) : declared;
  const refreshed = read?.owed && !read.tainted ? await judgeLate(knowledge, live, read) : read;
  const base = extended(request.prior, { refreshed, declaration, resourceType, args, dependencies, differences: [] });
  const finish = (plan: ProviderPlan, planned = live) => {
    request.warn(plan.warnings);
    const secrets = mergeSecrets(live.secrets, secretsOf(block, args, plan.attributes));
    return { plan, live: { ...planned, secrets } };
  };
  if (!refreshed) {
    // The loser of a fight reads as gone, and creating it again would only undo the winner.
    const gone = upgraded && isKnownGone(upgraded) && !request.replace ? upgraded : undefined;
    const differences =
      gone &&
      settleGone({
        resource: live,
        observed: gone.attributes,
        receipts: gone.receipts,
        retry: request.retry,
        knowledge,
      });
    if (!differences && upgraded?.owed && upgraded.owed.result === undefined) {
      const isDecided = request.retry || request.replace || request.isRevision;
      if (!isDecided && mayBeDuplicated(upgraded, live)) throw new MustWait(NOT_FOUND_YET, true);
      request.warn([neverFound(upgraded)]);
    }
    if (!gone || !differences) return extended(base, { action: "create", ...finish(await planCreate(live)) });
    const plan = { ...gone, replacePaths: [], requiresReplace: [], warnings: [] };
    return { ...base, action: "none", refreshed: gone, differences, ...finish(plan) };
  }

  const settlement = refreshed.tainted ? undefined : await settleWith(request, live, refreshed);
  if (!settlement || settlement.action === "replace" || request.replace) {
    const replacement = replacementOf(request, settlement);
    return {
      ...base,
      action: "replace",
      settlement,
      replacement,
      ...finish(await planCreate(declared, settlement?.proposal.private), declared),
    };
  }
  const { unsent } = writeOnlyStatus(declaration, live, refreshed, settlement.action === "update", knowledge.digest);
  const notices = [
    ...unsent.map(({ path, reason, advice }) => `${path}: ${reason} ${advice}`),
    ...settlement.undone.map(({ notice }) => notice),
  ];
  request.warn(notices.map((summary) => ({ severity: "warning", summary })));
  const differences = [...settlement.differences, ...unsent];
  return extended(base, { action: settlement.action, settlement, differences, ...finish(settlement.proposal) });
}

const NOT_FOUND_YET =
  "it was made minutes ago and no read has found it yet, so creating it again could make a second one. Try again later, or pass --retry if it is really gone";

/** Where the name is the id, a second create under that name fails or writes over the first. */
function mayBeDuplicated(record: ResourceRecord, { config }: LiveResource): boolean {
  const { attributes } = record;
  const keepsId =
    cloudName(config) === cloudName(record.config ?? {}) && textsIn(config).includes(objectId(attributes));
  return isAwaitedCreate(record) && !keepsId;
}

function neverFound({ attributes, secrets }: ResourceRecord): Diagnostic {
  const id = isSecret(secrets, ["id"]) ? "" : objectId(attributes);
  return {
    severity: "warning",
    summary: `It was written${id && ` as "${id}"`}, and no read has found it since.`,
    detail:
      "If the cloud is only slow, this makes a second one, and the first is in no state. Look there, or plan again later.",
  };
}

/** What references to the resource give while the step is only planned. */
export function exposePlanned({ action, live, plan, settlement, refreshed }: ResourceStep): Evaluated {
  const { block, config, secrets } = live;
  if (action === "create" || action === "replace" || !settlement || !refreshed)
    return expose(block, config, plan.attributes, secrets);
  // A plan starts from a prior with receipts applied. Where it changes nothing, the observed value is what remains.
  const attributes =
    action === "none"
      ? refreshed.attributes
      : rebased(block, plan.attributes, { from: settlement.prior, onto: refreshed.attributes });
  return expose(block, config, attributes, secrets);
}

function manage({ declaration, resourceType, args, prior: { upgraded, refreshed } }: ResourceRequest): LiveResource {
  const { provider, ref, type, schema } = resourceType;
  const resource = {
    address: declaration.address,
    formerAddresses: upgraded?.formerAddresses,
    ledger: upgraded?.ledger === undefined ? undefined : new Ledger(upgraded.ledger),
    type,
    provider,
    providerSource: ref.source,
    providerVersion: ref.version,
    block: schema.block,
    config: args.config,
    // A mark stays for the object's life, as the value that it replaced may still be there.
    secrets: mergeSecrets(secretsOf(schema.block, args, refreshed?.attributes), refreshed?.secrets ?? []),
    ignoreDrift: declaration.lifecycle.ignoreDrift,
  };
  return { ...resource, secrets: secretPatterns(resource) };
}

async function validate({ resourceType, args, prior, warn }: ResourceRequest): Promise<void> {
  const { stored } = prior;
  // This version of the provider has already taken these very arguments.
  const wasTaken =
    stored?.config && resourceType.ref.version !== "" && stored.provider.version === resourceType.ref.version;
  const { block } = resourceType.schema;
  if (wasTaken && equal(blockType(block), stored.config ?? null, args.config) && !usesDeprecated(block, args.config))
    return;
  const diagnostics = await resourceType.provider.validate("resource", resourceType.type, args.config);
  if (diagnostics.some(isError)) throw new ProviderError(diagnostics);
  warn(diagnostics);
}

async function settleWith(
  { retry, changingTypes: types, knowledge, prior: { upgraded } }: ResourceRequest,
  live: LiveResource,
  refreshed: ResourceRecord,
) {
  const { attributes: observed, config: lastConfig, formerSpellings } = refreshed;
  const planFrom = updatePlanner(live, refreshed);
  // Terraform applied every argument of what it hands over, even those that cannot be read.
  const inherited = refreshed.inherited ? upgraded?.attributes : undefined;
  const adopted = refreshed.adopted === true && !inherited;
  const receipts =
    inherited && live.ledger ? await live.ledger.recognise(live, observed, planFrom) : refreshed.receipts;
  const { ignoreDrift } = live;
  const input = { resource: live, observed, receipts, formerSpellings, lastConfig, adopted, inherited, ignoreDrift };
  const sendsAgain =
    retry || (refreshed.halfUpdated === true && receipts.some(({ verdict }) => verdict === "unconfirmed"));
  const changingTypes = () => types;
  const settled = await settle(extended(input, { retry: sendsAgain, changingTypes, knowledge }), planFrom);
  // Only the user's own --retry may lead to a replacement.
  const isTooMuch = sendsAgain && !retry && settled.action === "replace";
  return isTooMuch ? settle({ ...input, retry, changingTypes, knowledge }, planFrom) : settled;
}

function replacementOf(
  { declaration, args, replace }: ResourceRequest,
  settlement?: Settled<ProviderPlan>,
): Replacement {
  const paths = settlement?.action === "replace" ? settlement.proposal.replacePaths : [];
  const cause = !settlement ? "tainted" : replace ? "requested" : "values";
  const isSure = (path: Path) =>
    isKnown(valueAt(args.config, path)) && isKnown(valueAt(settlement?.proposal.attributes ?? null, path));
  return {
    cause,
    paths: paths.map(formatPath),
    certain: cause !== "values" || isKnown(args.config) || paths.some(isSure),
    order: declaration.lifecycle.createBeforeDestroy ? "create-first" : "delete-first",
    tagsOnly:
      cause === "values" &&
      paths.length > 0 &&
      paths.every((path) => isTagPath(path, isList(valueAt(args.config, path)))),
  };
}
