import { Message, NEAR } from '@kinroom/core';
import { sendTogether } from '../colyseus/connection.ts';
import type { ResolvedSettings } from '../config/room-settings.ts';
import type { Traffic } from '../participants/client-guards.ts';
import type { Participants } from '../participants/participants.ts';
import type { RosterRoom } from '../participants/roster.ts';
import { EXTRA_HOST_VOICES, VOICE_COST } from '../relay/relay-limits.ts';
import { Saving, type Relay } from '../relay/relay.ts';
import { LoadShedder } from './load-shedder.ts';
import { processLoad, type RoomLoad } from './process-load.ts';
import { startTicker } from './ticker.ts';

/** How many ticks the tick's cost is averaged over. */
const TICK_COST_WINDOW = 30;
const STALL_CHECK_INTERVAL_MS = 1000;

/** The parts of a room's runtime that its loop uses. */
interface LoopContext {
  room: RosterRoom;
  settings: ResolvedSettings;
  relay: Relay;
  participants: Participants;
  traffic: Traffic;
  now(): number;
  /** Tells clients what has changed since the last tick: blocks, the roster and topics. */
  sendChanges(now: number): void;
  reportError(error: Error): void;
}

/** Runs a room's relay, at each tick and for voices between ticks, as often as the process's load allows. */
export class RoomLoop implements RoomLoad {
  /** The mean milliseconds that a tick takes. */
  tickCost = 0;
  private readonly context: LoopContext;
  private readonly loadShedder = new LoadShedder();
  private readonly stopTicking: () => void;
  private voiceRun: NodeJS.Immediate | undefined;
  private stallsCheckedAt = 0;
  private accepted = 0;

  constructor(context: LoopContext) {
    this.context = context;
    processLoad.rooms.add(this);
    this.stopTicking = startTicker(
      () => NEAR.frameMs * this.loadShedder.load.tickFrames,
      () => context.now(),
      () => this.runGuarded(() => this.tick()),
      () => this.givesWayToJoins(),
    );
  }

  get clients(): number {
    return this.context.participants.size;
  }

  get isShedding(): boolean {
    return this.loadShedder.load.saving !== Saving.none;
  }

  /** Milliseconds, counting missed ticks. */
  get tickInterval(): number {
    return NEAR.frameMs * this.loadShedder.tickFrames;
  }

  /** Set while the room means to tick less often than frames are sent. */
  get batchInterval(): number | undefined {
    const { tickFrames } = this.loadShedder.load;
    return tickFrames > 1 ? NEAR.frameMs * tickFrames : undefined;
  }

  /** Senders are to send one frame in this many. */
  get pace(): number {
    return this.loadShedder.load.pace;
  }

  /** Once all sockets have been read, so that packets which came together go out together. */
  relayVoicesSoon(): void {
    this.voiceRun ??= setImmediate(this.relayVoices);
  }

  stop(): void {
    processLoad.rooms.delete(this);
    this.stopTicking();
    clearImmediate(this.voiceRun);
  }

  private readonly relayVoices = (): void => {
    this.voiceRun = undefined;
    this.runGuarded(() => this.context.relay.runVoices(Math.round(this.context.now())));
  };

  /** Node accepts one connection for each turn of its loop, and a room that misses ticks would leave it one turn a tick. */
  private givesWayToJoins(): boolean {
    const { loadShedder, accepted } = this;
    this.accepted = processLoad.accepted;
    return this.accepted > accepted && loadShedder.tickFrames > loadShedder.load.tickFrames;
  }

  /** Colyseus would end the whole process at an error here. */
  private runGuarded(run: () => void): void {
    try {
      run();
    } catch (error) {
      this.context.reportError(error as Error);
    }
  }

  private tick(): void {
    const { context, loadShedder } = this;
    const { room, relay, participants, traffic, settings } = context;
    const start = context.now();
    const { pace } = loadShedder.load;
    loadShedder.noteTick(start, processLoad.update(), relay.size);
    if (loadShedder.load.pace !== pace) room.broadcast(Message.pace, loadShedder.load.pace);
    relay.budget = settings.listenerBudget * loadShedder.load.budgetShare;
    const { voiceBudget = VOICE_COST * (settings.limits.voices + EXTRA_HOST_VOICES) } = settings;
    // An overloaded room still relays one voice.
    relay.voiceBudget = Math.max(
      voiceBudget * loadShedder.load.budgetShare,
      Math.min(voiceBudget, VOICE_COST),
    );
    relay.saving = loadShedder.load.saving;
    // The roster goes out before the bundles, so that a member is always listed before their frames.
    sendTogether(
      () => context.sendChanges(start),
      () => relay.run(Math.round(start)),
    );
    participants.forgetLeavers();
    if (start - this.stallsCheckedAt >= STALL_CHECK_INTERVAL_MS) {
      this.stallsCheckedAt = start;
      participants.dropStalled();
    }
    const cost = context.now() - start;
    processLoad.noteTick(cost);
    this.tickCost += (cost - this.tickCost) / TICK_COST_WINDOW;
    settings.monitor.ticked(cost, traffic.bytesIn, traffic.bytesOut, relay.skipped);
    traffic.bytesIn = traffic.bytesOut = 0;
  }
}
