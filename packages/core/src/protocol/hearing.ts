// The `voice` topic: who hears whom, and the state of each microphone.

/** How far a voice is heard: by those `near` enough, or by the whole `room` at full level. */
export type VoiceReach = 'near' | 'room';

export const MICROPHONE_STATUSES = ['on', 'muted', 'off'] as const;
/** A member's microphone, by their own account: `on`, `muted` by themselves, or `off` if they have none open. */
export type MicrophoneStatus = (typeof MICROPHONE_STATUSES)[number];

/** The most members whose volume one listener may report. */
export const MAX_TURNED_DOWN = 200;

/** Up. What is left out stays as it was. */
export interface HearingReport {
  microphone?: MicrophoneStatus;
  /** The members whom the listener has turned down, each with a volume from 0 to 100, in place of the last list. */
  volumes?: [id: number, percent: number][];
  /** Where their head is in the world, while they ride a platform. */
  position?: [x: number, y: number, z: number];
  /** Until they have a position, they want voices as if they stood beside every speaker. */
  hearsUnplaced?: boolean;
}

/** Down, as snapshot and as notice: the client's own group with all its members, or null for none. */
export type VoiceGroupNotice = { group: string; ids: number[] } | null;
