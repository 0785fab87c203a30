import {
  BONE_COUNT,
  DEFAULT_SHAPE,
  FACE_CHANNELS,
  Joints,
  Motion,
  Pose,
  quat,
  seededRandom,
  vec3,
} from '@kinroom/core';

/** Every channel swings at its own pace, the hips turn round and round, and `wildness` is the swing in radians. */
export function wavingMotion({
  seed = 1,
  seconds = 2,
  wildness = 0.6,
  faceSet = 'arkit',
  origin = [0, 0, 0],
} = {}) {
  const random = seededRandom(seed);
  const waves = Array.from({ length: 3 * BONE_COUNT + 80 }, () => [4 * random(), 7 * random()]);
  const motion = new Motion();
  const pose = new Pose(DEFAULT_SHAPE.scaled(0.8 + 0.4 * random()));
  pose.faceSet = faceSet;
  for (let frame = 0; frame <= seconds * 30; frame++) {
    const t = frame / 30;
    let next = 0;
    const wave = () => Math.sin(waves[next][0] * t + waves[next++][1]);
    pose.rotations.forEach((rotation, bone) => {
      quat.fromYawPitchRoll(
        rotation,
        wildness * wave() + (bone === 0 ? 3 * t : 0),
        wildness * wave(),
        wildness * wave(),
      );
    });
    vec3.set(pose.hips, origin[0] + wave(), origin[1] + 1 + 0.1 * wave(), origin[2] + t);
    pose.stretch.set([1 + 0.1 * Math.max(0, wave()), 1]);
    FACE_CHANNELS[faceSet].forEach((_, channel) => (pose.face[channel] = Math.max(0, wave())));
    motion.push(t, pose);
  }
  return motion;
}

/** By joint: how far apart it is in two poses, in metres. */
export function jointGaps(a, b) {
  const [first, second] = [new Joints().update(a), new Joints().update(b)];
  return first.positions.map((position, joint) => vec3.distance(position, second.positions[joint]));
}

export function standingAt(x, z = 0) {
  const pose = new Pose();
  pose.hips[0] = x;
  pose.hips[2] = z;
  return pose;
}
