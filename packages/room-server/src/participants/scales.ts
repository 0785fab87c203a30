import type { Participant } from './participant.ts';
import type { Topic, Topics } from './topics.ts';

/** The `scale` topic: the room asks one member to take a scale. Others learn of it from that member's poses. */
export class Scales implements Topic {
  private readonly topics: Topics;
  private readonly range: { minScale: number; maxScale: number };
  /** For those who were away when it was asked. */
  private readonly waiting = new WeakMap<Participant, number>();

  constructor(topics: Topics, range: Scales['range']) {
    this.topics = topics;
    this.range = range;
  }

  /** False if they have no body, or a client that knows no scale. */
  set(participant: Participant | undefined, scale: number): boolean {
    const { minScale, maxScale } = this.range;
    if (!(typeof scale === 'number' && scale >= minScale && scale <= maxScale))
      throw new RangeError(
        `a scale must be a number from ${minScale} to ${maxScale} in this room, not ${String(scale)}`,
      );
    if (!participant?.member || !participant.followsTopics) return false;
    if (participant.isDropped) this.waiting.set(participant, scale);
    else this.topics.notify(participant, 'scale', scale);
    return true;
  }

  snapshot(participant: Participant): number | undefined {
    const scale = this.waiting.get(participant);
    this.waiting.delete(participant);
    return scale;
  }
}
