// Where a BVH's joints are according to three.js's own loader, as a check on ours.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Vector3 } from 'three';
import { BVHLoader } from 'three/addons/loaders/BVHLoader.js';
import { dataPath } from './data.ts';

export const readClip = (file) => gunzipSync(readFileSync(dataPath('motion', file))).toString();

/** For each frame, the named joints' positions in metres. The file must be in centimetres. */
export function bvhTruth(text, names) {
  // three.js adds the root's offset to its position channels, where these files mean it to be replaced.
  const { skeleton, clip } = new BVHLoader().parse(text.replace(/OFFSET[^\r\n]*/, 'OFFSET 0 0 0'));
  const tracks = clip.tracks.map((track) => {
    const [bone, property] = track.name.split('.');
    return { track, target: skeleton.getBoneByName(bone)[property] };
  });
  return Array.from(clip.tracks[0].times, (_, frame) => {
    for (const { track, target } of tracks) target.fromArray(track.values, frame * track.getValueSize());
    return names.map((name) =>
      skeleton.getBoneByName(name).getWorldPosition(new Vector3()).divideScalar(100),
    );
  });
}
