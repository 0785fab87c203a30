import {
  DEFAULT_SHAPE,
  DEGREE,
  FACE_CHANNELS,
  Joint,
  LOOK_CHANNELS,
  allFinite,
  clamp,
  gazeFromFace,
  lerp,
  quat,
  smoothstep,
  vec3,
  type Pose,
} from '@kinroom/core';
import type { FaceReading } from './face-reading.ts';
import { Neutral, type Learning } from './neutral.ts';
import type { Smoothing } from './one-euro.ts';
import { SmoothTrack } from './smooth-track.ts';

const NAMES = FACE_CHANNELS.arkit;
const BLINKS = [NAMES.indexOf('eyeBlinkLeft'), NAMES.indexOf('eyeBlinkRight')];
/** After the weights: the look left and down, the head's yaw, pitch and roll, and its joint's place in metres. */
const LOOK = NAMES.length;
const TURN = LOOK + 2;
const PLACE = TURN + 3;
const SIZE = PLACE + 3;

interface Kind {
  smoothing: Smoothing;
  learning: Learning;
  /** The reading that shows as a weight of 1, and the most that counts as neutral. */
  full?: number;
  mostNeutral?: number;
}

/** A face rests at the low end of its weights. The neutral barely rises, so that a smile can be held. */
const AT_LOW_END = { fraction: 0.25, fall: 0.08, rise: 0.003 };
const inMiddle = (rate: number): Learning => ({ fraction: 0.5, fall: rate, rise: rate });

function kindOf(at: number): Kind {
  if (at >= PLACE) return { smoothing: [0.7, 12], learning: inMiddle(0.004) };
  if (at >= TURN) return { smoothing: [0.8, 4], learning: inMiddle(0.4 * DEGREE) };
  if (at >= LOOK) return { smoothing: [1, 4], learning: inMiddle(0.01) };
  const learning = AT_LOW_END;
  // The model gives a closed lid about 0.7.
  if (BLINKS.includes(at)) return { smoothing: [4, 8], learning, full: 0.6, mostNeutral: 0.35 };
  if (NAMES[at] === 'jawOpen') return { smoothing: [2.5, 8], learning, full: 0.7, mostNeutral: 0.08 };
  // It gives these in full for lips that only move a little in speech.
  if (/^mouth(Pucker|Roll)/.test(NAMES[at])) return { smoothing: [2, 3], learning, full: 1.4 };
  return { smoothing: NAMES[at].startsWith('mouth') ? [2, 5] : [1, 3], learning };
}

const KINDS = Array.from({ length: SIZE }, (_, at) => kindOf(at));
/** Under this, a weight is noise. It would also keep the mouth from lip sync. */
const DEAD_WEIGHT = 0.025;
/** From the origin of MediaPipe's face to the head's joint, in metres. */
const JOINT_IN_FACE = vec3.subtract(vec3.create(), vec3.create(0, 0.026, 0.035), DEFAULT_SHAPE.eyes);
/** Yaw, pitch and roll. */
const MOST_TURN = [70 * DEGREE, 40 * DEGREE, 35 * DEGREE];
/** In metres. Any farther, and the body would take a step. */
const MOST_LEAN = 0.11;

const turn = quat.create();
const rest = quat.create();
const point = vec3.create();
const ahead = vec3.create();
const up = vec3.create();

/** Turns readings of a face into a pose's face, gaze and head, relative to the person's own neutral. */
export class FaceFollower {
  /** How far the head is from its neutral place, in metres. */
  readonly lean = vec3.create();
  private readonly track = new SmoothTrack(KINDS.map(({ smoothing }) => smoothing));
  private readonly neutral = new Neutral(KINDS.map(({ learning }) => learning));
  private readonly raw = new Float64Array(SIZE);
  private readonly values = new Float64Array(SIZE);
  private readAt = -Infinity;
  private crop = 0;

  get isTracked(): boolean {
    return this.track.isTracked;
  }

  recalibrate(): void {
    this.neutral.restart();
  }

  /** `time` is in milliseconds. With no reading, the picture had no face. */
  add(reading: FaceReading | undefined, time: number): void {
    if (!reading || !this.unpack(reading)) return this.track.miss(time);
    if (reading.crop !== this.crop) this.recalibrate();
    this.crop = reading.crop;
    this.neutral.add(this.raw, (time - this.readAt) / 1000);
    this.readAt = time;
    this.measureFace();
    this.measureHead();
    this.track.add(this.values, time);
  }

