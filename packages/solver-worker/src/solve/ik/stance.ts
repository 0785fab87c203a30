import { Joint, easeAmount, quat, smoothstep, vec3, type Pose } from '@kinroom/core';
import type { BodyInput } from '../body-input.ts';
import { TRUNK_BONES, type BodyEstimate } from '../prior/body-estimate.ts';
import { Placement } from '../sample.ts';
import { spineSpan } from './spine-span.ts';

/** Metres that the head joint moves for each radian that the head turns on a still trunk, at most. */
const NECK_LEVER = 0.07;
/** Held hips close most of their gap to the prior's while the head joint moves this many metres of its own. */
const FOLLOW_METRES = 0.008;
/** In leg lengths: how far the hips are held from the prior's, at most. */
const MOST_HELD = 0.12;
/** In leg lengths: the height of hips that lie on the floor. */
const LYING_HIPS = 0.11;

const span = vec3.create();
const wanted = vec3.create();
const vector = vec3.create();
const turn = quat.create();

/**
 * Swings the prior's trunk about the head, so that the hips stay put while only the head turns, and stay above
 * the floor.
 */
export class Stance {
  /** From 0 to 1: how surely the person is upright, and no faster than a slow walk. */
  upright = 0;
  private readonly lastHead = new Placement();
  private readonly velocity = vec3.create();
  private readonly held = vec3.create();
  private started = false;

  reset(): void {
    this.started = false;
  }

  update(estimate: BodyEstimate, { head }: BodyInput, pose: Pose, seconds: number): void {
    const { lastHead, velocity, held } = this;
    const leg = pose.shape.rest[Joint.leftUpperLeg][1] || 1;
    vec3.subtract(wanted, head.position, spineSpan(span, estimate, pose));
    if (!this.started) {
      lastHead.copy(head);
      vec3.copy(held, wanted);
    }
    const moved = vec3.length(vec3.subtract(vector, head.position, lastHead.position));
    if (seconds > 0)
      vec3.lerp(velocity, velocity, vec3.scale(vector, vector, 1 / seconds), easeAmount(seconds, 0.2));
    const stillness = smoothstep(0.6, 0.25, vec3.length(velocity) / leg);
    this.upright =
      smoothstep(1.3, 0.8, vec3.length(velocity) / leg) *
      smoothstep(0.16, 0.08, (pose.shape.rest[Joint.head][1] - head.position[1]) / leg);
    const ownMove = Math.max(0, moved - NECK_LEVER * quat.angle(head.rotation, lastHead.rotation));
    const follows = easeAmount(ownMove, FOLLOW_METRES * stillness + 1e-6);
    vec3.lerp(
      held,
      held,
      wanted,
      Math.max(follows, 1 - (MOST_HELD * leg) / (vec3.distance(held, wanted) + 1e-9)),
    );
    lastHead.copy(head);

    this.started = true;

    vec3.subtract(wanted, head.position, held)[1] = span[1];
    const length = vec3.length(span);
    const highest = (head.position[1] - LYING_HIPS * leg) / length;
    const excess = vec3.normalize(wanted, wanted)[1] - highest;
    if (excess > 0) {
      // A trunk that has no room under the head lies the way that the crown points.
      vec3.addScaled(wanted, wanted, vec3.rotate(vector, head.rotation, vec3.Y), 2 * excess)[1] = 0;
      vec3.scale(wanted, vec3.normalize(wanted, wanted), Math.sqrt(Math.max(0, 1 - highest ** 2)))[1] =
        highest;
    }
    quat.between(turn, span, wanted);
    for (let i = 0; i < TRUNK_BONES.length; i++)
      quat.multiply(estimate.rotations[TRUNK_BONES[i]], turn, estimate.rotations[TRUNK_BONES[i]]);
  }
}
