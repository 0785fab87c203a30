import {
  DEGREE,
  Joint,
  Joints,
  clamp,
  lerp,
  quat,
  smoothstep,
  vec3,
  type Pose,
  type Vec3,
} from '@kinroom/core';

/** Radians: how far an eye can turn from straight ahead. */
const MOST_YAW = 35 * DEGREE;
const MOST_UP = 20 * DEGREE;
const MOST_DOWN = 25 * DEGREE;
/**
 * Cosines of angles from straight ahead: where a target is dropped, where one is taken up, and where an idle fixation
 * ends.
 */
const OUT_OF_VIEW = Math.cos(55 * DEGREE);
const IN_VIEW = Math.cos(50 * DEGREE);
const UNCOMFORTABLE = Math.cos(28 * DEGREE);

/** Metres. */
const IDLE_DISTANCE = 3;
const NEAREST_FOCUS = 0.25;
const FACE_SPREAD = 0.03;
/** A target that moves this far in one step is another target. */
const NEW_TARGET_METRES = 0.3;

/** A saccade (a quick turn of the eyes) lasts this long, plus so much for each radian. */
const SACCADE_SECONDS = 0.025;
const SACCADE_SECONDS_A_RADIAN = 0.13;
/** The chance of glancing away when a fixation on someone ends. People look away more while they speak. */
const GLANCE_CHANCE = { listening: 0.12, speaking: 0.3 };

const point = vec3.create();
const local = vec3.create();
const turn = quat.create();
const joints = new Joints();
const between = vec3.create();

/** A person's eye point and head rotation, in the space of their pose. */
export class Head {
  /** The point between the eyes. */
  readonly eyes = vec3.create();
  readonly rotation = quat.create();
  scale = 1;

  locate(pose: Pose): this {
    const { positions, rotations } = joints.update(pose, 0, Joint.head + 1);
    const { offsets } = pose.shape;
    vec3.lerp(between, offsets[Joint.leftEye], offsets[Joint.rightEye], 0.5);
    vec3.scale(between, between, (this.scale = pose.scale));
    vec3.transform(this.eyes, positions[Joint.head], rotations[Joint.head], between);
    quat.copy(this.rotation, rotations[Joint.head]);
    return this;
  }
}

/** Fixations, and saccades between them. What is looked at stays put in the world as the head turns. */
export class IdleGaze {
  private readonly random: () => number;
  /** What is fixated: the target plus `offset`, or else `direction`. */
  private isOnTarget = false;
  private readonly offset = vec3.create();
  private readonly direction = vec3.create();
  private hadTarget = false;
  private readonly lastTarget = vec3.create();
  private fixationLeft = 0;
  /** Yaw and pitch in radians, and 1 / metres to the focus. `gap` is `shown` less the aim, at the saccade's start. */
  private readonly shown = vec3.create(0, 0, 1 / IDLE_DISTANCE);
  private readonly gap = vec3.create();
  private sinceSaccade = 0;
  private saccadeSeconds = SACCADE_SECONDS;

  constructor(random: () => number) {
    this.random = random;
  }

  /** Writes the eye bones. Returns the radians of a saccade that has just begun, or 0. */
  apply(pose: Pose, head: Head, seconds: number, target: Vec3 | undefined): number {
    const { shown, gap } = this;
    const seen =
      target && ahead(head, target) > (this.hadTarget ? OUT_OF_VIEW : IN_VIEW) ? target : undefined;
    const isNew = seen
      ? !this.hadTarget || vec3.distance(seen, this.lastTarget) > NEW_TARGET_METRES * Math.max(1, head.scale)
      : this.hadTarget;
    this.hadTarget = seen !== undefined;
    if (seen) vec3.copy(this.lastTarget, seen);
    this.fixationLeft -= seconds;
    const isStrained =
      !this.isOnTarget && vec3.unrotate(local, head.rotation, this.direction)[2] < UNCOMFORTABLE;
    const startsSaccade = isNew || isStrained || this.fixationLeft <= 0;
    if (startsSaccade) this.fixate(head, isNew, pose.speaking);

    if (this.isOnTarget) vec3.add(point, this.lastTarget, this.offset);
    else vec3.addScaled(point, head.eyes, this.direction, IDLE_DISTANCE * head.scale);
    aimAt(local, head, point);
    let size = 0;
    if (startsSaccade) {
      vec3.subtract(gap, shown, local);
      size = Math.sqrt(gap[0] * gap[0] + gap[1] * gap[1]);
      this.saccadeSeconds = SACCADE_SECONDS + SACCADE_SECONDS_A_RADIAN * size;
      this.sinceSaccade = 0;
    }
    this.sinceSaccade += seconds;
    vec3.addScaled(shown, local, gap, 1 - smoothstep(0, this.saccadeSeconds, this.sinceSaccade));
    turnEyes(pose, shown);
    return size;
  }

