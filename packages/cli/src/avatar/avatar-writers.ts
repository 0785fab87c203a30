import { lookAtOf, withLookAt } from '@kinroom/avatar-pipeline/read';
import { Retargeter, recordMotion, vec3, writeJoints, type Motion, type RetargetMode } from '@kinroom/core';
import { writeAnimatedGlb } from './animated-glb.ts';
import { recordMorphs, withJaw } from './morph-tracks.ts';
import { openAvatar } from './open-avatar.ts';

export interface AvatarWriters {
  '.joints.jsonl': (motion: Motion) => Iterable<string>;
  '.glb': (motion: Motion, name: string) => Promise<Uint8Array>;
}

/** The ways to write a motion as this avatar performs it. `mode` overrides the profile's. */
export async function avatarWriters(
  path: string,
  profilePath: string | undefined,
  mode: RetargetMode | undefined,
): Promise<AvatarWriters> {
  const avatar = await openAvatar(path, profilePath);
  const { binding, profile } = avatar;
  const lookAt = lookAtOf(avatar);
  // `withLookAt` has applied the profile's limits and multiplier by then.
  const eyes = lookAt ? undefined : profile.eyes;
  const retargeter = new Retargeter(binding, { ...profile, eyes, mode: mode ?? profile.mode });
  return {
    '.joints.jsonl': (motion) =>
      writeJoints(motion, (pose) => {
        const { worldPositions } = retargeter.apply(pose);
        return Array.from(binding.nodes, (node) =>
          node < 0
            ? undefined
            : vec3.scale(vec3.create(), worldPositions[node], binding.metresPerUnit * pose.scale),
        );
      }),
    '.glb': (motion, name) => {
      const opened = withJaw(avatar, motion);
      const clip = recordMotion(lookAt ? withLookAt(lookAt, avatar, opened) : opened, retargeter);
      return writeAnimatedGlb(avatar, { ...clip, morphs: recordMorphs(avatar, motion, clip.times) }, name);
    },
  };
}
