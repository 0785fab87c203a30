import { Message, type PairingNotice, type PairingOffer, type Reply } from '@kinroom/core';
import type { Limits } from '../config/limits.ts';
import type { Relay } from '../relay/relay.ts';
import type { Participant } from '../participants/participant.ts';
import { PairingCodes } from './pairing-codes.ts';
import { PairingStream } from './pairing-stream.ts';

interface Pairing {
  readonly member: Participant;
  readonly stream: PairingStream;
  /** The pairing code, until a bridge claims it. */
  code?: string;
  /** The bridge, while it is connected. */
  bridge?: Participant;
  /** The bridge's client key. An observer gets no grace period, so this identifies a bridge that joins again. */
  bridgeKey?: string;
  waitingForBridge?: NodeJS.Timeout;
}

/** Which bridge drives which member, and the codes that are not yet claimed. */
export class Pairings {
  private readonly relay: Relay;
  private readonly limits: Limits;
  private readonly codes = new PairingCodes<Pairing>((pairing, cause) => this.end(pairing, cause));
  /** By member, and by connected bridge. */
  private readonly byParticipant = new Map<Participant, Pairing>();
  private readonly byBridgeKey = new Map<string | undefined, Pairing>();

  constructor(relay: Relay, limits: Limits) {
    this.relay = relay;
    this.limits = limits;
  }

  /** Answers a `PairingRequest`. */
  handleRequest(participant: Participant, message: unknown): Reply | PairingOffer | { name: string } {
    const { action, code } = (message ?? {}) as Record<string, unknown>;
    if (action === 'offer') return this.offer(participant);
    if (action === 'claim' && typeof code === 'string') return this.claim(participant, code);
    if (action === 'resume') this.resume(participant);
    else if (action === 'end')
      this.end(this.of(participant), `the ${participant.member ? 'member' : 'bridge'} ended it`);
    else return { refusal: 'a pairing request is offer, claim with a code, resume or end' };
    return {};
  }

  /** Handles a frame from a bridge, or an acknowledgement from a member. */
  handleFrame(participant: Participant, bytes: Uint8Array): void {
    const stream = this.byParticipant.get(participant)?.stream;
    if (!participant.member) stream?.accept(participant, bytes);
    else if (bytes.length === 1) stream?.acknowledge(bytes[0]);
  }

  remove(participant: Participant): void {
    const pairing = this.byParticipant.get(participant);
    if (!pairing) return;
    if (participant.member) return this.end(pairing, 'the member left the room', participant);
    this.byParticipant.delete(participant);
    pairing.bridge = undefined;
    const giveUp = (): void => this.end(pairing, 'the bridge is gone');
    pairing.waitingForBridge = setTimeout(giveUp, 1000 * this.limits.graceSeconds);
  }

  private of(participant: Participant): Pairing | undefined {
    return participant.member
      ? this.byParticipant.get(participant)
      : this.byBridgeKey.get(participant.clientKey);
  }

  private offer(member: Participant): Reply | PairingOffer {
    if (!member.member) return { refusal: 'only a member can be fed by a bridge' };
    this.end(this.of(member), 'the member asked for a new code', member);
    const seconds = this.limits.pairingSeconds;
    const pairing: Pairing = { member, stream: new PairingStream(member) };
    pairing.code = this.codes.issue(pairing, seconds);
    pairing.stream.resumeMember();
    this.byParticipant.set(member, pairing);
    notify(member, { state: 'waiting' });
    return { code: pairing.code, seconds };
  }

  private claim(bridge: Participant, code: string): Reply | { name: string } {
    if (bridge.member || !bridge.clientKey)
      return { refusal: 'a bridge joins as an observer, with a seatKey' };
    if (this.of(bridge)) return { refusal: 'this bridge is paired already' };
    if (!bridge.codeGuesses.take(performance.now()))
      return { refusal: `too many codes: ${bridge.codeGuesses.limit}` };
    const pairing = this.codes.redeem(code);
    if (!pairing) return { refusal: 'the code is wrong, used or expired' };
    pairing.code = undefined;
    pairing.bridgeKey = bridge.clientKey;
    this.byBridgeKey.set(bridge.clientKey, pairing);
    this.resume(bridge);
    notify(pairing.member, { state: 'paired' });
    return { name: pairing.member.credentials.name };
  }

  private resume(participant: Participant): void {
    const pairing = this.of(participant);
    if (!pairing)
      return notify(participant, { state: 'unpaired', cause: 'it ended while the connection was down' });
    if (participant.member) pairing.stream.resumeMember();
    else {
      clearTimeout(pairing.waitingForBridge);
      pairing.bridge = participant;
      participant.isBridge = true;
      pairing.stream.resumeBridge();
      this.byParticipant.set(participant, pairing);
      this.relay.stopListening(participant.port);
    }
    notify(participant, { state: pairing.code ? 'waiting' : 'paired' });
  }

  private end(pairing: Pairing | undefined, cause: string, except?: Participant): void {
    if (!pairing) return;
    if (pairing.code) this.codes.revoke(pairing.code);
    clearTimeout(pairing.waitingForBridge);
    this.byBridgeKey.delete(pairing.bridgeKey);
    for (const participant of [pairing.member, pairing.bridge]) {
      if (!participant) continue;
      this.byParticipant.delete(participant);
      if (participant !== except) notify(participant, { state: 'unpaired', cause });
    }
  }
}

/** Sends a notice. A participant who is away gets none, and asks for the state on reconnecting. */
function notify({ client, isDropped }: Participant, notice: PairingNotice): void {
  if (!isDropped) client.send(Message.pairing, notice);
}
