// A pose as plain @colyseus/schema fields. Only what changed is sent.
import { Encoder, schema, t } from '@colyseus/schema';
import { BONE_COUNT, FACE_CHANNELS, type Pose } from '@kinroom/core';

const Four = schema({ x: t.float32(), y: t.float32(), z: t.float32(), w: t.float32() }, 'BenchFour');
const Avatar = schema({ parts: t.array(Four) }, 'BenchAvatar');
const FACE_PARTS = FACE_CHANNELS.arkit.length / 4;

/** Mean bytes of a patch. */
export function schemaBytes(clips: readonly Pose[][]): number {
  const avatar = new Avatar();
  for (let i = 0; i < 1 + BONE_COUNT + FACE_PARTS; i++) avatar.parts.push(new Four());
  const encoder = new Encoder(avatar);
  const sizes = clips.flat().map((pose) => {
    const face = Array.from({ length: FACE_PARTS }, (_, part) => pose.face.subarray(4 * part));
    [pose.hips, ...pose.rotations, ...face].forEach(([x, y, z, w = 0], part) => {
      Object.assign(avatar.parts[part], {
        x: Math.fround(x),
        y: Math.fround(y),
        z: Math.fround(z),
        w: Math.fround(w),
      });
    });
    const { length } = encoder.encode();
    encoder.discardChanges();
    return length;
  });
  return sizes.slice(1).reduce((sum, size) => sum + size) / (sizes.length - 1);
}
