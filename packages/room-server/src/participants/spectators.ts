import {
  Refused,
  SCALE_RANGE,
  clamp,
  vec3,
  type Spectator,
  type SpectatorNotice,
  type ViewMessage,
} from '@kinroom/core';
import type { Relay } from '../relay/relay.ts';
import { areCoordinates } from './coordinates.ts';
import type { Participant } from './participant.ts';
import type { Participants } from './participants.ts';
import type { Topic, Topics } from './topics.ts';

export const NO_SPECTATORS = 'this room allows no spectators';

/** How long an observer may take to pair as a bridge: before it is listed, or where that is forbidden, sent away. */
const PAIRING_MS = { listed: 1000, expelled: 5000 };

interface Host {
  topics: Topics;
  participants: Participants;
  relay: Relay;
  areAllowed: boolean;
}

/** Who watches the room without a body, and from where. They are not in the roster, where they would be taken for members. */
export class Spectators implements Topic {
  private readonly host: Host;
  private readonly listed = new Map<Participant, Spectator>();
  /** The observers that may be bridges, with the time of their first tick. */
  private readonly undecided = new Map<Participant, number | undefined>();

  constructor(host: Host) {
    this.host = host;
  }

  list(): Spectator[] {
    return [...this.listed.values()];
  }

  /** Everyone else. A spectator gets even an empty list, so that their page loads the code that reports its camera. */
  snapshot({ id }: Participant): Spectator[] | undefined {
    return this.listed.size > 0 ? this.list().filter((other) => other.id !== id) : undefined;
  }

  add(participant: Participant): void {
    if (participant.member) return;
    if (participant.cameToWatch) return this.enlist(participant);
    this.undecided.set(participant, undefined);
    if (!this.host.areAllowed) this.host.relay.stopListening(participant.port);
  }

  remove(participant: Participant): void {
    this.undecided.delete(participant);
    if (this.listed.delete(participant)) this.tell(participant.id);
  }

  /** Takes a `ViewMessage`. Only those who are listed get a viewpoint, so nobody hears a room unannounced. */
  handle(participant: Participant, body: unknown): void {
    if (!this.listed.has(participant)) throw new Refused('only a spectator has a camera');
    if (!areCoordinates(body, 7)) throw new Refused('a view is seven numbers');
    const [x, y, z, aheadX, aheadY, aheadZ, scale] = body as ViewMessage;
    const { downlink } = participant.port;
    const { listener } = downlink;
    if (!listener.hasPose) downlink.planNow();
    vec3.set(listener.position, x, y, z);
    vec3.scale(
      listener.facing,
      vec3.set(listener.facing, aheadX, aheadY, aheadZ),
      1 / (Math.hypot(aheadX, aheadY, aheadZ) || 1),
    );
    Object.assign(listener, { id: participant.id, hasPose: true, scale: clamp(scale, ...SCALE_RANGE) });
  }

  tick(now: number): void {
    const { areAllowed, participants } = this.host;
    for (const participant of this.listed.keys()) if (participant.isBridge) this.remove(participant);
    for (const [participant, since] of this.undecided) {
      if (participant.isBridge) this.undecided.delete(participant);
      else if (since === undefined) this.undecided.set(participant, now);
      else if (areAllowed && now - since > PAIRING_MS.listed) this.enlist(participant);
      else if (now - since > PAIRING_MS.expelled) participants.expel(participant, 'request', NO_SPECTATORS);
    }
  }

  private enlist(participant: Participant): void {
    const { id, client, credentials } = participant;
    const spectator = Object.freeze({ id, sessionId: client.sessionId, ...credentials });
    this.undecided.delete(participant);
    this.listed.set(participant, spectator);
    this.tell(spectator);
  }

  private tell(notice: SpectatorNotice): void {
    this.host.topics.broadcast(
      'spectators',
      notice,
      ({ id }) => typeof notice === 'number' || id !== notice.id,
    );
  }
}
