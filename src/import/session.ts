import { existsSync } from "node:fs";
import pLimit from "p-limit";
import { inspect, type StackView } from "../engine/commands/inspect.ts";
import { withLock } from "../engine/commands/locking.ts";
import { Ownership } from "../engine/planning/ownership.ts";
import { mayBeSame, objectGroup } from "../engine/resource/same-object.ts";
import type { Workspace } from "../engine/run/workspace.ts";
import { SALTED } from "../knowledge/conventions/identity.ts";
import { ProviderError } from "../providers/provider.ts";
import { listSome } from "../report/text.ts";
import type { StateReader, StateWriter } from "../state/access.ts";
import { type Entry, objectKey, type ResourceRecord, type State } from "../state/model.ts";
import {
  type Identity,
  type OtherState,
  otherStatesIn,
  type Translated,
  withOtherState,
} from "../state/ownership/projects.ts";
import { looseEqual } from "../values/loose-equality.ts";
import { type Problem, StillpointError, suggestion } from "../values/problem.ts";
import type { Schema } from "../values/schema.ts";
import { own } from "../values/value.ts";
import type { Connection } from "./connection.ts";
import { Connections } from "./connections.ts";
import { ExistingProgram } from "./existing-program.ts";
import { type ImportOptions, Refusal } from "./model.ts";
import { readGivenProviders } from "./settings.ts";

/** One import into one stack. */
export class Session {
  readonly imported: string[] = [];
  readonly present: string[] = [];
  readonly failures: Problem[] = [];
  readonly warnings: Problem[] = [];
  /** The stack's objects by type and id, to find one that is there under another address. */
  readonly #byId = new Map<string, ResourceRecord[]>();
  #origin: OtherState | undefined;
  /** What an earlier import of the same state brought in. */
  #earlier: { readonly objects: ReadonlySet<string>; readonly isUnchanged: boolean } | undefined;

  constructor(
    readonly workspace: Workspace,
    readonly options: ImportOptions,
    /** As it was before the import. */
    readonly state: State,
    readonly existing: ExistingProgram | undefined,
    readonly connections: Connections,
    /** Keyed by the stack's key. */
    readonly digest: StateReader["digest"],
    private readonly writer: StateWriter | undefined,
    private readonly identity: Identity | undefined,
  ) {
    for (const record of state.resources.values()) this.noteObject(record);
  }

  /** Names the other tool's state that the objects come from. It is stored with their records. */
  takeFrom(origin: Omit<OtherState, "event" | "objects">): void {
    const earlier = otherStatesIn(this.state).find(
      ({ event, lineage }) => event === "import" && lineage === origin.lineage,
    );
    if (earlier && origin.lineage !== "" && earlier.serial > origin.serial)
      throw new StillpointError("That state is older than one that this stack has imported, so it may lack objects.");
    this.#origin = { ...origin, event: "import" };
    this.#earlier = earlier && { objects: new Set(earlier.objects), isUnchanged: earlier.serial === origin.serial };
  }

  /** Adds to what `takeFrom` has named. */
  noteTranslation(translated: Translated): void {
    this.#origin &&= { ...this.#origin, translated };
  }

  /** Whether an import of this very state has brought the object in, and it is no longer in the stack. */
  wasDropped(key: string): boolean {
    return this.#earlier?.isUnchanged === true && this.#earlier.objects.has(key) && !this.state.resources.has(key);
  }

