import type { Socket } from "node:net";
import { messageOf } from "../../values/problem.ts";
import { contentOf, Flag, Frame, FrameWriter, frameReader, uint32 } from "./frames.ts";
import { HeaderDecoder, type Headers } from "./headers.ts";
import { DEFAULT_WINDOW_BYTES, Sender } from "./sender.ts";

/** Hears the other side of one stream. */
export interface Listener {
  onHeaders(headers: Headers): void;
  onData(data: Buffer): void;
  /** The other side has said all that it will. */
  onEnd(): void;
  /** The stream was reset or the connection lost, before the call was answered. */
  onAbort(cause: string): void;
}

/** This side of one stream. After an abort, these do nothing. */
export interface Stream {
  sendHeaders(block: Buffer, isLast?: boolean): void;
  sendData(data: Uint8Array, isLast?: boolean): void;
  cancel(): void;
}

/** A stream, or with id 0 the whole connection. */
interface Window {
  readonly id: number;
  /** How much has arrived since the other side was last given credit. */
  received: number;
}

interface StreamState extends Window {
  listener?: Listener;
  hasReceivedAll: boolean;
}

const PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
const WINDOW_BYTES = 16 * 2 ** 20;
const SETTING_BYTES = 6;
const INITIAL_WINDOW_SIZE = 4;
const CANCEL = 8;
const EMPTY = Buffer.alloc(0);

/** Go measures bandwidth with a new ping as soon as the last is answered. Its keepalive allows 20 seconds. */
const PING_DELAY_MS = 50;

/** Replies come in bursts. Taken a few at a time, their next calls keep the provider busy while the rest are read. */
const ENDS_PER_TURN = 5;

/**
 * One HTTP/2 connection to a process on this machine, with as much of RFC 9113 as gRPC uses. `node:http2` spends
 * too long on a small call. Left out: push, which gRPC never uses, priorities, and a limit on concurrent streams,
 * which Go's servers do not set by default.
 */
export class Http2Connection {
  readonly #socket: Socket;
  readonly #accept?: (stream: Stream) => Listener;
  readonly #writer = new FrameWriter((bytes) => this.#socket.write(bytes));
  readonly #sender = new Sender(this.#writer, (id) => this.#forgetIfOver(id));
  readonly #decoder = new HeaderDecoder();
  readonly #streams = new Map<number, StreamState>();
  readonly #ended: StreamState[] = [];
  readonly #window: Window = { id: 0, received: 0 };
  #lastId = -1;
  #partialHeaders?: { readonly flags: number; readonly block: Buffer };
  #isLeaving = false;
  #cause = "the connection was lost";

  /** With `accept`, this is the server's end. */
  constructor(socket: Socket, accept?: (stream: Stream) => Listener) {
    this.#socket = socket;
    this.#accept = accept;
    const read = frameReader((type, flags, id, payload) => this.#onFrame(type, flags, id, payload));
    let prefaceLeft = accept ? PREFACE.length : 0;
    socket.on("data", (chunk: Buffer) => {
      try {
        read(prefaceLeft > 0 ? chunk.subarray(prefaceLeft) : chunk);
        prefaceLeft = Math.max(prefaceLeft - chunk.length, 0);
      } catch (error) {
        socket.destroy(new Error(messageOf(error)));
      }
    });
    socket.on("error", (error) => {
      this.#cause = error.message;
    });
    socket.on("close", () => {
      for (const state of this.#streams.values()) this.#abort(state, this.#cause);
    });
    if (!accept) socket.write(PREFACE);
    const settings = Buffer.concat([Uint8Array.of(0, INITIAL_WINDOW_SIZE), uint32(WINDOW_BYTES)]);
    this.#writer.write(Frame.settings, Flag.none, 0, settings);
    this.#writer.write(Frame.windowUpdate, Flag.none, 0, uint32(WINDOW_BYTES - DEFAULT_WINDOW_BYTES));
  }

  get isOpen(): boolean {
    return !this.#isLeaving && !this.#socket.destroyed;
  }

  /** Starts a call from the client's end, which must be open. */
  open(headers: Buffer, listener: Listener): Stream {
    const state = this.#add(this.#lastId + 2);
    state.listener = listener;
    const stream = this.#handleOf(state);
    stream.sendHeaders(headers);
    return stream;
  }

  destroy(): void {
    this.#socket.destroy();
  }

  #add(id: number): StreamState {
    const state = { id, received: 0, listener: undefined, hasReceivedAll: false };
    this.#lastId = id;
    this.#streams.set(id, state);
    this.#sender.open(id);
    return state;
  }

  #handleOf({ id }: StreamState): Stream {
    return {
      sendHeaders: (bytes, isLast = false) => this.#sender.send(id, { type: Frame.headers, bytes, isLast }),
      sendData: (bytes, isLast = false) => this.#sender.send(id, { type: Frame.data, bytes, isLast }),
      cancel: () => this.#forget(id) && this.#writer.write(Frame.reset, Flag.none, id, uint32(CANCEL)),
    };
  }

