import type { Mesh } from '@gltf-transform/core';
import { faceOf, lookAtOf, type Expression, type OpenAvatar } from '@kinroom/avatar-pipeline/read';
import {
  ALL_FACE_CHANNELS,
  FACE_REGIONS,
  FULL_LOOK,
  FaceReader,
  Joint,
  Motion,
  Pose,
  describeFace,
  faceSettings,
  planAnyFace,
  quat,
  vec3,
  type FaceLink,
} from '@kinroom/core';
import { warn } from '../terminal.ts';

/** Every morph target's weight for each time in turn. */
export type MorphTracks = Map<Mesh, Float32Array<ArrayBuffer>>;

/** The expressions that each of VRM's three overrides acts on. */
const OVERRIDDEN = [/^(blink(Left|Right)?)$/, /^look(Up|Down|Left|Right)$/, /^(aa|ih|ou|ee|oh)$/];
/** By override: the region of directly driven morphs that it holds back. */
const OVERRIDDEN_REGIONS = ['lids', 'look', 'mouth'];

/** The least weight at which an expression blocks others, as on a page. A tracker never reads exactly 0. */
const LEAST_BLOCKING = 0.15;

/** Tracks for the meshes whose morphs the motion's face moves. The others keep their weights. */
export function recordMorphs(avatar: OpenAvatar, motion: Motion, times: Float32Array): MorphTracks {
  const { profile } = avatar;
  const { parts, meshes, expressions } = faceOf(avatar);
  const { gaze } = describeFace(parts, profile);
  const plan = planAnyFace(parts, profile.face);
  const shown = (links: FaceLink[]): FaceLink[] =>
    links.filter(({ channel }) => FACE_REGIONS[channel] !== 'look' || (gaze !== 'bones' && gaze !== 'none'));
  const [meshLinks, expressionLinks] = [plan.meshes.map(shown), shown(plan.expressions)];
  for (const { name, changesMaterials } of new Set(expressionLinks.map(({ shape }) => expressions[shape]))) {
    if (changesMaterials)
      warn(`the expression ${JSON.stringify(name)} changes a material, which the clip cannot hold`);
  }
  const kinds = expressions.map(({ name }) => OVERRIDDEN.findIndex((kind) => kind.test(name)));
  const counts = parts.meshes.map(({ length }) => length);
  const tracks = counts.map((count) => new Float32Array(count * times.length));
  const reader = new FaceReader(faceSettings(profile));
  const pose = new Pose();
  const channels = new Float64Array(ALL_FACE_CHANNELS.length);
  const amounts = new Float64Array(expressions.length);
  const lookAt = lookAtOf(avatar);
  const forExpression = (channel: number): number => {
    if (!lookAt?.byExpression || FACE_REGIONS[channel] !== 'look') return channels[channel];
    const upright = /Up|Down/.exec(ALL_FACE_CHANNELS[channel])?.[0] as 'Up' | 'Down' | undefined;
    return lookAt.map(upright ? `Vertical${upright}` : 'HorizontalOuter', channels[channel] * FULL_LOOK);
  };

  times.forEach((seconds, frame) => {
    reader.read(motion.sample(seconds, pose));
    channels.fill(0);
    for (let i = 0; i < reader.count; i++) channels[reader.channels[i]] = reader.weights[i];
    amounts.fill(0);
    for (const { channel, shape, gain } of expressionLinks) amounts[shape] += forExpression(channel) * gain;
    const left = applyRules(amounts, expressions, kinds);
    meshLinks.forEach((links, mesh) => {
      for (const { channel, shape, gain } of links)
        tracks[mesh][frame * counts[mesh] + shape] +=
          channels[channel] * gain * (left[OVERRIDDEN_REGIONS.indexOf(FACE_REGIONS[channel])] ?? 1);
    });
    expressions.forEach(({ binds }, at) => {
      for (const { mesh, target, weight } of binds)
        tracks[mesh][frame * counts[mesh] + target] += amounts[at] * weight;
    });
  });

  const moved: MorphTracks = new Map();
  tracks.forEach((track, mesh) => {
    const isMoved = Array.from({ length: counts[mesh] }, () => false);
    track.forEach((weight, at) => (isMoved[at % counts[mesh]] ||= weight > 0));
    const resting = meshes[mesh].getWeights();
    const settle = (weight: number, target: number): number =>
      isMoved[target] ? Math.min(Math.max(weight, 0), 1) : (resting[target] ?? 0);
    if (isMoved.includes(true))
      moved.set(
        meshes[mesh],
        track.map((weight, at) => settle(weight, at % counts[mesh])),
      );
  });
  return moved;
}

/** VRM's binary expressions, and its overrides. Returns the factor that each override comes to. */
function applyRules(
  amounts: Float64Array,
  expressions: readonly Expression[],
  kinds: readonly number[],
): number[] {
  const left = [1, 1, 1];
  expressions.forEach(({ isBinary, overrides }, at) => {
    if (overrides.includes('block') && amounts[at] < LEAST_BLOCKING) amounts[at] = 0;
    const amount = (amounts[at] = isBinary
      ? Number(amounts[at] > 0.5)
      : Math.min(Math.max(amounts[at], 0), 1));
    overrides.forEach((override, kind) => {
      if (kind !== kinds[at])
        left[kind] -= override === 'block' ? Math.ceil(amount) : override === 'blend' ? amount : 0;
    });
  });
  kinds.forEach((kind, at) => {
    if (kind >= 0) amounts[at] *= expressions[at].isBinary && left[kind] < 1 ? 0 : Math.max(0, left[kind]);
  });
  return left.map((factor) => Math.max(0, factor));
}

/** The motion with its mouth in the jaw bone, for an avatar whose shapes do not open it alone. */
export function withJaw(avatar: OpenAvatar, motion: Motion): Motion {
  if (!describeFace(faceOf(avatar).parts, avatar.profile).turnsJaw) return motion;
  const [reader, pose, turn, opened] = [
    new FaceReader(faceSettings(avatar.profile)),
    new Pose(),
    quat.create(),
    new Motion(),
  ];
  const jaw = pose.rotations[Joint.jaw];
  motion.times.forEach((seconds, frame) => {
    reader.read(motion.frame(frame, pose));
    quat.multiply(jaw, jaw, quat.fromAxisAngle(turn, vec3.X, reader.jawAngle));
    opened.push(seconds, pose);
  });
  return opened;
}