  /** Whether to leave out an object that the stack has deleted or forgotten since an earlier import. It warns of each. */
  hasLeft(key: string): boolean {
    if (!this.#earlier?.objects.has(key) || this.state.resources.has(key) || this.state.pending.has(key)) return false;
    const outcome = this.#earlier.isUnchanged
      ? "It is left out. If it still exists, import it by its id."
      : "It is imported again, since that state has changed too. Check that it is still wanted.";
    this.warnings.push({ address: key, message: `It was imported before, and has left the stack since. ${outcome}` });
    return this.#earlier.isUnchanged;
  }

  async record(entries: readonly Entry[]): Promise<void> {
    if (this.#origin && this.identity) {
      const objects = [...new Set([...(this.#earlier?.objects ?? []), ...this.imported, ...this.present])].sort();
      this.writer?.actAs?.(withOtherState(this.identity, { ...this.#origin, objects }));
    }
    if (entries.length > 0) await this.writer?.record(...entries);
  }

  /** Works on the items side by side. A refusal, or a provider's error, fails only its own item. */
  async each<Item extends Pick<Problem, "address" | "location">, Result>(
    items: readonly Item[],
    work: (item: Item) => Promise<Result>,
  ): Promise<Result[]> {
    const { parallelism = 10, signal, onEvent } = this.options;
    const limit = pLimit(parallelism);
    const errors: unknown[] = [];
    let done = 0;
    const attempt = async (item: Item): Promise<Result[]> => {
      if (signal?.aborted || errors.length > 0) return [];
      try {
        return [await work(item)];
      } catch (error) {
        if (!(error instanceof Refusal || error instanceof ProviderError)) errors.push(error);
        else
          this.failures.push({
            address: item.address,
            location: item.location,
            message: this.connections.redact(error.message),
          });
        return [];
      } finally {
        done += 1;
        onEvent?.({ event: "planning", done, total: items.length });
      }
    };
    const results = await Promise.all(items.map((item) => limit(attempt, item)));
    if (errors.length > 0) throw errors[0];
    if (signal?.aborted) throw new StillpointError("The import was interrupted. Run it again to finish it.");
    return results.flat();
  }

  /** Whether the stack holds this object at this address. Refuses when that would replace or double a record. */
  holds(record: ResourceRecord): boolean {
    const key = objectKey(record);
    if (this.state.pending.has(key)) throw new Refusal("A write to this address was interrupted. Run `apply` first.");
    const current = this.state.resources.get(key);
    const isSame = (other: ResourceRecord) => mayBeSame(other, record);
    if (current && isSame(current)) {
      this.#warnOfChanges(current, record);
      return true;
    }
    if (current) throw new Refusal("The stack holds another object at this address.");
    const twin = this.#byId.get(objectGroup(record))?.find(isSame);
    if (twin) throw new Refusal(`The stack holds this object already, as ${objectKey(twin)}.`);
    return false;
  }

  /** The program was written for the earlier values, such as a password that has been rotated since. */
  #warnOfChanges(earlier: ResourceRecord, record: ResourceRecord): void {
    const names = Object.entries(record.attributes).flatMap(([name, value]) => {
      const held = own(earlier.attributes, name);
      return held === undefined || SALTED.includes(name) || looseEqual("dynamic", held, value) ? [] : [name];
    });
    if (names.length === 0) return;
    this.warnings.push({
      address: objectKey(record),
      message: `It differs from the stack's record in ${listSome(names, 10)}.`,
      detail:
        "Import changes no code or parameter that is there. Bring those up to date, or the next apply may undo that.",
    });
  }

  /** Whether an earlier import of these has been applied. What that had to delete is gone then, and its id may be in use again. */
  hasApplied(addresses: readonly string[]): boolean {
    return addresses.some((address) => this.state.resources.get(address)?.config !== undefined);
  }

  noteObject(record: ResourceRecord): void {
    const sameId = this.#byId.get(objectGroup(record)) ?? [];
    sameId.push(record);
    this.#byId.set(objectGroup(record), sameId);
  }
}

/** Holds the lock while `use` runs, unless it is a dry run. `isTaken` tells the records that the import gives a program. */
export async function withSession<T>(
  workspace: Workspace,
  options: ImportOptions,
  use: (session: Session) => Promise<T>,
  isTaken = (_record: ResourceRecord) => false,
): Promise<T> {
  const { dryRun, signal, providersFile, onEvent } = options;
  const given = providersFile === undefined ? new Map() : await readGivenProviders(providersFile);
  const run = async (reader: StateReader, writer?: StateWriter) => {
    const state = { ...reader.state, resources: new Map(reader.state.resources) };
    const start = async (stack?: StackView) => {
      const existing = stack && new ExistingProgram(stack);
      const { identity } = await Ownership.of(workspace, state, stack?.program);
      if (identity) writer?.actAs?.(identity);
      const catalog = await workspace.openPlugins((message) => onEvent?.({ event: "progress", message }));
      const connections = new Connections(catalog, existing, given);
      try {
        return await use(
          new Session(workspace, options, state, existing, connections, reader.digest, writer, identity),
        );
      } finally {
        await connections.close();
        await catalog.close();
      }
    };
    const { programFile } = workspace;
    if (programFile === undefined || existsSync(programFile)) {
      return inspect(workspace, { signal }, start);
    }
    requireNothingApplied(state, programFile, isTaken);
    return start();
  };
  return dryRun
    ? run(await workspace.state.read())
    : withLock(workspace, "import", options, (writer) => run(writer, writer));
}

/** A new program would leave those resources out, and so plan to delete them. */
function requireNothingApplied(
  { resources }: State,
  programFile: string,
  isTaken: (record: ResourceRecord) => boolean,
): void {
  const applied = [...resources.values()].find((record) => record.config !== undefined && !isTaken(record));
  if (!applied) return;
  throw new StillpointError({
    message: `The stack holds resources, such as ${applied.address}, but ${programFile} is not there.`,
    detail: "Name its program with --program, or import into another folder or --stack.",
  });
}

export function schemaOf({ schemas, providerPackage }: Connection, type: string): Schema {
  const schema = schemas.get("resource", type);
  if (schema) return schema;
  const { source, version } = providerPackage;
  throw new Refusal(`${source} ${version} has no resource type ${type}.${suggestion(type, schemas.names("resource"))}`);
}
