import { Refused } from '@kinroom/core';
import type { Participant } from './participant.ts';
import type { Topic } from './topics.ts';

/** The `presence` topic: a member says whether their page or XR session is hidden. It changes only the roster's `away`. */
export const PRESENCE: Topic = {
  snapshot: ({ isPageHidden }) => isPageHidden || undefined,

  handle(participant: Participant, isHidden: unknown): void {
    if (typeof isHidden !== 'boolean') throw new Refused('presence is true for hidden, or false');
    if (participant.member) participant.member.away = participant.isPageHidden = isHidden;
  },
};
