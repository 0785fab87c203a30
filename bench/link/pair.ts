import { Pose, Tier, rounded, type Clock } from '@kinroom/core';
import type { Session } from '@kinroom/solver-worker';
import { DISPLAY_MS, ONE_WAY_MS, type Plan } from './plan.ts';
import { Routine, writeRow } from './routine.ts';
import { score, type Recording } from './score.ts';

const METRES_APART = 1.5;

const pose = new Pose();

/** The two members who are measured. Each performs and watches the other, as a page's worker does. */
export class Pair {
  private readonly sessions: Session[];
  private readonly routines: Routine[];
  private readonly clock: Clock;
  private recordings: Recording[] = [];
  private longestGapMs = 0;
  private frames = { all: 0, near: 0, datagrams: 0 };

  constructor(sessions: Session[], { takes, lapMs }: Plan, clock: Clock) {
    this.sessions = sessions;
    this.routines = takes.map((take, index) => new Routine(take, lapMs, METRES_APART * (index - 0.5)));
    this.clock = clock;
    sessions.forEach((session, index) => {
      let arrivedAt = NaN;
      session.onFrame = ({ id }) => {
        if (id !== sessions[1 - index].connection.id) return;
        this.longestGapMs = Math.max(this.longestGapMs, clock.now() - arrivedAt || 0);
        arrivedAt = clock.now();
      };
    });
  }

  /** Call for each display frame. What is posed now is displayed in the next. */
  update(): void {
    const { sessions, routines, frames } = this;
    const now = this.clock.now();
    sessions.forEach(({ connection, sender, members }, index) => {
      const time = connection.clock.fromLocal(now);
      sender.push(routines[index].poseAt(now, pose), time);
      const playout = members.get(sessions[1 - index].connection.id)?.playout;
      const recording = this.recordings[index];
      if (!playout?.sample(time + DISPLAY_MS, DISPLAY_MS, pose) || !recording) return;
      recording.times.push(now + DISPLAY_MS);
      writeRow(pose, recording.rows, recording.rows.length);
      frames.all++;
      if (playout.tier === Tier.near) frames.near++;
      if (connection.link.datagrams?.path.isInUse) frames.datagrams++;
    });
  }

  start(): void {
    this.recordings = this.routines.toReversed().map((routine) => ({ routine, times: [], rows: [] }));
    this.longestGapMs = 0;
    this.frames = { all: 0, near: 0, datagrams: 0 };
  }

  /** The figures since `start`. */
  finish() {
    const { frames } = this;
    for (const { lost } of this.sessions) lost.throwIfAborted();
    return {
      ...score(this.recordings.splice(0), 2 * ONE_WAY_MS),
      longestGapMs: Math.round(this.longestGapMs),
      nearShare: rounded(frames.near / frames.all, 2),
      datagramShare: rounded(frames.datagrams / frames.all, 2),
    };
  }
}

/** With one member's bytes a second on the wire. */
export type Figures = ReturnType<Pair['finish']> & { bytesUp: number; bytesDown: number };
