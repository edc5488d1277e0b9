import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { createDurably, ifPresent, makeFolder, syncFolder, writeDurably } from "../files.ts";
import { type HeadVersion, type Line, type Store, sortable } from "./store.ts";

const HEAD = /^head-(\d+)\.json$/;
const SNAPSHOT = /^snapshot-(\d+)\.json$/;
const JOURNAL = /^journal-(\d+)-(\d+)\.jsonl$/;

const fdatasync = promisify(fs.fdatasync);

/**
 * Files have no compare-and-swap, so each version of the head is a new numbered file, and the highest counts.
 * Each holder appends to a journal file of its own, which overrides earlier holders' from its first position on.
 */
export class LocalStore implements Store {
  #ownHead = 0;
  #journal: number | undefined;

  constructor(private readonly folder: string) {}

  async readHead(): Promise<HeadVersion | undefined> {
    for (let missed: number | undefined; ; ) {
      const number = this.#numbers(HEAD).at(-1);
      if (number === undefined) return undefined;
      const file = this.#headFile(number);
      const read = () => ({ text: readText(file), tag: String(number), ageMs: Date.now() - fs.statSync(file).mtimeMs });
      // It may be replaced between the listing and the read.
      const head = number === missed ? read() : ifPresent(read);
      if (head) return head;
      missed = number;
    }
  }

  async swapHead(expected: string | undefined, text: string): Promise<string | undefined> {
    if (expected === undefined) {
      makeFolder(this.folder);
      fs.writeFileSync(join(this.folder, ".gitignore"), "*\n");
    }
    const number = Number(expected ?? 0) + 1;
    if (!createDurably(this.#headFile(number), text)) return undefined;
    // The number may have been free only because it is long out of date.
    const numbers = this.#numbers(HEAD);
    for (const old of numbers.slice(0, -1)) fs.rmSync(this.#headFile(old), { force: true });
    if (numbers.at(-1) !== number) return undefined;
    this.#ownHead = number;
    return String(number);
  }

  async readJournal(after: number): Promise<Line[]> {
    // A snapshot ends a journal file, so the files before it need not be opened.
    const skipUpTo = this.#numbers(SNAPSHOT).findLast((position) => position <= after) ?? 0;
    const lines: Line[] = [];
    for (const { file, first } of this.#journalFiles().filter(({ first }) => first > skipUpTo)) {
      while ((lines.at(-1)?.position ?? 0) >= first) lines.pop();
      // What follows the last line break was cut short by a crash, and was never acknowledged.
      const texts = (ifPresent(() => readText(file)) ?? "").split("\n").slice(0, -1);
      for (const [index, text] of texts.filter((text) => text.trim() !== "").entries()) {
        lines.push({ position: first + index, text });
      }
    }
    return lines.filter(({ position }) => position > after);
  }

  async append({ position, text }: Line): Promise<boolean> {
    if (!this.#ownsHead()) return false;
    if (this.#journal === undefined) {
      const name = `journal-${sortable(this.#ownHead)}-${sortable(position)}.jsonl`;
      this.#journal = fs.openSync(join(this.folder, name), "ax", 0o600);
      syncFolder(this.folder);
    }
    fs.writeFileSync(this.#journal, `${text}\n`);
    await fdatasync(this.#journal);
    // The next holder takes the head before it reads, so while the head is still ours it will see this line.
    return this.#ownsHead();
  }

  async listSnapshots(): Promise<number[]> {
    return this.#numbers(SNAPSHOT);
  }

  async readSnapshot(position: number): Promise<string | undefined> {
    return ifPresent(() => readText(this.#snapshotFile(position)));
  }

  async writeSnapshot({ position, text }: Line): Promise<void> {
    await this.close();
    writeDurably(this.#snapshotFile(position), text);
  }

  async prune(position: number): Promise<void> {
    const drafts = this.#matches(/^snapshot-.*\.tmp$/).map(([name]) => join(this.folder, name));
    const snapshots = this.#numbers(SNAPSHOT).flatMap((old) => (old < position ? this.#snapshotFile(old) : []));
    const journals = this.#journalFiles().flatMap(({ file, first }) => (first <= position ? file : []));
    for (const file of [...drafts, ...snapshots, ...journals]) fs.rmSync(file, { force: true });
  }

  async erase(): Promise<void> {
    await this.close();
    await this.prune(Number.MAX_SAFE_INTEGER);
    // Renamed first, so that a command which starts now makes a folder of its own.
    const erased = join(dirname(this.folder), `.erased-${randomUUID()}`);
    fs.renameSync(this.folder, erased);
    fs.rmSync(erased, { recursive: true });
  }

  async listStacks(): Promise<string[]> {
    const entries = ifPresent(() => fs.readdirSync(dirname(this.folder), { withFileTypes: true })) ?? [];
    return entries.filter((entry) => !entry.isFile()).map(({ name }) => name);
  }

  async close(): Promise<void> {
    if (this.#journal !== undefined) fs.closeSync(this.#journal);
    this.#journal = undefined;
  }

  /** Old heads are removed from the lowest up, so looking in this order cannot miss a later one. */
  #ownsHead(): boolean {
    return !fs.existsSync(this.#headFile(this.#ownHead + 1)) && fs.existsSync(this.#headFile(this.#ownHead));
  }

  #headFile(number: number): string {
    return join(this.folder, `head-${sortable(number)}.json`);
  }

  #snapshotFile(position: number): string {
    return join(this.folder, `snapshot-${sortable(position)}.json`);
  }

  #journalFiles(): { file: string; first: number }[] {
    return this.#matches(JOURNAL).map(([name, , first]) => ({ file: join(this.folder, name), first: Number(first) }));
  }

  #numbers(pattern: RegExp): number[] {
    return this.#matches(pattern).map(([, number]) => Number(number));
  }

  #matches(pattern: RegExp): RegExpExecArray[] {
    const names = ifPresent(() => fs.readdirSync(this.folder)) ?? [];
    return names
      .sort()
      .map((name) => pattern.exec(name))
      .filter((match) => match !== null);
  }
}

function readText(file: string): string {
  return new TextDecoder().decode(fs.readFileSync(file));
}
