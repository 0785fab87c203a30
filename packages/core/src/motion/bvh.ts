import { ARMS, FINGER_BONES_PER_HAND, Joint, LEGS, MIRRORED, type BoneName } from '../humanoid/bones.ts';
import { LIMBS } from '../humanoid/limbs.ts';
import { Pose } from '../humanoid/pose.ts';
import * as quat from '../math/quat.ts';
import type { Quat } from '../math/quat.ts';
import { DEGREE } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import { nearestAxis } from '../rig/axes.ts';
import { Binding } from '../rig/binding.ts';
import { Capture } from '../rig/capture.ts';
import { mapRig } from '../rig/mapping/map-rig.ts';
import { RigError, RigPose, type BoneMap, type Rig } from '../rig/rig.ts';
import { parseBvh } from './bvh-parser.ts';
import { BvhRig } from './bvh-rig.ts';
import { Motion } from './motion.ts';

export interface BvhOptions {
  /** By default guessed from the figure's height: m, cm, mm or inch. */
  metresPerUnit?: number;
  /** Joint names that override the automatic mapping. */
  bones?: Partial<Record<BoneName, string | null>>;
}

const Z_UP_TO_Y_UP = quat.fromAxisAngle(quat.create(), vec3.X, -Math.PI / 2);

/** Throws `MotionFileError` for a broken file, and `RigError` for one that holds no humanoid. */
export function readBvh(text: string, options: BvhOptions = {}): Motion {
  const bvh = parseBvh(text);
  const file = new BvhRig(bvh);
  const binding = bind(file, options);
  const capture = new Capture(binding, worldTurn(file, binding));
  const wrists = ARMS.map((arm) => [binding.nodes[arm.end], trueWrist(binding.rig, binding.nodes[arm.end])]);
  const source = new RigPose(binding.rig);
  const pose = new Pose();
  const motion = new Motion();
  bvh.frames.forEach((_, frame) => {
    file.pose(frame, source);
    for (const [hand, wrist] of wrists) {
      if (wrist >= 0) quat.copy(source.worldRotations[hand], source.worldRotations[wrist]);
    }
    motion.push(frame * bvh.frameSeconds, capture.read(source, pose));
  });
  return motion;
}

/** In CMU's skeleton `Hand` only twists about the forearm, and the wrist bends at its child `FingerBase`. */
function trueWrist(rig: Rig, hand: number): number {
  return hand < 0
    ? -1
    : rig.nodes.findIndex((node) => node.parent === hand && /fingerbase$/i.test(node.name));
}

function bind(file: BvhRig, { bones, metresPerUnit }: BvhOptions): Binding {
  const zeroMap = tryMap(file.zero, bones);
  if (zeroMap && isStanding(file.zero, zeroMap)) {
    return new Binding(file.zero, withoutTokenFingers(zeroMap), { metresPerUnit });
  }
  const rig = file.meanBelow(file.zero.nodes.findIndex((_, joint) => childCount(file.zero, joint) > 1));
  return new Binding(rig, withoutTokenFingers(mapRig(rig, bones).nodes), { metresPerUnit, freePose: true });
}

function childCount(rig: Rig, joint: number): number {
  return rig.nodes.filter((node) => node.parent === joint).length;
}

function tryMap(rig: Rig, bones: BvhOptions['bones']): BoneMap | undefined {
  try {
    return mapRig(rig, bones).nodes;
  } catch (error) {
    if (error instanceof RigError) return undefined;
    throw error;
  }
}

/** Whether the legs run away from the head, and each limb mirrors its twin. */
function isStanding(rig: Rig, nodes: BoneMap): boolean {
  const { worldPositions } = new RigPose(rig);
  const span = (from: number, to: number): Float64Array =>
    nodes[from] < 0 || nodes[to] < 0
      ? vec3.create()
      : vec3.subtract(vec3.create(), worldPositions[nodes[to]], worldPositions[nodes[from]]);
  const up = span(Joint.hips, Joint.head);
  const across = span(Joint.rightUpperArm, Joint.leftUpperArm);
  vec3.normalize(across, across);
  const mirrors = ({ upper, lower }: (typeof LIMBS)[number]): boolean => {
    const own = span(upper, lower);
    const twin = span(MIRRORED[upper], MIRRORED[lower]);
    return vec3.angle(own, vec3.addScaled(twin, twin, across, -2 * vec3.dot(twin, across))) < 30 * DEGREE;
  };
  return (
    LEGS.every((leg) => vec3.angle(up, span(leg.upper, leg.lower)) > 135 * DEGREE) && LIMBS.every(mirrors)
  );
}

/** A marker or two on the hand is no finger capture: such a hand keeps whole, straight fingers. */
function withoutTokenFingers(nodes: BoneMap): BoneMap {
  const kept = nodes.slice();
  for (const { firstFinger } of ARMS) {
    const fingers = [0, 1, 2, 3, 4].filter((finger) => nodes[firstFinger + 3 * finger] >= 0);
    if (fingers.length < 3) kept.fill(-1, firstFinger, firstFinger + FINGER_BONES_PER_HAND);
  }
  return kept;
}

/** A file is Z up if its figure mostly stands along Z, and is not a Y-up figure lying down. */
function worldTurn(file: BvhRig, { rig, nodes, axes }: Binding): Quat {
  const pose = new RigPose(rig);
  const mean = vec3.create();
  const lowest = nodes[Joint.leftFoot] < 0 ? nodes[Joint.hips] : nodes[Joint.leftFoot];
  for (const frame of file.spread()) {
    const { worldPositions } = file.pose(frame, pose);
    vec3.subtract(mean, vec3.add(mean, mean, worldPositions[nodes[Joint.head]]), worldPositions[lowest]);
  }
  const restsAlongY = nearestAxis(vec3.unrotate(vec3.create(), axes, vec3.Y)) === '+y';
  return nearestAxis(mean) === '+z' && !restsAlongY ? Z_UP_TO_Y_UP : quat.IDENTITY;
}