  private fixate(head: Head, isNew: boolean, isSpeaking: boolean): void {
    const { random, hadTarget } = this;
    const chance = isSpeaking ? GLANCE_CHANCE.speaking : GLANCE_CHANCE.listening;
    const glances = !isNew && this.isOnTarget && random() < chance;
    this.isOnTarget = hadTarget && !glances;
    if (this.isOnTarget) {
      // Fixations on a face wander from eye to eye, and down to the mouth.
      vec3.set(local, (2 * random() - 1) * FACE_SPREAD, -2 * FACE_SPREAD * random() ** 3, 0);
      vec3.rotate(this.offset, head.rotation, vec3.scale(local, local, head.scale));
      this.fixationLeft = lerp(0.35, 1.3, random());
      return;
    }
    let yaw = (random() - random()) * 16 * DEGREE;
    let pitch = (random() - random()) * 7 * DEGREE;
    if (hadTarget) {
      const side = random() < 0.5 ? -1 : 1;
      const targetYaw = aimAt(local, head, this.lastTarget)[0];
      const away = side * lerp(10, 20, random()) * DEGREE;
      yaw = Math.abs(targetYaw + away) < 22 * DEGREE ? targetYaw + away : targetYaw - away;
      yaw = clamp(yaw, -22 * DEGREE, 22 * DEGREE);
      pitch = lerp(-5, 12, random()) * DEGREE;
    }
    quat.multiply(turn, head.rotation, quat.fromYawPitchRoll(turn, yaw, pitch, 0));
    vec3.rotate(this.direction, turn, vec3.Z);
    this.fixationLeft = hadTarget ? lerp(0.4, 1.2, random()) : lerp(0.4, 2.6, random() ** 2);
  }
}

/** The cosine of the angle between straight ahead and a point. */
export function ahead({ eyes, rotation }: Head, to: Vec3): number {
  return vec3.untransform(local, eyes, rotation, to)[2] / (vec3.length(local) + 1e-9);
}

function aimAt(out: Vec3, { eyes, rotation, scale }: Head, to: Vec3): Vec3 {
  vec3.scale(out, vec3.untransform(out, eyes, rotation, to), 1 / scale);
  const flat = Math.sqrt(out[0] * out[0] + out[2] * out[2]);
  return vec3.set(
    out,
    clamp(Math.atan2(out[0], out[2]), -MOST_YAW, MOST_YAW),
    clamp(Math.atan2(-out[1], flat), -MOST_UP, MOST_DOWN),
    1 / Math.max(flat, NEAREST_FOCUS),
  );
}

function turnEyes({ rotations, shape }: Pose, aim: Vec3): void {
  const halfSpacing = (shape.offsets[Joint.leftEye][0] - shape.offsets[Joint.rightEye][0]) / 2;
  const inward = halfSpacing * aim[2] * Math.cos(aim[0]);
  const pitch = clamp(aim[1], -MOST_UP, MOST_DOWN);
  quat.fromYawPitchRoll(rotations[Joint.leftEye], clamp(aim[0] - inward, -MOST_YAW, MOST_YAW), pitch, 0);
  quat.fromYawPitchRoll(rotations[Joint.rightEye], clamp(aim[0] + inward, -MOST_YAW, MOST_YAW), pitch, 0);
}
