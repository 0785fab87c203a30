import { isSameAppearance, withTimeout } from '@kinroom/core';
import { RoomError, type ConnectionState, type JoinedEvent, type WorkerEvent } from '@kinroom/solver-worker';
import type { Voice } from '../audio/voice/voice.ts';
import type { AvatarManager } from '../avatar/avatar-manager.ts';
import type { BaseMemberState } from '../avatar/base-member.ts';
import type { WardrobeDownload } from '../avatar/wardrobe-download.ts';
import type { BaseTracking } from '../input/base-tracking.ts';
import type { RoomBridge } from './room-bridge.ts';
import type { FrameLoop } from './frame-loop.ts';
import type { BaseEmit } from './base-events.ts';
import type { Members } from './members.ts';
import type { WorkerClient } from '../worker/worker-client.ts';

const LEAVE_TIMEOUT_MS = 2000;

interface Targets {
  worker: WorkerClient;
  /** A headless room has neither. */
  avatars?: AvatarManager;
  wardrobe?: WardrobeDownload;
  space: BaseTracking['space'];
  roster: Members<BaseMemberState>;
  loop: FrameLoop;
  bridge: RoomBridge;
  voice: Voice;
  emit: BaseEmit;
}

/** The page's side of the connection: its state, and where each of the worker's events goes. */
export class RoomConnection {
  state: ConnectionState = 'connected';
  /** Shared with those who read it, and changed in place on a reconnection. */
  private readonly limits: JoinedEvent['limits'];
  private readonly targets: Targets;

  constructor(limits: JoinedEvent['limits'], targets: Targets) {
    this.limits = limits;
    this.targets = targets;
    targets.voice.setOffered(limits.voices > 0);
    targets.space.scales = limits.scale ?? [1, 1];
    addEventListener('online', this.check);
    targets.worker.failure.catch((error: Error) =>
      this.disconnect(new RoomError('unreachable', `kinroom's worker failed: ${error.message}`)),
    );
  }

  handle(event: Exclude<WorkerEvent, { type: 'message' | 'state' }>): void {
    const { avatars, roster, loop, bridge, voice, emit } = this.targets;
    switch (event.type) {
      case 'join':
        return roster.add(event.member);
      case 'leave':
        return roster.remove(event.member.id);
      case 'appearance':
        return void roster.setAppearance(roster.remote.get(event.member.id), event.member.appearance);
      case 'status':
        return roster.setStatus(roster.remote.get(event.member.id), event.member);
      case 'dress':
        return void roster.setAppearance(roster.local, event.member.appearance);
      case 'local':
        return roster.setStatus(roster.local, event.member);
      case 'pairing':
        return bridge.handleNotice(event.notice);
      case 'bridgeFrame':
        return bridge.handleFrame(event.frame);
      case 'voice':
        return voice.engine?.play(event.id, event.port);
      case 'reconnecting':
        return this.change('reconnecting');
      case 'wardrobe':
        return avatars?.waitForWardrobe(this.targets.wardrobe!.start(event.wardrobe).firstAttempt);
      case 'reconnected':
        Object.assign(this.limits, event.limits);
        voice.setOffered(event.limits.voices > 0);
        avatars?.setMaxHeight(event.limits.avatarHeight);
        this.targets.space.scales = event.limits.scale ?? [1, 1];
        loop.forgetPoses();
        if (!isSameAppearance(roster.local.appearance, event.appearance))
          void roster.setAppearance(roster.local, event.appearance);
        return this.change('connected');
      case 'lost':
        return this.disconnect(new RoomError(event.reason, event.cause));
      case 'error':
        return emit('error', new Error(event.cause));
    }
  }

  /** Leaves the server's room and stops the worker. */
  close(): Promise<void> {
    const { worker } = this.targets;
    removeEventListener('online', this.check);
    const left = withTimeout(worker.api.leave(), LEAVE_TIMEOUT_MS);
    // Stopping the worker closes its socket, so a leave that failed has still left.
    return left.catch(() => {}).then(() => worker.stop());
  }

  change(state: ConnectionState): void {
    // A listener may have left while the room was disconnecting.
    if (this.state === 'left') return;
    this.state = state;
    if (this.isOver)
      this.targets.bridge.handleNotice({ state: 'unpaired', cause: 'the member left the room' });
    this.targets.emit('connection', state);
  }

  get isOver(): boolean {
    return this.state === 'left' || this.state === 'disconnected';
  }

  private readonly check = (): void =>
    this.targets.worker.tell(() => this.targets.worker.api.checkConnection());

  /** The wearer keeps their own body. */
  private disconnect(error: RoomError): void {
    if (this.isOver) return;
    this.targets.voice.setOffered(false);
    this.targets.roster.removeRemote();
    this.change('disconnected');
    this.targets.emit('error', error);
  }
}