  update(time: number, pose: Pose): void {
    this.track.update(time);
    const { shown } = this.track;
    pose.faceSet = 'arkit';
    pose.tracksLids = true;
    for (let at = 0; at < LOOK; at++)
      pose.face[at] = clamp((shown[at] - DEAD_WEIGHT) / (1 - 2 * DEAD_WEIGHT), 0, 1);
    // Both eyes look one way: the model's difference between them is noise.
    for (const looks of LOOK_CHANNELS.arkit)
      for (let way = 0; way < 4; way++)
        pose.face[looks[way]] = clamp(shown[LOOK + (way >> 1)] * (way % 2 ? -1 : 1), 0, 1);
    gazeFromFace(pose);
    quat.fromYawPitchRoll(pose.rotations[Joint.head], shown[TURN], shown[TURN + 1], shown[TURN + 2]);
    vec3.set(this.lean, shown[PLACE], shown[PLACE + 1], shown[PLACE + 2]);
  }

  /** Fills `raw`, and returns whether it is usable. */
  private unpack({ weights, matrix }: FaceReading): boolean {
    const { raw } = this;
    raw.fill(0).set(weights);
    for (const looks of LOOK_CHANNELS.arkit) {
      raw[LOOK] += (weights[looks[0]] - weights[looks[1]]) / 2;
      raw[LOOK + 1] += (weights[looks[2]] - weights[looks[3]]) / 2;
    }
    quat.fromXY(
      turn,
      vec3.set(point, matrix[0], matrix[1], matrix[2]),
      vec3.set(up, matrix[4], matrix[5], matrix[6]),
    );
    writeAngles(raw, turn);
    vec3.set(point, matrix[12] / 100, matrix[13] / 100, matrix[14] / 100);
    raw.set(vec3.transform(point, point, turn, JOINT_IN_FACE), PLACE);
    return allFinite(raw);
  }

  private measureFace(): void {
    const { raw, values } = this;
    const neutral = this.neutral.values;
    for (let at = 0; at < LOOK; at++) {
      const { full = 1, mostNeutral = 0.5 } = KINDS[at];
      neutral[at] = Math.min(neutral[at], mostNeutral);
      values[at] = clamp((raw[at] - neutral[at]) / (full - neutral[at]), 0, 1);
    }
    // Lids that differ a little are one blink, and not half a wink.
    const [left, right] = [values[BLINKS[0]], values[BLINKS[1]]];
    const wink = smoothstep(0.2, 0.45, Math.abs(left - right));
    for (const at of BLINKS) values[at] = lerp((left + right) / 2, values[at], wink);
    // The model takes closing lids for a look down, so the gaze waits them out.
    const open = 1 - smoothstep(0.25, 0.45, Math.min(left, right));
    for (let at = LOOK; at < TURN; at++) values[at] = lerp(values[at], raw[at] - neutral[at], open);
  }

  /** In the neutral head's own axes, so that a camera may be below or beside the screen. */
  private measureHead(): void {
    const { raw, values } = this;
    const neutral = this.neutral.values;
    quat.fromYawPitchRoll(rest, neutral[TURN], neutral[TURN + 1], neutral[TURN + 2]);
    writeAngles(values, quat.relative(turn, rest, turn));
    for (let axis = 0; axis < 3; axis++) point[axis] = raw[PLACE + axis] - neutral[PLACE + axis];
    // Someone who slumps in their chair should not bend the avatar's knees.
    vec3.unrotate(point, rest, point)[1] = 0;
    values.set(vec3.scale(point, point, Math.min(1, MOST_LEAN / vec3.length(point))), PLACE);
    for (let axis = 0; axis < 3; axis++)
      values[TURN + axis] = clamp(values[TURN + axis], -MOST_TURN[axis], MOST_TURN[axis]);
  }
}

/** The inverse of `quat.fromYawPitchRoll`. */
function writeAngles(out: Float64Array, rotation: Float64Array): void {
  vec3.rotate(ahead, rotation, vec3.Z);
  vec3.unrotate(up, rotation, vec3.Y);
  out[TURN] = Math.atan2(ahead[0], ahead[2]);
  out[TURN + 1] = Math.asin(clamp(-ahead[1], -1, 1));
  out[TURN + 2] = Math.atan2(up[0], up[1]);
}