  #onFrame(type: number, flags: number, id: number, payload: Buffer): void {
    const state = this.#streams.get(id);
    switch (type) {
      case Frame.data:
        this.#giveCredit(this.#window, payload.length);
        if (state) this.#giveCredit(state, payload.length);
        state?.listener?.onData(contentOf(type, flags, payload));
        if (state && flags & Flag.endStream) this.#onEnd(state);
        break;
      case Frame.headers:
        this.#partialHeaders = { flags, block: contentOf(type, flags, payload) };
        if (flags & Flag.endHeaders) this.#onHeaders(id, this.#partialHeaders);
        break;
      case Frame.continuation: {
        const { flags: first = Flag.none, block = EMPTY } = this.#partialHeaders ?? {};
        this.#partialHeaders = { flags: first, block: Buffer.concat([block, payload]) };
        if (flags & Flag.endHeaders) this.#onHeaders(id, this.#partialHeaders);
        break;
      }
      case Frame.reset:
        if (state) this.#abort(state, `the call was reset with code ${payload.readUInt32BE(0)}`);
        break;
      case Frame.settings:
        if (!(flags & Flag.ack)) this.#onSettings(payload);
        break;
      case Frame.ping:
        if (!(flags & Flag.ack))
          setTimeout(() => this.#writer.write(Frame.ping, Flag.ack, 0, payload), PING_DELAY_MS).unref();
        break;
      case Frame.goAway:
        this.#onGoAway(payload.readUInt32BE(0));
        break;
      case Frame.windowUpdate:
        this.#sender.addCredit(id, payload.readUInt32BE(0) & 0x7fff_ffff);
        break;
    }
  }

  #onHeaders(id: number, { flags, block }: { flags: number; block: Buffer }): void {
    // Even a block for a stream that is over may change the table.
    const headers = this.#decoder.decode(block);
    if (this.#accept && id > this.#lastId) {
      const accepted = this.#add(id);
      accepted.listener = this.#accept(this.#handleOf(accepted));
    }
    const state = this.#streams.get(id);
    state?.listener?.onHeaders(headers);
    if (state && flags & Flag.endStream) this.#onEnd(state);
  }

  #onEnd(state: StreamState): void {
    state.hasReceivedAll = true;
    this.#forgetIfOver(state.id);
    if (this.#ended.push(state) === 1) queueMicrotask(this.#announceEnds);
  }

  readonly #announceEnds = (): void => {
    this.#writer.flush();
    for (const { listener } of this.#ended.splice(0, ENDS_PER_TURN)) listener?.onEnd();
    if (this.#ended.length > 0) setImmediate(this.#announceEnds);
  };

  #onSettings(payload: Buffer): void {
    this.#writer.write(Frame.settings, Flag.ack, 0, EMPTY);
    for (let at = 0; at < payload.length; at += SETTING_BYTES) {
      if (payload.readUInt16BE(at) === INITIAL_WINDOW_SIZE) this.#sender.setInitialCredit(payload.readUInt32BE(at + 2));
    }
  }

  /** A server that is leaving still answers the calls up to `lastId`. */
  #onGoAway(lastId: number): void {
    this.#isLeaving = true;
    for (const state of this.#streams.values())
      if (!this.#accept && state.id > lastId) this.#abort(state, "the server took no more calls");
  }

  #giveCredit(window: Window, bytes: number): void {
    window.received += bytes;
    if (window.received < WINDOW_BYTES / 2) return;
    this.#writer.write(Frame.windowUpdate, Flag.none, window.id, uint32(window.received));
    window.received = 0;
  }

  #abort(state: StreamState, cause: string): void {
    // A server may answer early, and reset the stream to be spared the rest of the request.
    const isAnswered = state.hasReceivedAll && !this.#accept;
    if (this.#forget(state.id) && !isAnswered) state.listener?.onAbort(cause);
  }

  #forgetIfOver(id: number): void {
    if (this.#streams.get(id)?.hasReceivedAll && !this.#sender.isOpen(id)) this.#forget(id);
  }

  #forget(id: number): boolean {
    this.#sender.drop(id);
    return this.#streams.delete(id);
  }
}
