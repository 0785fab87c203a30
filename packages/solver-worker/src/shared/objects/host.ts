import type { Clock, RigidTransform, HandName, Transform } from '@kinroom/core';
import type { TopicClient } from '../../session/topic-client.ts';

/** What the objects' model asks of the page or the bot that it runs in. Times are on the room's clock. */
export interface ObjectHost<Member> {
  readonly topics: Pick<TopicClient, 'request' | 'send'>;
  /** For timers. */
  readonly clock: Clock;
  /** The time at which this client's own body is shown. */
  now(): number;
  /** The time at which another member's body is shown. Undefined if it is not. */
  shownTime(id: number): number | undefined;
  /** This client's own id, which a fresh join changes. */
  localId(): number;
  /** The platform that this client rides, or 0. */
  localPlatform(): number;
  /** Any member, this client's own included. */
  member(id: number): Member | undefined;
  /** Writes a member's palm as it is shown, in the world, with the axes of `palmOf`. False if it is not shown. */
  palm(id: number, hand: HandName, out: RigidTransform): boolean;
  /** Where an object that is held with no offset lies in this member's palm, if its shape is known. */
  fit?(objectId: string, holderId: number, hand: HandName): Transform | undefined;
  /** Writes where a platform is in the world. False if that is not known: its space is then taken for the world's. */
  platform(number: number, out: RigidTransform): boolean;
  /** Is told what a listener throws. */
  reportError(error: unknown): void;
}
