import { randomBytes } from "node:crypto";
import type { Write } from "../../converge/index.ts";
import { describeReceipts, planFollowUp, UNCHECKED, withReturnedValues, withUnwritten } from "../../converge/index.ts";
import { lagOf } from "../../knowledge/conventions/lag.ts";
import type { RemoteObject } from "../../providers/provider.ts";
import { isError, ProviderCrash, ProviderError, type WriteResult } from "../../providers/provider.ts";
import type { StateWriter } from "../../state/access.ts";
import type { OwedReadBack } from "../../state/model.ts";
import { type Entry, type Intent, objectKey, type ResourceRecord } from "../../state/model.ts";
import { extended } from "../../values/extended.ts";
import { formatPath } from "../../values/path.ts";
import { StillpointError } from "../../values/problem.ts";
import type { Block } from "../../values/schema.ts";
import { secretParts } from "../../values/secrets.ts";
import { isKnown, mapRecord, withoutUnknowns } from "../../values/value.ts";
import { Interrupted, type Run } from "../run/run.ts";
import { suggestingAdoption } from "./adoption-hint.ts";
import { secretsOf, withoutWriteOnly } from "./arguments.ts";
import type { Checked } from "./check-write.ts";
import { checkWrite, warnOf } from "./check-write.ts";
import type { ConvergenceContext, Judged } from "./context.ts";
import { declaredRecord } from "./declared-record.ts";
import type { Conclusion, Gate } from "./journalled-write.ts";
import { journalledWrite } from "./journalled-write.ts";
import type { ProviderPlan } from "./live-resource.ts";
import { updatePlanner } from "./live-resource.ts";
import { provisionDeletion } from "./provision.ts";
import type { Earlier } from "./read-back.ts";
import { newRecord, type ResourceType, withObject, withSecrets } from "./records.ts";
import { underFoundId, withFormerId } from "./recovery/renamed.ts";
import { mayHaveHappened, mayHaveUpdated, unansweredCreate } from "./recovery/unknown-outcome.ts";
import { compareObjects } from "./same-object.ts";
import type { ResourceStep } from "./steps.ts";

const OVERWROTE = "the new object has taken the place of the old one, so nothing is deleted";

export interface Written extends Checked {
  /** The old object, when it was set aside to be deleted afterwards. */
  readonly deposed?: ResourceRecord;
}

/** The creates, updates and deletes of one round: what each sends, and what state keeps of each answer. */
export class Writes {
  /** The addresses that were written, each with a number that rises with the time of the provider's last answer. */
  readonly answered = new Map<string, number>();
  #answers = 0;
  #lastReadBack?: Promise<void>;

  constructor(
    readonly run: Run,
    readonly journal: StateWriter,
    readonly gate: Gate,
    private readonly convergence: ConvergenceContext,
  ) {}

