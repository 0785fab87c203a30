import { ARMS, FINGER_BONES_PER_HAND, Joint, LEGS, MIRRORED, type BoneName } from '../humanoid/bones.ts';
import { LIMBS } from '../humanoid/limbs.ts';
import { Pose } from '../humanoid/pose.ts';
import * as quat from '../math/quat.ts';
import { DEGREE } from '../math/scalar.ts';
import * as vec3 from '../math/vec3.ts';
import type { Vec3 } from '../math/vec3.ts';
import { guessUnit, type UnitGuess } from '../rig/unit-guess.ts';
import { Binding } from '../rig/binding.ts';
import { RigReader } from '../rig/rig-reader.ts';
import { mapRig, type Mapping } from '../rig/mapping/map-rig.ts';
import { RigError, RigPose, type BoneMap, type Rig } from '../rig/rig.ts';
import { roughHeight } from '../rig/size.ts';
import { parseBvh } from './bvh-parser.ts';
import { BvhRig } from './bvh-rig.ts';
import { SlidingJoints } from './bvh-slides.ts';
import { rebuildTPose } from './bvh-t-pose.ts';
import { findUpAxis } from './bvh-up-axis.ts';
import { Motion } from './motion.ts';
import { guessedUnitNote } from './unit-note.ts';

/** The options of `readBvh`, for a file that it reads wrongly by itself. */
export interface BvhOptions {
  /** The file's unit. By default it is guessed from the figure's height, and the motion's `notes` say how. */
  metresPerUnit?: number;
  /** Joint names that override the automatic mapping. */
  bones?: Partial<Record<BoneName, string | null>>;
  /** @internal Gets the share of the frames that are done. */
  onProgress?: (share: number) => void;
}

/** How many frames are tried for a pose that maps, after the zero pose and the mean. */
const FRAMES_TO_TRY = 8;

/**
 * Reads the text of a BVH file, with any humanoid naming and rest pose. Throws `MotionFileError` for a broken
 * file, and `RigError` for one that holds no humanoid.
 * @example
 * ```ts
 * import { readBvh } from 'kinroom/core';
 *
 * const response = await fetch('wave.bvh');
 * await room.emote(readBvh(await response.text()));
 * ```
 */
export function readBvh(text: string, options: BvhOptions = {}): Motion {
  const bvh = parseBvh(text);
  const file = new BvhRig(bvh);
  const { binding, up, unit } = bind(file, options);
  const toWorld = quat.between(quat.create(), up, vec3.Y);
  const capture = new RigReader(binding, toWorld);
  const slides = new SlidingJoints(binding, toWorld);
  const wrists = ARMS.map((arm) => [binding.nodes[arm.end], trueWrist(binding.rig, binding.nodes[arm.end])]);
  const source = new RigPose(binding.rig);
  const pose = new Pose();
  const motion = new Motion();
  bvh.frames.forEach((_, frame) => {
    file.pose(frame, source);
    for (const [hand, wrist] of wrists) {
      if (wrist >= 0) quat.copy(source.worldRotations[hand], source.worldRotations[wrist]);
    }
    motion.push(frame * bvh.frameSeconds, slides.follow(source, capture.read(source, pose)));
    options.onProgress?.(frame / bvh.frames.length);
  });
  if (options.metresPerUnit === undefined) motion.notes.push(guessedUnitNote(unit));
  return motion;
}

/** The node at which the wrist bends. In CMU's skeleton that is `FingerBase`, and its parent `Hand` only twists. */
function trueWrist(rig: Rig, hand: number): number {
  return hand < 0
    ? -1
    : rig.nodes.findIndex((node) => node.parent === hand && /finger_?base/i.test(node.name));
}

function bind(
  file: BvhRig,
  { bones, metresPerUnit }: BvhOptions,
): { binding: Binding; up: Vec3; unit: UnitGuess } {
  const zero = tryMap(file.zero, bones);
  const stands = !(zero instanceof RigError) && isStanding(file.zero, zero.nodes);
  const nodes = withoutTokenFingers(stands ? zero.nodes : mapInMotion(file, bones));
  const unitOf = (rig: Rig): UnitGuess => guessUnit(roughHeight(rig, nodes), { figure: 'capture' });
  if (stands) {
    const unit = unitOf(file.zero);
    const binding = new Binding(file.zero, nodes, { metresPerUnit: metresPerUnit ?? unit.metresPerUnit });
    const restsAlong = vec3.unrotate(vec3.create(), binding.axes, vec3.Y);
    return { binding, up: findUpAxis(file.samples, nodes, restsAlong), unit };
  }
  const up = findUpAxis(file.samples, nodes);
  const rig = rebuildTPose(file.restingIn(file.mean), nodes, file.samples, up);
  const unit = unitOf(rig);
  metresPerUnit ??= unit.metresPerUnit;
  return { binding: new Binding(rig, nodes, { metresPerUnit, up: '+y', forward: '+z' }), up, unit };
}

/** The surest mapping among some of the clip's poses, since a crouch or a crawl hides the figure's build. */
function mapInMotion(file: BvhRig, bones: BvhOptions['bones']): BoneMap {
  const stride = Math.ceil(file.samples.length / FRAMES_TO_TRY);
  const poses = [file.mean, ...file.samples.filter((_, index) => index % stride === 0)];
  const results = poses.map((pose) => tryMap(file.restingIn(pose), bones));
  const worth = ({ boneConfidence }: Mapping): number => boneConfidence.reduce((sum, value) => sum + value);
  const mappings = results.filter((result): result is Mapping => !(result instanceof RigError));
  if (mappings.length === 0) throw results[0] as RigError;
  return mappings.reduce((best, mapping) => (worth(mapping) > worth(best) ? mapping : best)).nodes;
}

function tryMap(rig: Rig, bones: BvhOptions['bones']): Mapping | RigError {
  try {
    return mapRig(rig, bones);
  } catch (error) {
    if (error instanceof RigError) return error;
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

/** Unmaps the fingers of a hand that has only a marker or two, so that it keeps whole, straight fingers. */
function withoutTokenFingers(nodes: BoneMap): BoneMap {
  const kept = nodes.slice();
  for (const { firstFinger } of ARMS) {
    const fingers = [0, 1, 2, 3, 4].filter((finger) => nodes[firstFinger + 3 * finger] >= 0);
    if (fingers.length < 3) kept.fill(-1, firstFinger, firstFinger + FINGER_BONES_PER_HAND);
  }
  return kept;
}
