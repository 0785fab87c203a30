// Node's own writes to a terminal block, so Ctrl-S would stop the whole process at its next line.
import { writeSync } from 'node:fs';
import { Writable } from 'node:stream';

const MAX_WAITING_BYTES = 1 << 20;
const RETRY_MS = 10;

/** stdout or stderr. Only a terminal, a pipe or a socket has a handle. */
type Stdio = Writable & {
  fd: number;
  isTTY?: boolean;
  _handle?: { setBlocking?(isBlocking: boolean): number };
};
type Written = (error?: Error | null) => void;

/** Writes to stdout or stderr without waiting. Past a megabyte, lines are dropped until the reader has caught up. */
export class OutputQueue {
  /** How many lines have been dropped in all. */
  dropped = 0;
  private readonly sink: Writable;
  private readonly send: Writable['write'];
  private readonly noticeOf: (count: number) => string;
  private isDropping = false;

  /** `noticeOf` gives the line that stands for those that were dropped. */
  constructor(stream: Stdio, noticeOf: (count: number) => string) {
    // Windows has no way to write to a console without waiting.
    const isPosix = process.platform !== 'win32';
    this.sink = isPosix && stream.isTTY ? terminalSink(stream) : stream;
    this.send = this.sink.write.bind(this.sink);
    this.noticeOf = noticeOf;
    // The process outlives whatever was reading.
    this.sink.on('error', () => {});
  }

  write(text: string | Uint8Array, written?: Written): void {
    if (!this.isDropping && this.sink.writableLength >= MAX_WAITING_BYTES) this.dropUntilDrained();
    if (!this.isDropping) return void this.send(text, written);
    this.dropped++;
    if (written) process.nextTick(written);
  }

  /** Makes all that the process writes to `stream` go through this queue, `console` and warnings too. */
  takeOver(stream: Writable): void {
    stream.write = (chunk: string | Uint8Array, ...rest: unknown[]) => {
      this.write(
        chunk,
        rest.find((given): given is Written => typeof given === 'function'),
      );
      return true;
    };
  }

  private dropUntilDrained(): void {
    const before = this.dropped;
    this.isDropping = true;
    this.sink.once('drain', () => {
      this.isDropping = false;
      this.write(this.noticeOf(this.dropped - before));
    });
  }
}

/** A thread would not do: one that is stuck in a write keeps the process from exiting. */
function terminalSink({ fd, _handle: handle }: Stdio): Writable {
  function write(bytes: Buffer, done: Written): void {
    let count = 0;
    // Only for this write, as the shell and the app's own code may share the terminal.
    handle?.setBlocking?.(false);
    try {
      count = writeSync(fd, bytes);
    } catch (error) {
      // Any other error means that the terminal has gone.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') count = bytes.length;
    } finally {
      handle?.setBlocking?.(true);
    }
    if (count === bytes.length) done();
    else setTimeout(write, RETRY_MS, bytes.subarray(count), done).unref();
  }
  return new Writable({ write: (bytes: Buffer, _, done) => write(bytes, done) });
}
