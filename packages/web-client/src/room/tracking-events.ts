import { SIDES } from '@kinroom/core';
import { TrackerKind } from '@kinroom/solver-worker';
import type { BaseMemberState } from '../avatar/base-member.ts';
import type { BaseTracking } from '../input/base-tracking.ts';
import type { BaseEmit } from './base-events.ts';

/** Turns changes in the local member's tracking into the room's `hand`, `status` and `bodyTracking` events. */
export class TrackingEvents {
  private readonly emit: BaseEmit;
  /** By side: what tracked the hand in the last frame. */
  private readonly handKinds: TrackerKind[] = [TrackerKind.lost, TrackerKind.lost];
  private hadBody = false;

  constructor(emit: BaseEmit) {
    this.emit = emit;
  }

  /** Call once a frame, when `local` has this frame's pose. */
  update({ sample, hasBody }: BaseTracking, local: BaseMemberState): void {
    for (let side = 0; side < 2; side++) {
      const { wrist } = sample.hands[side];
      const kind = wrist.kind === TrackerKind.target ? TrackerKind.lost : wrist.kind;
      if (kind === this.handKinds[side]) continue;
      this.handKinds[side] = kind;
      this.emit('hand', {
        side: SIDES[side],
        source: kind === TrackerKind.hand ? 'hand' : kind === TrackerKind.lost ? 'lost' : 'controller',
      });
    }
    if (local.speaking !== (local.pose.speaking && !local.muted)) {
      local.speaking = !local.speaking;
      this.emit('status', local);
    }
    if (hasBody !== this.hadBody) this.emit('bodyTracking', (this.hadBody = hasBody));
  }
}
