import { setTimeout as sleep } from "node:timers/promises";
import {
  DeleteObjectCommand,
  GetObjectCommand,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
  S3ServiceException,
} from "@aws-sdk/client-s3";
import pLimit from "p-limit";
import type { Environment } from "../../providers/provider.ts";
import { StillpointError } from "../../values/problem.ts";
import { awsSettings } from "../aws/settings.ts";
import type { S3Address } from "./s3-address.ts";
import { type HeadVersion, type Line, type Store, sortable } from "./store.ts";

const HEAD = "head.json";
const PARALLEL_REQUESTS = 32;
const ATTEMPTS = 5;
const NO_SUCH_TAG = `"${"0".repeat(32)}"`;

type Folder = "journal" | "snapshots";
type Condition = { IfNoneMatch: "*" } | { IfMatch: string };

/** An object for each document. Conditional writes make the lock, and fence off whoever has lost it. */
export class S3Store implements Store {
  readonly #limit = pLimit(PARALLEL_REQUESTS);
  #isProven = false;
  /** Some versions of Ceph compare If-Match with the ETag less its quotes. */
  #wantsBareTags = false;

  private constructor(
    private readonly address: S3Address,
    private readonly client: S3Client,
  ) {}

  /** The address's key is the stack's prefix, with its final slash. */
  static async open(address: S3Address, env: Environment): Promise<S3Store> {
    return new S3Store(address, await s3Client(address, env));
  }

  readHead(): Promise<HeadVersion | undefined> {
    return this.#get(HEAD);
  }

  async swapHead(expected: string | undefined, text: string): Promise<string | undefined> {
    const tag = await this.#swap(expected, text);
    return tag === undefined || this.#isProven ? tag : this.#prove(tag, text, expected === undefined);
  }

