import { FACE_CHANNELS, FACE_SETS, type FaceSet, type Pose } from '@kinroom/core';
import type { Mesh } from 'three';
import type { VrmExpressions } from '../rig/vrm.ts';

/** `blendShape1.EyeBlink_L` is `eyeblinkleft`, and `viseme_aa` is `aa`. */
export function plainName(name: string): string {
  return name
    .replace(/[._]L$/, 'Left')
    .replace(/[._]R$/, 'Right')
    .replace(/^.*\.|^viseme_?/i, '')
    .toLowerCase();
}

const CHANNELS = new Map(FACE_SETS.map((set) => [set, FACE_CHANNELS[set].map(plainName)]));
const ALL_CHANNELS = new Set([...CHANNELS.values()].flat());

/** The VRM presets that stand in for a channel where a model has nothing of the channel's own name. */
const VRM_PRESETS: Record<string, string | undefined> = {
  eyeblinkleft: 'blinkleft',
  eyeblinkright: 'blinkright',
  eyesclosedleft: 'blinkleft',
  eyesclosedright: 'blinkright',
  jawopen: 'aa',
  jawdrop: 'aa',
  e: 'ee',
};

export const isFaceChannel = (morphName: string): boolean => ALL_CHANNELS.has(plainName(morphName));

interface Link {
  channel: number;
  write(weight: number): void;
}

/** Copies a pose's face weights to the morph targets and VRM expressions of the same names. */
export class Face {
  private readonly meshes: readonly Mesh[];
  private readonly expressions: VrmExpressions | undefined;
  private set: FaceSet = 'none';
  private links: Link[] = [];

  constructor(meshes: readonly Mesh[], expressions?: VrmExpressions) {
    this.meshes = meshes;
    this.expressions = expressions;
  }

  update({ faceSet, face }: Pose): void {
    if (faceSet !== this.set) {
      this.relax();
      this.links = this.linksFor((this.set = faceSet));
    }
    const { links } = this;
    for (let i = 0; i < links.length; i++) links[i].write(face[links[i].channel]);
    this.expressions?.update();
  }

  relax(): void {
    for (const link of this.links) link.write(0);
  }

  private linksFor(set: FaceSet): Link[] {
    const morphs = this.meshes.flatMap(({ morphTargetDictionary = {}, morphTargetInfluences = [] }) =>
      Object.entries(morphTargetDictionary).map(([name, index]) => ({
        name: plainName(name),
        write: (weight: number) => void (morphTargetInfluences[index] = weight),
      })),
    );
    const expressions = (this.expressions?.expressions ?? []).map((expression) => ({
      name: plainName(expression.expressionName),
      write: (weight: number) => void (expression.weight = weight),
    }));
    return CHANNELS.get(set)!.flatMap((channelName, channel) => {
      const choices = [
        expressions.filter(({ name }) => name === channelName),
        morphs.filter(({ name }) => name === channelName),
        expressions.filter(({ name }) => name === VRM_PRESETS[channelName]),
      ];
      return (choices.find(({ length }) => length > 0) ?? []).map(({ write }) => ({ channel, write }));
    });
  }
}
