import {
  MAX_TURNED_DOWN,
  MICROPHONE_STATUSES,
  Refused,
  type HearingReport,
  type VoiceGroupNotice,
  type VoiceReach,
} from '@kinroom/core';
import type { Relay } from '../relay/relay.ts';
import { areCoordinates } from './coordinates.ts';
import type { Participant } from './participant.ts';
import type { Topic, Topics } from './topics.ts';

const MAX_GROUP_LENGTH = 64;

/** Who hears a member, for `setVoice`. With neither field, whoever is near does. */
export interface VoiceAudience {
  /** With `room`, everyone hears them at full level, at any distance. @default 'near' */
  reach?: VoiceReach;
  /** Only the members who have the same group hear them, at full level and any distance. Up to 64 characters. */
  group?: string;
}

function checkedAudience(given: VoiceAudience | null = {}): VoiceAudience {
  if (typeof given !== 'object')
    throw new TypeError("setVoice takes { reach: 'room' }, { group } or nothing");
  const { reach = 'near', group, ...rest } = given ?? {};
  // A misspelt group must not leave a voice public.
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined) throw new TypeError(`setVoice has no option named ${JSON.stringify(unknown)}`);
  if (reach !== 'near' && reach !== 'room')
    throw new RangeError(`a voice's reach must be 'near' or 'room', not ${JSON.stringify(reach)}`);
  if (group === undefined || group === null) return { reach };
  if (typeof group !== 'string' || group === '' || group.length > MAX_GROUP_LENGTH)
    throw new TypeError(`a voice group's name must be text of 1 to ${MAX_GROUP_LENGTH} characters`);
  if (reach === 'room') throw new RangeError('a voice may reach the room or keep to a group, not both');
  return { reach, group };
}

const isVolume = (value: unknown): boolean =>
  Array.isArray(value) &&
  Number.isInteger(value[0]) &&
  Number.isInteger(value[1]) &&
  value[1] >= 0 &&
  value[1] <= 100;

/** The `voice` topic: the room's hosts and voice groups, and what clients report of their hearing and microphones. */
export class Voices implements Topic {
  private readonly topics: Topics;
  private readonly relay: Relay;
  private readonly groups = new Map<string, Set<Participant>>();
  /** Those to tell of their group at the next tick. */
  private readonly untold = new Set<Participant>();

  constructor(topics: Topics, relay: Relay) {
    this.topics = topics;
    this.relay = relay;
  }

  /** False unless they are a member. */
  set(participant: Participant | undefined, audience: VoiceAudience | undefined, now: number): boolean {
    const { reach, group } = checkedAudience(audience);
    if (!participant?.member) return false;
    const { member, port } = participant;
    if (reach !== (member.voiceReach ?? 'near')) member.voiceReach = reach;
    if (group !== port.sender!.group) this.regroup(participant, group);
    this.relay.setAudience(port, reach === 'room', group, now);
    return true;
  }

  snapshot({ port }: Participant): VoiceGroupNotice {
    const group = port.sender?.group;
    return group === undefined ? null : { group, ids: Array.from(this.groups.get(group)!, ({ id }) => id) };
  }

  add({ member, followsTopics }: Participant): void {
    if (member && followsTopics) member.microphone = 'off';
  }

  remove(participant: Participant): void {
    this.regroup(participant, undefined);
    this.untold.delete(participant);
  }

  /** Takes a `HearingReport`. */
  handle({ member, port, cameToWatch }: Participant, body: unknown): void {
    const { microphone, volumes, position, hearsUnplaced } = (body ?? {}) as HearingReport;
    if (microphone !== undefined && !MICROPHONE_STATUSES.includes(microphone))
      throw new Refused("a microphone is 'on', 'muted' or 'off'");
    if (
      volumes !== undefined &&
      !(Array.isArray(volumes) && volumes.length <= MAX_TURNED_DOWN && volumes.every(isVolume))
    )
      throw new Refused(`volumes are at most ${MAX_TURNED_DOWN} pairs of an id and a percentage`);
    if (position !== undefined && !areCoordinates(position, 3))
      throw new Refused('a position is three numbers');
    const { voices } = port.downlink;
    if (member && microphone) member.microphone = microphone;
    if (volumes) voices.setVolumes(new Map(volumes.map(([id, percent]) => [id, percent / 100])));
    if (position) port.sender?.placeInWorld(position);
    // Only those who are listed, so that nobody hears a room unannounced.
    if (hearsUnplaced !== undefined)
      voices.hearsUnplaced = hearsUnplaced === true && (!!member || cameToWatch);
  }

  tick(): void {
    if (this.untold.size === 0) return;
    for (const participant of this.untold)
      this.topics.notify(participant, 'voice', this.snapshot(participant));
    this.untold.clear();
  }

  private regroup(participant: Participant, to: string | undefined): void {
    const { groups, untold } = this;
    const from = participant.port.sender?.group;
    if (from !== undefined) {
      const mates = groups.get(from);
      mates?.forEach((mate) => untold.add(mate));
      if (mates?.delete(participant) && mates.size === 0) groups.delete(from);
    }
    if (to === undefined) return;
    const mates = (groups.get(to) ?? new Set()).add(participant);
    groups.set(to, mates);
    for (const mate of mates) untold.add(mate);
  }
}
