import { Pose, type RosterEntry } from '@kinroom/core';
import { proxy, transfer, type ProxyMarked } from 'comlink';
import type { ConnectOptions } from '../net/connection.ts';
import { sharedNow } from '../net/room-clock.ts';
import { Session } from '../net/session.ts';
import { TrackingSample } from '../sample.ts';
import {
  COUNT_AT,
  DISPLAY_TIME_AT,
  EMOTE_WEIGHT_AT,
  PALETTE_AT,
  TIER_AT,
  copyOut,
  slotStart,
  writeSlot,
} from './exchange.ts';
import { PaletteWriter } from './palette.ts';
import { Wearer } from './wearer.ts';

export type WorkerEvent =
  | { type: 'join'; member: RosterEntry }
  | { type: 'leave'; id: number }
  | { type: 'lost' | 'error'; cause: string };

/** What a page's worker does: solve the wearer, send them, and pose everyone else. Times are `sharedNow()`'s. */
export class RoomWorker {
  readonly wearer: Wearer & ProxyMarked = proxy(new Wearer());
  private readonly sample = new TrackingSample();
  private readonly pose = new Pose();
  private readonly palettes = new Map<number, PaletteWriter>();
  private session: Session | undefined;
  private notify: (event: WorkerEvent) => void = () => {};
  private lastError = '';

  /** Answers as soon as the worker's script has run. */
  ping(): true {
    return true;
  }

  /** Resolves to the wearer's id and those already there. Later changes go to `notify`. */
  async join(
    options: ConnectOptions,
    notify: (event: WorkerEvent) => void,
  ): Promise<{ id: number; members: RosterEntry[] }> {
    const session = await Session.open(options, {
      join: ({ id, name }) => this.notify({ type: 'join', member: { id, name } }),
      leave: ({ id }) => {
        this.palettes.delete(id);
        this.notify({ type: 'leave', id });
      },
      lost: (cause) => this.notify({ type: 'lost', cause }),
    });
    this.session = session;
    this.notify = notify;
    this.wearer.loadPrior().catch((error: Error) => {
      notify({ type: 'error', cause: `the body is solved without its learned prior: ${error.message}` });
    });
    return {
      id: session.connection.id,
      members: [...session.peers.values()].map(({ id, name }) => ({ id, name })),
    };
  }

  frame(request: Float64Array<ArrayBuffer>): Float64Array<ArrayBuffer> {
    const { session, wearer, sample, pose } = this;
    if (!session) throw new Error('the worker has not joined a room');
    let buffer = request;
    if (buffer.length < slotStart(session.peers.size + 1)) {
      buffer = new Float64Array(slotStart(2 * session.peers.size + 1));
      buffer.set(request);
    }
    const { clock, id } = session.connection;
    let count = 0;

    copyOut(sample.data, buffer, 0, TrackingSample.SIZE);
    wearer.solve(sample);
    buffer[EMOTE_WEIGHT_AT] = wearer.emoteWeight;
    if (wearer.started) {
      writeSlot(buffer, slotStart(count++), id, sample.time, wearer.pose);
      const { position, rotation } = sample.platform === 0 ? sample.rig : sample.rigOnGround;
      pose.copy(wearer.pose).transform(position, rotation).platform = sample.platform;
      this.send(session, pose);
    }

    const displayTime = buffer[DISPLAY_TIME_AT];
    const lead = Math.max(0, displayTime - sharedNow());
    for (const peer of session.peers.values()) {
      if (!peer.playout?.sample(clock.fromShared(displayTime), lead, pose)) continue;
      const start = slotStart(count++);
      writeSlot(buffer, start, peer.id, displayTime - peer.playout.delay, pose);
      buffer[start + TIER_AT] = peer.playout.tier;
      this.paletteOf(peer.id).write(pose, buffer, start + PALETTE_AT);
    }
    buffer[COUNT_AT] = count;
    return transfer(buffer, [buffer.buffer]);
  }

  pin(ids: number[]): void {
    this.session?.connection.pin(ids);
  }

  setSpeaking(speaking: boolean): void {
    this.session?.connection.setSpeaking(speaking);
  }

  async leave(): Promise<void> {
    await this.session?.close();
  }

  /** A pose that cannot travel, such as one under a broken player rig, is reported once and skipped. */
  private send(session: Session, pose: Pose): void {
    try {
      session.sender.push(pose, session.connection.clock.fromShared(this.sample.time));
      this.lastError = '';
    } catch (error) {
      const cause = `a pose was not sent: ${(error as Error).message}`;
      if (cause !== this.lastError) this.notify({ type: 'error', cause });
      this.lastError = cause;
    }
  }

  private paletteOf(id: number): PaletteWriter {
    let palette = this.palettes.get(id);
    if (!palette) this.palettes.set(id, (palette = new PaletteWriter()));
    return palette;
  }
}
