// node retarget.js [OUT.json] [AVATAR.glb] [MOTION.bvh]: makes a three.js clip for an avatar, with no browser or server.
import { readFile, writeFile } from 'node:fs/promises';
import { describeRig, loadAvatar } from 'kinroom/client';
import { Retargeter, bindRig, readBvh, recordMotion } from 'kinroom/core';
import { createEngine, loadWeights, solveTracking } from 'kinroom/solver';
import { AnimationClip, QuaternionKeyframeTrack, VectorKeyframeTrack } from 'three';

const builtIn = new URL('wardrobe.glb', import.meta.resolve('kinroom/client'));
const [out = 'clip.json', avatarFile = builtIn, motionFile] = process.argv.slice(2);

/** A whole body, solved from two seconds of a headset that stands still and a right hand that rises and waves. */
async function solvedWave() {
  const frames = Array.from({ length: 61 }, (_, frame) => {
    const t = frame / 30;
    return {
      t,
      head: [0, 1.6, 0, 0, 0, 0, 1],
      leftWrist: [-0.25, 0.9, 0, -0.5, 0.5, 0.5, 0.5],
      rightWrist: [0.3 + 0.08 * Math.sin(12 * t), 1 + 0.6 * Math.min(t, 1), -0.25, 0.707, 0, 0, 0.707],
    };
  });
  return solveTracking({ frames }, { engine: createEngine(await loadWeights()) });
}

const motion = motionFile ? readBvh(await readFile(motionFile, 'utf8')) : await solvedWave();
const { scene } = await loadAvatar(new Uint8Array(await readFile(avatarFile)).buffer);
const { rig, objects } = describeRig(scene);
const { times, tracks } = recordMotion(motion, new Retargeter(bindRig(rig).binding, { mode: 'positions' }));

const keyframes = tracks.map(({ node, path, values }) =>
  path === 'rotation'
    ? new QuaternionKeyframeTrack(`${objects[node].name}.quaternion`, times, values)
    : new VectorKeyframeTrack(`${objects[node].name}.${path === 'scale' ? path : 'position'}`, times, values),
);
await writeFile(out, JSON.stringify(new AnimationClip('retargeted', -1, keyframes)));
console.log(
  `${out}: ${keyframes.length} tracks of ${times.length} frames. Load it with AnimationClip.parse.`,
);
