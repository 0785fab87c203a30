import { Message, Refused, type TopicMessage, type TopicReply, type TopicSnapshots } from '@kinroom/core';
import { packMessage, sendPacked } from '../colyseus/connection.ts';
import type { Participant } from './participant.ts';

/** The room's side of one topic. */
export interface Topic {
  /** All that they must know now, on each join and return. Undefined if there is nothing, so a page loads no code. */
  snapshot(participant: Participant): unknown;
  /** Acts on a client's body, which may be anything. What it returns answers a request. Throw `Refused` to refuse. */
  handle?(participant: Participant, body: unknown): unknown;
  /** They have joined, and are about to get their snapshot. */
  add?(participant: Participant): void;
  /** Their connection has dropped, and their place is kept. */
  drop?(participant: Participant): void;
  /** They have gone for good. */
  remove?(participant: Participant): void;
  /** Runs after the roster has gone out and before the bundles, with the room's time. */
  tick?(now: number): void;
  close?(): void;
}

/** A room's topics, and the clients that follow them. A notice is sent at once, so it may be ahead of the roster. */
export class Topics {
  private readonly byName = new Map<string, Topic>();
  private readonly followers = new Set<Participant>();
  private readonly onError: (error: Error, topic: string) => void;

  constructor(onError: (error: Error, topic: string) => void) {
    this.onError = onError;
  }

  offer<T extends Topic>(name: string, topic: T): T {
    this.byName.set(name, topic);
    return topic;
  }

  /** Tells everyone who is connected, or those of them who match. The others learn it from their next snapshot. */
  broadcast(name: string, body: unknown, matches?: (participant: Participant) => boolean): void {
    const bytes = packMessage(Message.topic, [name, body] satisfies TopicMessage);
    for (const follower of this.followers)
      if (matches?.(follower) ?? true) sendPacked(follower.client, bytes);
  }

  notify(participant: Participant, name: string, body: unknown): void {
    this.send(participant, [name, body]);
  }

  /** Runs an app's listener. What it throws is logged. */
  guard(name: string, listener: () => unknown): void {
    (async () => await listener())().catch((error: Error) => this.onError(error, name));
  }

  /** For a welcome, which must be sent before anything else happens. */
  follow(participant: Participant): TopicSnapshots | undefined {
    if (!participant.followsTopics) return undefined;
    this.followers.add(participant);
    return Object.fromEntries(
      Array.from(this.byName, ([name, topic]) => [name, topic.snapshot(participant) ?? null]),
    );
  }

  handle(participant: Participant, message: unknown): void {
    const [name, body, number] = Array.isArray(message) ? (message as TopicMessage) : [''];
    const { client } = participant;
    const answer = (reply: TopicReply): void => {
      if (typeof number === 'number' && participant.client === client)
        this.send(participant, [name, reply, number]);
    };
    const refuse = (error: Error): void => {
      if (!(error instanceof Refused)) this.onError(error, name);
      answer({ refusal: error instanceof Refused ? error.message : 'the room failed' });
    };
    try {
      const topic = this.byName.get(name);
      if (!topic?.handle) throw new Refused('the room has no such topic');
      const value = topic.handle(participant, body);
      if (value instanceof Promise) value.then((later: unknown) => answer({ value: later }), refuse);
      else answer({ value });
    } catch (error) {
      refuse(error as Error);
    }
  }

  add(participant: Participant): void {
    for (const topic of this.byName.values()) topic.add?.(participant);
  }

  drop(participant: Participant): void {
    this.followers.delete(participant);
    for (const topic of this.byName.values()) topic.drop?.(participant);
  }

  remove(participant: Participant): void {
    this.followers.delete(participant);
    for (const topic of this.byName.values()) topic.remove?.(participant);
  }

  tick(now: number): void {
    for (const topic of this.byName.values()) topic.tick?.(now);
  }

  close(): void {
    for (const topic of this.byName.values()) topic.close?.();
  }

  private send(participant: Participant, message: TopicMessage): void {
    if (this.followers.has(participant)) participant.client.send(Message.topic, message);
  }
}
