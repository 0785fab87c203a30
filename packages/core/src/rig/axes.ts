import { ARMS, Joint, LEGS } from '../humanoid/bones.ts';
import * as quat from '../math/quat.ts';
import type { Quat } from '../math/quat.ts';
import * as vec3 from '../math/vec3.ts';
import type { Vec3 } from '../math/vec3.ts';

export const AXES = {
  '+x': vec3.X,
  '-x': vec3.create(-1, 0, 0),
  '+y': vec3.Y,
  '-y': vec3.create(0, -1, 0),
  '+z': vec3.Z,
  '-z': vec3.create(0, 0, -1),
} as const;
/** A direction along one of a file's own axes. */
export type Axis = keyof typeof AXES;

export function nearestAxis(direction: Vec3): Axis {
  return (Object.keys(AXES) as Axis[]).reduce((best, axis) =>
    vec3.dot(AXES[axis], direction) > vec3.dot(AXES[best], direction) ? axis : best,
  );
}

/** Radians. A figure that leans or turns less than this from an axis was modelled along that axis. */
const MOST_LEAN = 0.45;
const MOST_TURN = 0.1;

function snapped(direction: Vec3, within: number): Vec3 {
  const axis = AXES[nearestAxis(direction)];
  return vec3.angle(axis, direction) < within ? axis : direction;
}

export interface AxisOptions {
  /** The file's up axis. By default it is found from the figure at rest. */
  up?: Axis;
  /** The way that the figure faces at rest, in the file's axes. By default it is found from the limbs. */
  forward?: Axis;
}

/** The rotation from a rig's own space to Y up and facing +Z. `at` holds its bones' rest positions. */
export function findAxes(at: readonly (Vec3 | undefined)[], { up, forward }: AxisOptions): Quat {
  const pairs = (['upper', 'end'] as const).map((part) =>
    [ARMS, LEGS]
      .map(([left, right]) => [at[left[part]], at[right[part]]])
      .filter(([left, right]) => left && right),
  ) as Vec3[][][];
  const across = vec3.create();
  for (const [left, right] of pairs[0].length > 0 ? pairs[0] : pairs[1]) {
    vec3.subtract(across, vec3.add(across, across, left), right);
  }
  const thighs = LEGS.map((leg) => at[leg.upper] ?? at[Joint.hips]!);
  const base = vec3.lerp(vec3.create(), thighs[0], thighs[1], 0.5);
  const upward = up
    ? AXES[up]
    : snapped(vec3.normalize(base, vec3.subtract(base, at[Joint.head]!, base)), MOST_LEAN);
  const left = forward
    ? vec3.cross(across, upward, AXES[forward])
    : snapped(vec3.normalize(across, vec3.reject(across, across, upward)), MOST_TURN);
  return quat.align(quat.create(), upward, left, vec3.Y, vec3.X);
}
