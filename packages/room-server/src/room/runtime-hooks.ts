import type { Client } from '@colyseus/core';
import { checkRoomName } from '../access/join-request.ts';
import type { RoomHooks } from '../colyseus/hooks.ts';
import { openingNetworks } from '../colyseus/matchmaking.ts';
import { createOnce } from '../colyseus/one-per-name.ts';
import { refusal, reportRefusal } from '../colyseus/refusals.ts';
import { logWithinRate } from '../config/monitor.ts';
import type { ResolvedSettings } from '../config/room-settings.ts';
import { UNSAVED, type SavedState } from '../config/saved-state.ts';
import { Roster, type RosterRoom } from '../participants/roster.ts';
import { RoomRuntime } from './room-runtime.ts';

/** Starts and stops a room's runtime, and passes it the clients that come and go. */
export class RuntimeHooks implements RoomHooks {
  /** Set just before the app's `onCreate`. */
  runtime: RoomRuntime | undefined;
  private readonly room: RosterRoom;
  private readonly settings: ResolvedSettings;

  constructor(room: RosterRoom, settings: ResolvedSettings) {
    this.room = room;
    this.settings = settings;
  }

  async create(options: { room?: unknown }, appOnCreate: () => Promise<void>): Promise<void> {
    const { room, settings } = this;
    try {
      const name = checkRoomName(options.room, settings.limits.nameLength);
      await createOnce(room, name, async () => {
        const runtime = new RoomRuntime(room, name, settings, await this.loadSavedState(name));
        await runtime.moderation.load().catch((error: unknown) => {
          runtime.close();
          throw error;
        });
        this.runtime = runtime;
        await appOnCreate();
        if (!(room.state instanceof Roster))
          throw new TypeError("an AvatarRoom's state must extend Roster: make it with Roster.extend({ … })");
        // The app may have replaced the metadata that rooms are found by.
        room.metadata = { ...room.metadata, room: name };
      });
    } catch (error) {
      reportRefusal(settings.monitor, error);
      throw error;
    }
  }

  join(client: Client, options: unknown): void {
    try {
      this.runtime!.join(client, options);
    } catch (error) {
      reportRefusal(this.settings.monitor, error, this.room.metadata.room);
      throw error;
    }
  }

  drop(client: Client, code: number | undefined): boolean {
    const { participants, topics } = this.runtime!;
    const participant = participants.of(client);
    if (!participant || !participants.drop(participant, code)) return false;
    topics.drop(participant);
    return true;
  }

  reconnect(client: Client): void {
    this.runtime!.reconnect(client);
  }

  leave(client: Client): void {
    const { participants } = this.runtime!;
    const participant = participants.get(client.sessionId);
    if (participant) participants.remove(participant);
  }

  async dispose(appOnDispose: () => Promise<void>): Promise<void> {
    const { runtime } = this;
    runtime?.close();
    await runtime?.saved.close(appOnDispose);
  }

  private async loadSavedState(name: string): Promise<SavedState> {
    const { saved, limits, monitor, secret, guests } = this.settings;
    // With a secret and no guests, only the app chooses which rooms there are.
    const opener = secret === undefined || guests ? openingNetworks.get(this.room) : undefined;
    try {
      return (await saved?.open(name, limits, monitor, opener)) ?? UNSAVED;
    } catch (error) {
      const cause = (error as Error).message;
      logWithinRate(monitor, 'error', 'saved state could not be read', { room: name, cause });
      // A room that opened empty would go on to overwrite it.
      throw refusal('unavailable', "the room's saved state cannot be read from the store");
    }
  }
}
