import { MOVES_TOPIC, type Move, type MoveNotice } from '@kinroom/core';
import type { TopicClient } from '../session/topic-client.ts';

/** Calls `onMove` once for each move, also for one that was made while the client was away. */
export function followMoves(topics: TopicClient, onMove: (move: Move) => void): void {
  let lastId: string | undefined;
  const handle = (notice: unknown): void => {
    if (!notice) return;
    const [id, position, heading, platform] = notice as MoveNotice;
    // If this is not sent, the move comes again with the next snapshot.
    topics.send(MOVES_TOPIC, id).catch(() => {});
    if (id === lastId) return;
    lastId = id;
    onMove({ position, heading: heading ?? undefined, platform });
  };
  topics.follow(MOVES_TOPIC, { reset: handle, handle });
}
