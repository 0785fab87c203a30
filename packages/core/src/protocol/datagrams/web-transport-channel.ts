import type { DatagramChannel } from './datagram-channel.ts';

/** The most datagrams that wait for the network's thread, either way. */
const QUEUE_LENGTH = 64;
/** A browser drops a datagram that congestion control has held for this long. */
const OUTGOING_MAX_AGE_MS = 200;

interface Readable<Value> {
  getReader(): { read(): Promise<{ done: boolean; value?: Value }> };
}

interface Writable {
  getWriter(): { write(bytes: Uint8Array): Promise<void> };
}

/** What kinroom uses of a WebTransport session, in a browser or from `rwebtransport`. */
export interface WebTransportSession {
  readonly ready: Promise<unknown>;
  readonly closed: Promise<unknown>;
  readonly datagrams: {
    readonly readable: Readable<Uint8Array>;
    readonly writable?: Writable;
    /** Safari has this in place of `writable`. */
    createWritable?(): Writable;
  };
  readonly incomingBidirectionalStreams: Readable<unknown>;
  readonly incomingUnidirectionalStreams: Readable<unknown>;
  close(): void;
}

/** The datagrams of a session that is ready. */
export class WebTransportChannel implements DatagramChannel {
  onDatagram: (bytes: Uint8Array) => void = () => {};
  onClose: () => void = () => {};
  /** Resolves when it has ended, whoever ended it. */
  readonly ended: Promise<void>;
  private readonly session: WebTransportSession;
  private readonly writer: ReturnType<Writable['getWriter']>;
  private markEnded!: () => void;
  private isOpen = true;
  private unwritten = 0;

  constructor(session: WebTransportSession) {
    const { datagrams } = session;
    this.session = session;
    this.ended = new Promise((resolve) => (this.markEnded = resolve));
    // Both queues hold one datagram by default, so a busy thread would lose the rest.
    Object.assign(datagrams, {
      incomingHighWaterMark: QUEUE_LENGTH,
      outgoingHighWaterMark: QUEUE_LENGTH,
      outgoingMaxAge: OUTGOING_MAX_AGE_MS,
    });
    this.writer = (datagrams.writable ?? datagrams.createWritable!()).getWriter();
    const end = (): void => this.end();
    session.closed.then(end, end);
    // kinroom opens no streams, and unread ones would pile up.
    for (const streams of [session.incomingBidirectionalStreams, session.incomingUnidirectionalStreams])
      streams.getReader().read().then(end, end);
    this.read().then(end, end);
  }

  send(bytes: Uint8Array): void {
    if (!this.isOpen || this.unwritten >= QUEUE_LENGTH) return;
    this.unwritten++;
    this.writer.write(new Uint8Array(bytes)).then(this.countWritten, this.countWritten);
  }

  close(): void {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.markEnded();
    this.session.close();
  }

  /** Closes it, and tells its user. */
  end(): void {
    if (!this.isOpen) return;
    this.close();
    this.onClose();
  }

  private readonly countWritten = (): number => this.unwritten--;

  private async read(): Promise<void> {
    const reader = this.session.datagrams.readable.getReader();
    for (;;) {
      const { value } = await reader.read();
      if (!value || !this.isOpen) return;
      this.onDatagram(value);
    }
  }
}