  /** `former` is the object that it replaces. With `outlives`, that one is still there, and is deleted afterwards. */
  async create(step: ResourceStep, former?: ResourceRecord, outlives = false): Promise<Written> {
    const { resourceType, live, plan, declaration } = step;
    const { address } = live;
    const old = outlives ? former : undefined;
    const replaced = former && {
      observed: former.attributes,
      receipts: former.receipts,
      config: former.config,
      tainted: former.tainted,
    };
    const deposed = old && { ...old, deposed: randomBytes(4).toString("hex") };
    const dropDeposed: Entry[] = deposed ? [{ op: "remove", id: deposed }] : [];
    const write = { before: null, prior: null, planned: plan.attributes };
    const created = await journalledWrite<Written>(this, {
      intent: intentOf("create", step, plan),
      preparation: deposed && [
        { op: "put", record: deposed },
        { op: "remove", id: { address } },
      ],
      about: declaration,
      send: () => live.provider.apply(live.type, { prior: null, planned: plan, config: live.config }),
      conclude: (result) => {
        const failure = failureOf(result);
        if (!result.object) {
          // The intent stays, as after a crash.
          if (mayHaveHappened(result, this.run.signal)) throw unansweredCreate(result, live);
          return failed(suggestingAdoption(failure, step), old ? [{ op: "put", record: old }, ...dropDeposed] : []);
        }
        const owed = this.#owed(step, write);
        const outcome = failure
          ? { tainted: true }
          : declaration.lifecycle.afterCreate
            ? { owed, tainted: true }
            : { owed };
        const record = this.#declared(step, extended(newRecord(resourceType, address, result.object), outcome));
        if (failure) return failed(failure, [{ op: "put", record }]);
        // The create wrote over the old object, so deleting that would delete the new one.
        const overwrote = deposed && compareObjects(deposed, record) === "same";
        if (overwrote) this.run.emit({ event: "progress", message: `${address}: ${OVERWROTE}` });
        return {
          entries: [{ op: "put", record }, ...(overwrote ? dropDeposed : [])],
          finish: async () =>
            extended(await this.#check(step, record, { replaced }), { deposed: overwrote ? undefined : deposed }),
        };
      },
    });
    const { later } = created;
    const followUp = (judged: Judged, lagMs = 0) => this.#followUp(step, judged, write, lagMs);
    if (!later) return this.#keep(extended(created, await followUp(created)));
    return extended(created, {
      later: async () => {
        const start = Date.now();
        const found = this.#asStored(await later());
        const lagMs = Date.now() - start;
        return this.#keep(await this.run.limit(() => followUp(found, lagMs)).catch(unlessInterrupted(found)));
      },
    });
  }

  async update(step: ResourceStep, refreshed: ResourceRecord): Promise<Written> {
    const { live, plan, settlement, declaration } = step;
    const stored = refreshed.halfUpdated ? step.upgraded?.receipts : undefined;
    const prior = { ...refreshed, attributes: settlement?.prior ?? refreshed.attributes };
    const updated = await journalledWrite<Checked>(this, {
      intent: intentOf("update", step, plan),
      about: declaration,
      send: () => live.provider.apply(live.type, { prior, planned: plan, config: settlement?.config ?? live.config }),
      conclude: (result) => {
        const { object } = result;
        const failure = failureOf(result);
        if (failure || !object) {
          // The write may have half happened, and even changed the id. The old arguments and receipts keep it planned.
          const partial = object && isKnown(object.attributes) ? withObject(refreshed, object) : refreshed;
          const attributes = withUnwritten(live.block, partial.attributes, plan.attributes, refreshed.attributes);
          const record = withSecrets(
            withFormerId({ ...partial, attributes, halfUpdated: true }, refreshed),
            live.secrets,
          );
          return {
            entries: [{ op: "put", record }],
            staysPending: mayHaveUpdated(result, this.run.signal),
            finish: async () => {
              const found = this.run.signal.aborted ? record : await underFoundId(step.resourceType, record);
              if (found !== record) await this.journal.record({ op: "put", record: found });
              throw failure;
            },
          };
        }
        const owed = this.#owed(step, {
          before: refreshed.attributes,
          prior: prior.attributes,
          planned: plan.attributes,
        });
        const record = this.#declared(step, { ...withResult(live.block, refreshed, object), owed });
        return { entries: [{ op: "put", record }], finish: () => this.#check(step, record, { stored }) };
      },
    });
    const { later } = updated;
    return later ? { ...updated, later: async () => this.#keep(await later()) } : this.#keep(updated);
  }

  /** With `isGone`, the provider is not asked, and all else happens as usual. */
  async delete(resourceType: ResourceType, record: ResourceRecord, { isGone = false } = {}): Promise<void> {
    const { provider, ref, type } = resourceType;
    const { address, deposed, dependencies } = record;
    this.gate(record, "delete");
    await provisionDeletion(this.run, resourceType, record);
    return journalledWrite<void>(this, {
      intent: { address, deposed, action: "delete", type, provider: ref, secrets: [], dependencies },
      about: address,
      send: async () => (isGone ? { object: null, diagnostics: [] } : provider.delete(type, record)),
      conclude: (result) => {
        const { object, diagnostics } = result;
        if (diagnostics.some(isError))
          return failed(new ProviderError(diagnostics), [], mayHaveHappened(result, this.run.signal));
        if (!object) return { entries: [{ op: "remove", id: { address, deposed } }], finish: () => undefined };
        const refusal = `The provider was asked to delete ${objectKey(record)}, and answered that it still exists.`;
        return failed(new StillpointError(refusal), []);
      },
    });
  }

  /** Resolves when the last read-back is in the journal. */
  async flush(): Promise<void> {
    await this.#lastReadBack;
  }

  /** If the follow-up fails, the object is kept, and the error is shown with the values that it was to send. */
  async #followUp(step: ResourceStep, created: Judged, write: Write, knownLagMs: number): Promise<Judged> {
    const { live, declaration } = step;
    const { record } = created;
    if (record.owed || this.run.signal?.aborted) return created;
    const update = await planFollowUp(live, record.attributes, record.receipts, updatePlanner(live, record)).catch(
      (error: unknown) => warnOf(this.run, error, step, "Its missing values could not be sent again."),
    );
    if (!update) return created;
    const { plan, sends } = update;
    const prior = { ...record, attributes: update.prior };
    try {
      const updated = await journalledWrite<Checked>(this, {
        intent: intentOf("update", step, plan),
        preparation: [{ op: "put", record }],
        about: declaration,
        send: () =>
          live.provider
            .apply(live.type, { prior, planned: plan, config: live.config, isFollowUp: true })
            .catch(crashAsFailure),
        conclude: (result) => {
          // After a failure, some SDKs return what they planned as if it had been written.
          const failure = failureOf(result);
          if (failure || !result.object) return failed(failure, []);
          const written = {
            ...withResult(live.block, record, result.object),
            receipts: [],
            owed: this.#owed(step, write),
          };
          const previous = { observed: record.attributes, receipts: record.receipts };
          return {
            entries: [{ op: "put", record: written }],
            finish: () => this.#check(step, written, { previous, knownLagMs }),
          };
        },
      });
      // It was found before, so it is not worth waiting for in a turn of the run.
      return updated.later ? { record: updated.record, differences: [UNCHECKED] } : updated;
    } catch (failure) {
      if (failure instanceof Interrupted) return created;
      if (!(failure instanceof ProviderError)) throw failure;
      // A provider's error may quote what it was sent.
      const error = this.run.evaluator.redact(failure.message);
      const tried = new Set(sends.map(({ path }) => formatPath(path)));
      const receipts = record.receipts.map((each) => (tried.has(formatPath(each.path)) ? { ...each, error } : each));
      const observation = { resource: live, observed: record.attributes, knowledge: this.convergence.knowledge };
      return { record: { ...record, receipts }, differences: describeReceipts(observation, receipts) };
    }
  }

