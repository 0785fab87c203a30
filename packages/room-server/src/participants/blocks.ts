import { MAX_BLOCKS, Message } from '@kinroom/core';
import type { Relay } from '../relay/relay.ts';
import type { Participant } from './participant.ts';

interface Person {
  participants: Set<Participant>;
  /** The identities blocked by any of their participants. */
  blocks: Set<string>;
}

/** Blocks between identities. A block hides both from each other. It is applied when it changes, and not each tick. */
export class RoomBlocks {
  private readonly relay: Relay;
  private readonly people = new Map<string, Person>();
  /** Participants whose hidden members have changed since they were last notified. */
  private readonly unnotified = new Set<Participant>();

  constructor(relay: Relay) {
    this.relay = relay;
  }

  participantsOf(identity: string): Participant[] {
    return [...(this.people.get(identity)?.participants ?? [])];
  }

  between(a: string, b: string): boolean {
    const blocks = (one: string, other: string): boolean => this.people.get(one)?.blocks.has(other) === true;
    return a !== b && (blocks(a, b) || blocks(b, a));
  }

  add(participant: Participant): void {
    const person = this.people.get(participant.identity) ?? { participants: new Set(), blocks: new Set() };
    this.people.set(participant.identity, person);
    person.participants.add(participant);
    for (const identity of participant.blocks) person.blocks.add(identity);
    for (const other of this.people.keys())
      if (this.between(participant.identity, other)) this.enforce(participant.identity, other);
  }

  remove(participant: Participant): void {
    const person = this.people.get(participant.identity)!;
    person.participants.delete(participant);
    this.unnotified.delete(participant);
    if (person.participants.size === 0) return void this.people.delete(participant.identity);
    for (const other of participant.blocks) {
      if ([...person.participants].some(({ blocks }) => blocks.has(other))) continue;
      person.blocks.delete(other);
      this.enforce(participant.identity, other);
    }
  }

  /** Sets or lifts a block. Returns the cause if that is refused. */
  set(participant: Participant, other: string, isBlocked: boolean): string | undefined {
    const person = this.people.get(participant.identity)!;
    if (isBlocked) {
      if (other === participant.identity) return 'nobody can block themselves';
      if (participant.blocks.size >= MAX_BLOCKS && !participant.blocks.has(other))
        return `at most ${MAX_BLOCKS} people can be blocked`;
      participant.blocks.add(other);
      person.blocks.add(other);
    } else {
      for (const { blocks } of [person, ...person.participants]) blocks.delete(other);
    }
    this.enforce(participant.identity, other);
    return undefined;
  }

  /** Sends `hidden` to those for whom it has changed. */
  notifyChanged(): void {
    for (const participant of this.unnotified) this.notify(participant);
  }

  notify(participant: Participant): void {
    this.unnotified.delete(participant);
    if (!participant.isDropped) participant.client.send(Message.hidden, participant.port.downlink.hiddenIds);
  }

  private enforce(a: string, b: string): void {
    const isBlocked = this.between(a, b);
    const others = this.participantsOf(b);
    for (const one of this.participantsOf(a)) {
      for (const other of others) {
        if (this.relay.hide(one.port, other.port, isBlocked)) this.unnotified.add(one);
        if (this.relay.hide(other.port, one.port, isBlocked)) this.unnotified.add(other);
      }
    }
  }
}
