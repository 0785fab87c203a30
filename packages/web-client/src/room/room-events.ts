import type { Move } from '@kinroom/core';
import type { HandTouch } from '@kinroom/solver-worker';
import type { Member } from '../avatar/member.ts';
import type { Wardrobe } from '../wardrobe/wardrobe.ts';
import type { BaseEmit, BaseEvents, EmitOf, OnOf } from './base-events.ts';

/**
 * The events of `room.on`, each with the value that its listener gets.
 * @example
 * ```ts
 * room.on('join', ({ name }) => (banner.textContent = `${name} has joined`));
 * const stopListening = room.on('error', (error) => console.warn(error.message, error.reason));
 * ```
 */
export interface RoomEvents extends BaseEvents<Member> {
  /**
   * What the member is drawn with has changed, as when a new appearance has loaded. Their `figure` may be a
   * new object.
   */
  dressed: Member;
  /** The server is about to move the wearer. To move the player rig yourself, call `preventDefault`. */
  move: Move & { preventDefault(): void };
  /** `room.wardrobe` has loaded late, or is another after a restart of the server. Everyone is dressed anew. */
  wardrobe: Wardrobe;
  /** Two people's hands have met, as they are drawn here. The wearer need not be one of them. */
  touch: HandTouch<Member>;
  /** Those hands have parted, or one of the people is no longer shown. It gives the same object as `touch` did. */
  touchEnd: HandTouch<Member>;
}

export type Emit = EmitOf<RoomEvents> & BaseEmit;

export type On = OnOf<RoomEvents>;
