import { ARMS, DEFAULT_SHAPE, Joint, quat, smoothstep, vec3 } from '@kinroom/core';
import type { Placement } from '../sample.ts';

const { rest, lengths, eyes: HEAD_TO_EYES } = DEFAULT_SHAPE;
const EYES_TO_NECK = vec3.subtract(vec3.create(), rest[Joint.neck], rest[Joint.head]);
vec3.subtract(EYES_TO_NECK, EYES_TO_NECK, HEAD_TO_EYES);

/** Metres below the eyes. A wrist that is higher is often bent far back, and misleads. */
const RAISED = 0.25;

const reach = vec3.create();
const known = vec3.create();
const part = vec3.create();
const facing = quat.create();

/**
 * The scale of a body whose arm fits this wrist, or NaN if none does. The forearm lies about along the hand, so the
 * upper arm has to span the rest of the way to the shoulder. One frame is a rough guess, and many together are a fair one.
 */
export function sizeByArm(eyes: Placement, wrist: Placement, side: number): number {
  const { sign, upper, lower, end } = ARMS[side];
  quat.fromAxisAngle(facing, vec3.Y, quat.heading(eyes.rotation));
  vec3.rotate(known, facing, vec3.subtract(known, rest[upper], rest[Joint.neck]));
  vec3.add(known, known, vec3.rotate(part, eyes.rotation, EYES_TO_NECK));
  vec3.subtract(reach, wrist.position, eyes.position);
  if (reach[1] > -RAISED) return NaN;
  // An arm that hangs is straight, however its wrist is bent.
  const hanging = smoothstep(0.9, 0.96, -reach[1] / vec3.length(reach));
  vec3.scale(part, vec3.rotate(part, wrist.rotation, vec3.X), sign)[1] -= 3 * hanging;
  vec3.addScaled(known, known, vec3.normalize(part, part), lengths[end]);
  // The least root of |reach - size * known| = size * upper arm.
  const along = vec3.dot(reach, known);
  const squared = vec3.dot(reach, reach);
  return squared / (along + Math.sqrt(along ** 2 - squared * (vec3.dot(known, known) - lengths[lower] ** 2)));
}
