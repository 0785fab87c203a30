import { Message, type RejoinNotice } from '@kinroom/core';
import { createRejoinPass, passRenewalMs } from './rejoin-passes.ts';
import type { ResolvedSettings } from '../config/room-settings.ts';
import type { Participant } from '../participants/participant.ts';

/** Keeps each client supplied with what it would need if this process went: a fresh pass, and where else to ask. */
export class RejoinNotices {
  private readonly settings: ResolvedSettings;
  /** Each with the holder that their pass is made out to, if they get one. */
  private readonly clients = new Map<Participant, string | undefined>();
  private addresses: readonly string[] | undefined;
  private sentAt = 0;

  constructor(settings: ResolvedSettings) {
    this.settings = settings;
    this.addresses = settings.clusterAddresses?.();
  }

  add(participant: Participant, passHolder: string | undefined): void {
    if (participant.followsTopics && (passHolder || this.addresses))
      this.clients.set(participant, passHolder);
  }

  remove(participant: Participant): void {
    this.clients.delete(participant);
  }

  /** Call after each welcome. */
  send(participant: Participant): void {
    if (!this.clients.has(participant) || participant.isDropped) return;
    const { addresses, settings } = this;
    const holder = this.clients.get(participant);
    participant.client.send(Message.rejoin, {
      ...(holder && settings.secret && { pass: createRejoinPass(settings.secret, holder, Date.now()) }),
      ...(addresses && { addresses }),
    } satisfies RejoinNotice);
  }

  /** `now` is the room's time. */
  tick(now: number): void {
    const { secret, limits, clusterAddresses } = this.settings;
    const addresses = clusterAddresses?.();
    const hasPasses = secret !== undefined && limits.rejoinSeconds > 0;
    const isDue = hasPasses && now - this.sentAt >= passRenewalMs(limits.rejoinSeconds);
    if (!isDue && addresses === this.addresses) return;
    this.addresses = addresses;
    this.sentAt = now;
    for (const participant of this.clients.keys()) this.send(participant);
  }
}
