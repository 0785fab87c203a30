import { randomUUID } from 'node:crypto';
import { MAX_PLATFORM, MOVES_TOPIC, type MoveNotice } from '@kinroom/core';
import type { Participant } from '../participants/participant.ts';
import type { Seats } from '../participants/seats.ts';
import type { Topic, Topics } from '../participants/topics.ts';
import { Departed } from './departed.ts';

/** Where `AvatarRoom.moveMember` puts someone. */
export interface Destination {
  /** The point on the floor under their head, in metres: in the scene, or in the platform's space. */
  position: readonly [x: number, y: number, z: number] | { x: number; y: number; z: number };
  /** Which way they look, in radians about Y; 0 faces +Z. By default they do not turn. */
  heading?: number;
  /** The app's number for the platform that they stand on. @default 0, none */
  platform?: number;
}

/** Tells members where to stand. A move is kept until its client confirms it, so a drop loses none. */
export class MovesTopic implements Topic {
  private readonly topics: Topics;
  private readonly seats: Seats;
  private readonly unconfirmed = new Map<Participant, MoveNotice>();
  private readonly departed = new Departed<MoveNotice>();

  constructor(topics: Topics, seats: Seats) {
    this.seats = seats;
    this.topics = topics;
  }

  /** Returns whether there is a client that can follow it. */
  move(participant: Participant | undefined, { position, heading, platform = 0 }: Destination): boolean {
    const point = Array.isArray(position)
      ? position
      : ['x', 'y', 'z'].map((axis) => Object(position)[axis] as unknown);
    if (point.length !== 3 || !point.every(Number.isFinite))
      throw new TypeError("a move's position must be three numbers, as [x, y, z] or { x, y, z }");
    if (!Number.isFinite(heading ?? 0)) throw new TypeError("a move's heading must be a number of radians");
    if (!Number.isInteger(platform) || platform < 0 || platform > MAX_PLATFORM)
      throw new RangeError(
        `a move's platform must be a whole number from 0 to ${MAX_PLATFORM}, not ${platform}`,
      );
    if (!participant?.member || !participant.followsTopics) return false;
    this.seats.unseat(participant);
    const notice: MoveNotice = [randomUUID(), [...point] as MoveNotice[1], heading ?? null, platform];
    this.unconfirmed.set(participant, notice);
    this.topics.notify(participant, MOVES_TOPIC, notice);
    return true;
  }

  snapshot(participant: Participant): MoveNotice | undefined {
    return this.unconfirmed.get(participant);
  }

  handle(participant: Participant, id: unknown): void {
    if (this.unconfirmed.get(participant)?.[0] === id) this.unconfirmed.delete(participant);
  }

  add(participant: Participant): void {
    const notice = participant.member && this.departed.take(participant);
    if (notice) this.unconfirmed.set(participant, notice);
  }

  remove(participant: Participant): void {
    const notice = this.unconfirmed.get(participant);
    if (notice) this.departed.keep(participant, notice);
    this.unconfirmed.delete(participant);
  }
}