  async readJournal(after: number): Promise<Line[]> {
    const lines = await this.#inParallel(await this.#list("journal", after), async (position) => {
      const found = await this.#get(nameOf("journal", position));
      return found ? [{ position, text: found.text }] : [];
    });
    return lines.flat();
  }

  async append({ position, text }: Line): Promise<boolean> {
    const name = nameOf("journal", position);
    // When a reply is lost, the SDK's second attempt collides with its first.
    return (await this.#put(name, text, { IfNoneMatch: "*" })) !== undefined || (await this.#get(name))?.text === text;
  }

  listSnapshots(): Promise<number[]> {
    return this.#list("snapshots", 0);
  }

  async readSnapshot(position: number): Promise<string | undefined> {
    return (await this.#get(nameOf("snapshots", position)))?.text;
  }

  async writeSnapshot({ position, text }: Line): Promise<void> {
    await this.#put(nameOf("snapshots", position), text);
  }

  async prune(position: number): Promise<void> {
    const snapshots = (await this.#list("snapshots", 0, position - 1)).map((old) => nameOf("snapshots", old));
    const batches = (await this.#list("journal", 0, position)).map((old) => nameOf("journal", old));
    await this.#inParallel([...snapshots, ...batches], (name) => this.#delete(name));
  }

  async erase(): Promise<void> {
    await this.prune(Number.POSITIVE_INFINITY);
    await this.#delete(HEAD);
  }

  async listStacks(): Promise<string[]> {
    const Prefix = this.address.key.replace(/[^/]+\/$/, "");
    const request = { Bucket: this.address.bucket, Prefix, Delimiter: "/" };
    const names: string[] = [];
    for await (const { CommonPrefixes = [] } of paginateListObjectsV2({ client: this.client }, request))
      names.push(...CommonPrefixes.map((folder) => folder.Prefix?.slice(Prefix.length, -1) ?? ""));
    return names;
  }

  async close(): Promise<void> {
    this.#limit.clearQueue();
    this.client.destroy();
  }

  /** A refusal is believed only if the head has really changed. Otherwise the caller would try for ever. */
  async #swap(expected: string | undefined, text: string): Promise<string | undefined> {
    for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
      const IfMatch = this.#wantsBareTags ? expected?.replaceAll('"', "") : expected;
      const tag = await this.#put(HEAD, text, IfMatch === undefined ? { IfNoneMatch: "*" } : { IfMatch });
      if (tag !== undefined) return tag;
      const head = await this.#get(HEAD);
      // When a reply is lost, the SDK's second attempt fails because its first succeeded.
      if (head?.tag !== expected) return head?.text === text ? head.tag : undefined;
      if (expected !== undefined) this.#wantsBareTags = !this.#wantsBareTags;
      await sleep(25 * 2 ** attempt);
    }
    throw this.#unfit(`refuses ${expected === undefined ? "If-None-Match" : "If-Match"} although the condition holds`);
  }

  /** Before the lock is relied on. Each write repeats the head's own text, so one that gets through does no harm. */
  async #prove(tag: string, text: string, isNew: boolean): Promise<string | undefined> {
    try {
      for (const [header, condition] of [
        ["If-None-Match", { IfNoneMatch: "*" }],
        ["If-Match", { IfMatch: NO_SUCH_TAG }],
      ] as const) {
        if ((await this.#put(HEAD, text, condition)) !== undefined) throw this.#unfit(`ignores ${header}`);
      }
      const proven = isNew ? await this.#swap(tag, text) : tag;
      this.#isProven = true;
      return proven;
    } catch (error) {
      // Nobody could release this lock.
      if (isNew && error instanceof StillpointError) await this.#delete(HEAD).catch(() => {});
      throw error;
    }
  }

  #unfit(fault: string): StillpointError {
    return new StillpointError({
      message: `Conditional writes do not work at s3://${this.address.bucket}/${this.address.key}: the server ${fault}.`,
      detail: "They are what keeps two commands from writing at once. Upgrade the server, or use a PostgreSQL store.",
    });
  }

  async #delete(name: string): Promise<void> {
    await this.client.send(new DeleteObjectCommand(this.#object(name)));
  }

  #inParallel<Item, Result>(items: readonly Item[], use: (item: Item) => Promise<Result>): Promise<Result[]> {
    return Promise.all(items.map((item) => this.#limit(use, item)));
  }

  #object(name: string) {
    return { Bucket: this.address.bucket, Key: this.address.key + name };
  }

  async #get(name: string): Promise<HeadVersion | undefined> {
    let now = Number.NaN;
    const command = new GetObjectCommand(this.#object(name));
    command.middlewareStack.add(
      (next) => async (args) => {
        const result = await next(args);
        now = Date.parse((result.response as { headers: Record<string, string> }).headers.date ?? "");
        return result;
      },
      { step: "deserialize" },
    );
    try {
      const { Body, ETag = "", LastModified } = await this.client.send(command);
      const text = new TextDecoder().decode(await Body?.transformToByteArray());
      // Both times are cut to whole seconds, so one is taken off: a lock must never seem older than it is.
      return { text, tag: ETag, ageMs: (now || Date.now()) - (LastModified?.getTime() ?? Date.now()) - 1000 };
    } catch (error) {
      if (error instanceof S3ServiceException && error.name === "NoSuchKey") return undefined;
      throw error;
    }
  }

  /** The new tag, or undefined when the condition does not hold. */
  async #put(name: string, Body: string, condition?: Condition): Promise<string | undefined> {
    for (let attempt = 1; ; attempt++) {
      try {
        const request = { ...this.#object(name), Body, ContentType: "application/json", ...condition };
        return (await this.client.send(new PutObjectCommand({ ...request, ...encryptionOf(this.address) }))).ETag ?? "";
      } catch (error) {
        if (!(error instanceof S3ServiceException)) throw error;
        if (error.$metadata.httpStatusCode === 412 || error.name === "NoSuchKey") return undefined;
        if (condition && error.$metadata.httpStatusCode === 501) throw this.#unfit("does not implement them");
        // S3 answers 409 while another conditional write to the key is under way.
        if (error.$metadata.httpStatusCode !== 409 || attempt === ATTEMPTS) throw error;
        await sleep(Math.random() * 50 * 2 ** attempt);
      }
    }
  }

  async #list(folder: Folder, after: number, upTo = Number.POSITIVE_INFINITY): Promise<number[]> {
    const { Bucket, Key: Prefix } = this.#object(`${folder}/`);
    const StartAfter = this.#object(nameOf(folder, after)).Key;
    const positions: number[] = [];
    for await (const { Contents = [] } of paginateListObjectsV2(
      { client: this.client },
      { Bucket, Prefix, StartAfter },
    )) {
      const names = Contents.map(({ Key = "" }) => Key.slice(Prefix.length)).filter((name) => /^\d+\.json$/.test(name));
      positions.push(...names.map((name) => Number.parseInt(name, 10)));
      if ((positions.at(-1) ?? 0) >= upTo) break;
    }
    return positions.filter((position) => position <= upTo);
  }
}

/** Hands an object's bytes to `use` as they arrive. */
export async function readS3Object<T>(
  address: S3Address,
  env: Environment,
  use: (chunks: AsyncIterable<Uint8Array>) => Promise<T>,
): Promise<T> {
  const client = await s3Client(address, env);
  try {
    const { Body } = await client.send(new GetObjectCommand({ Bucket: address.bucket, Key: address.key }));
    return await use(Body as AsyncIterable<Uint8Array>);
  } finally {
    client.destroy();
  }
}

/** The keys that begin with the address's own. */
export async function listS3Objects(address: S3Address, env: Environment): Promise<string[]> {
  const client = await s3Client(address, env);
  try {
    const keys: string[] = [];
    for await (const { Contents = [] } of paginateListObjectsV2(
      { client },
      { Bucket: address.bucket, Prefix: address.key },
    ))
      keys.push(...Contents.flatMap(({ Key }) => Key ?? []));
    return keys;
  } finally {
    client.destroy();
  }
}

/** A bucket's policy may deny any write that does not ask for encryption. */
function encryptionOf({ encrypt, kms_key_id: SSEKMSKeyId }: S3Address) {
  if (SSEKMSKeyId) return { ServerSideEncryption: "aws:kms", SSEKMSKeyId } as const;
  return encrypt === "true" ? ({ ServerSideEncryption: "AES256" } as const) : {};
}

async function s3Client(address: S3Address, env: Environment): Promise<S3Client> {
  const settings = await awsSettings("S3", env, address);
  // Servers other than AWS seldom have a host name for each bucket.
  return new S3Client({ ...settings, forcePathStyle: settings.endpoint !== undefined, followRegionRedirects: true });
}

function nameOf(folder: Folder, position: number): string {
  return `${folder}/${sortable(position)}.json`;
}
