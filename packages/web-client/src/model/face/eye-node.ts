import {
  ALL_FACE_CHANNELS,
  DEGREE,
  FACE_REGIONS,
  FULL_LOOK,
  FaceReader,
  GazeLimits,
  MAX_FACE_CHANNELS,
  faceSettings,
  quat,
  type FaceLink,
  type Pose,
  type RigProfile,
} from '@kinroom/core';
import type { Mesh, Object3D, SkinnedMesh } from 'three';
import type { BodyNode } from '../nodes/body-node.ts';
import { looksByExpression, type VrmRangeMap, type VrmRangeMaps } from '../load/vrm.ts';
import { findFaceBones, type FaceBone } from './face-bones.ts';
import { FaceShapes, openFaceModel, type FaceModel } from './face-shapes.ts';
import { shareOn, withoutDoubleLooks } from './look-morphs.ts';

/** By look channel. A VRM's look expressions use the outer map for both sides. */
const RANGE_MAPS = ALL_FACE_CHANNELS.map((name): keyof VrmRangeMaps => {
  if (name.includes('Down')) return 'rangeMapVerticalDown';
  return name.includes('Up') ? 'rangeMapVerticalUp' : 'rangeMapHorizontalOuter';
});

const turn = quat.create();
const mapped = new Float64Array(MAX_FACE_CHANNELS);

/** A gaze angle through a VRM range map: degrees of an eye bone, or an expression's weight. */
function applyRangeMap({ inputMaxValue, outputScale }: VrmRangeMap, radians: number): number {
  return Math.sign(radians) * outputScale * Math.min(1, Math.abs(radians) / DEGREE / inputMaxValue || 0);
}

/** Shows a pose's gaze on a three.js model: by its eye bones, its look morphs or a VRM's lookAt. */
export class EyeNode {
  /** The model that it drives. */
  readonly model: Object3D;
  private readonly gaze: GazeLimits;
  private readonly reader: FaceReader;
  private readonly shapes: readonly FaceShapes[];
  /** By side. Empty where the bones are left to others. */
  private readonly bones: readonly (FaceBone | undefined)[];
  private readonly boneMaps: VrmRangeMaps | undefined;
  private readonly expressionMaps: VrmRangeMaps | undefined;

  /** Give `body` if a body node drives the same model. Throws `RigError` if the profile does not fit. */
  constructor(model: FaceModel, profile?: RigProfile, body?: BodyNode);
  /** @internal With the parts that the model wears, and their own eye bones. */
  constructor(
    model: FaceModel,
    profile: RigProfile,
    body: BodyNode,
    worn: readonly FaceModel[],
    eyes: readonly Object3D[],
  );
  constructor(
    model: FaceModel,
    profile: RigProfile = {},
    body?: BodyNode,
    worn: readonly FaceModel[] = [],
    wornEyes: readonly Object3D[] = [],
  ) {
    const models = [model, ...worn].map((each) => openFaceModel(each, 'EyeNode'));
    const [{ scene, vrm }] = models;
    const bones = findFaceBones(scene, ['leftEye', 'rightEye'], profile, body);
    const { drive = 'auto' } = profile.eyes ?? {};
    const maps = drive === 'auto' ? vrm?.lookAt?.applier : undefined;
    const byExpression = looksByExpression(vrm, profile.eyes);
    const turnsBones = !byExpression && (drive === 'auto' || drive === 'bones');
    this.model = scene;
    this.gaze = new GazeLimits(profile.eyes);
    this.reader = new FaceReader(faceSettings(profile));
    this.expressionMaps = byExpression ? maps : undefined;
    this.boneMaps = byExpression ? undefined : maps;
    // A body node turns the eye bones itself, within the same limits, so this does only where range maps apply.
    this.bones = maps || (turnsBones && !body) ? bones : [];

    const own = bones.flatMap((bone) => (bone ? [bone.object, ...(body?.copiesOf(bone.object) ?? [])] : []));
    const eyes = new Set(turnsBones ? [...own, ...wornEyes] : []);
    const choose = (links: FaceLink[], mesh?: Mesh): FaceLink[] => {
      const looks = links.filter(({ channel }) => FACE_REGIONS[channel] === 'look');
      if (mesh) return withoutDoubleLooks(looks, mesh.geometry, eyeballTest(mesh, eyes), profile.eyes);
      return drive === 'morphs' || (drive === 'auto' && eyes.size === 0) ? looks : [];
    };
    this.shapes = models
      .map((each) => new FaceShapes(each, profile.face, choose))
      .filter(({ isEmpty }) => !isEmpty);
  }

  /** Call once a frame, after any `AnimationMixer` and the body node. */
  update(pose: Pose): void {
    const { reader, shapes, expressionMaps } = this;
    for (let side = 0; side < this.bones.length; side++) this.bones[side]?.write(this.turnOf(pose, side));
    if (shapes.length === 0) return;
    reader.read(pose);
    for (let i = 0; expressionMaps && i < reader.count; i++) {
      mapped[i] = applyRangeMap(
        expressionMaps[RANGE_MAPS[reader.channels[i]]],
        reader.weights[i] * FULL_LOOK,
      );
    }
    // There is always a gaze, whatever the face's set.
    for (let i = 0; i < shapes.length; i++) shapes[i].write('arkit', reader, expressionMaps && mapped);
  }

  /** Puts the eyes back as they were, until the next `update`. */
  restore(): void {
    for (const shapes of this.shapes) shapes.release();
    for (const bone of this.bones) bone?.release();
  }

  /** Puts the eyes back as they were. The model stays yours. */
  dispose(): void {
    this.restore();
  }

  private turnOf(pose: Pose, side: number): Float64Array {
    const { gaze, boneMaps: maps } = this;
    if (this.expressionMaps) return quat.IDENTITY;
    gaze.read(pose, side);
    const { yaw, pitch } = gaze;
    if (!maps) return quat.fromYawPitchRoll(turn, yaw, pitch, 0);
    const sideways = yaw > 0 === (side === 0) ? maps.rangeMapHorizontalOuter : maps.rangeMapHorizontalInner;
    const upright = pitch > 0 ? maps.rangeMapVerticalDown : maps.rangeMapVerticalUp;
    return quat.fromYawPitchRoll(
      turn,
      applyRangeMap(sideways, yaw) * DEGREE,
      applyRangeMap(upright, pitch) * DEGREE,
      0,
    );
  }
}

function eyeballTest(mesh: Mesh, eyes: ReadonlySet<Object3D>): (vertex: number) => boolean {
  const isOnEye = (object: Object3D | null): boolean =>
    object !== null && (eyes.has(object) || isOnEye(object.parent));
  const marked = (mesh as Partial<SkinnedMesh>).skeleton?.bones.map(isOnEye);
  return marked ? (vertex) => shareOn(mesh.geometry, vertex, marked) > 0.5 : () => isOnEye(mesh);
}