  #declared(step: ResourceStep, object: ResourceRecord): ResourceRecord {
    const { live, args } = step;
    const attributes = withoutWriteOnly(live.block, mapRecord(object.attributes, withoutUnknowns));
    const record = withSecrets(
      declaredRecord(this.run, step, { ...object, attributes }, this.journal.digest),
      secretsOf(live.block, args, attributes),
    );
    this.run.evaluator.seenSecrets.add(attributes, record.secrets);
    return record;
  }

  /** Dependents wait until a result is durable. They need not wait for its receipts, which a later command can make. */
  #keep<T extends Judged>(judged: T): T {
    this.#lastReadBack = this.journal.record({ op: "put", record: judged.record });
    // A failure repeats at every later write, and at `flush`.
    this.#lastReadBack.catch(() => undefined);
    return judged;
  }

  /** Provisioners may have run since the read-back began. */
  #asStored({ record, differences }: Judged): Judged {
    return { record: { ...record, tainted: this.journal.state.resources.get(record.address)?.tainted }, differences };
  }

  /** To be called as the provider's answer comes in. */
  #owed({ live }: ResourceStep, write: Write): OwedReadBack {
    this.answered.set(live.address, ++this.#answers);
    return extended(write, { until: Date.now() + (this.convergence.readBackTimeoutMs ?? lagOf(live.type)) });
  }

  #check(step: ResourceStep, written: ResourceRecord, earlier?: Earlier): Promise<Checked> {
    return checkWrite(this.run, this.convergence.knowledge, step, written, earlier);
  }
}

/** The values that a follow-up sends are listed as unconfirmed either way, so its outcome need not stay pending. */
function crashAsFailure(error: unknown): WriteResult {
  if (!(error instanceof ProviderCrash)) throw error;
  return { object: null, diagnostics: [{ severity: "error", summary: error.message }] };
}

function unlessInterrupted<T>(value: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof Interrupted) return value;
    throw error;
  };
}

/** The record after an update, whose answer may lack what only the create returned. */
function withResult(block: Block, before: ResourceRecord, object: RemoteObject): ResourceRecord {
  const kept = withReturnedValues(block, before.attributes, object.attributes, before.returned ?? []);
  return extended(withObject(before, object), kept);
}

function intentOf(action: Intent["action"], step: ResourceStep, { attributes: planned }: ProviderPlan) {
  const { resourceType, live, dependencies } = step;
  const config = withoutWriteOnly(live.block, live.config);
  const secrets = live.secrets.filter((pattern) =>
    [config, planned].some((value) => secretParts(value, [pattern]).length > 0),
  );
  const { address, type } = live;
  return { address, action, type, provider: resourceType.ref, config, planned, secrets, dependencies };
}

function failureOf({ object, diagnostics }: WriteResult): Error | undefined {
  if (diagnostics.some(isError)) return new ProviderError(diagnostics);
  if (!object) return new StillpointError("The provider reported success, but returned no object.");
  return isKnown(object.attributes)
    ? undefined
    : new StillpointError("The provider left some values unknown after the write.");
}

function failed(failure: Error | undefined, entries: readonly Entry[], staysPending = false): Conclusion<never> {
  return { entries, staysPending, finish: () => Promise.reject(failure) };
}
