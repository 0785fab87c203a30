import {
  FACE_REGIONS,
  FaceReader,
  Joint,
  RigError,
  describeFace,
  faceSettings,
  quat,
  shapesNamedIn,
  wholeJawShift,
  type FaceParts,
  type FaceReport,
  type Pose,
  type RigProfile,
} from '@kinroom/core';
import type { Mesh, Object3D } from 'three';
import type { BodyNode } from '../nodes/body-node.ts';
import { looksByExpression } from '../load/vrm.ts';
import { findFaceBones, type FaceBone } from './face-bones.ts';
import { FaceShapes, openFaceModel, type FaceModel } from './face-shapes.ts';

const turn = quat.create();

/** Drives a three.js model's morph targets, VRM expressions or jaw bone from a pose's face. */
export class FaceNode {
  /** The model that it drives. */
  readonly model: Object3D;
  private readonly profile: RigProfile;
  private readonly parts: FaceParts;
  private readonly reader: FaceReader;
  private readonly shapes: readonly FaceShapes[];
  private readonly jaw: FaceBone | undefined;

  /** Give `body` if a body node drives the same model. Throws `RigError` if the profile does not fit. */
  constructor(model: FaceModel, profile?: RigProfile, body?: BodyNode);
  /**
   * @internal With the parts that the model wears, which come and go, and so may lack what the profile names.
   * A mesh that `isDrawn` denies is neither driven nor reported. `jaws` are the parts' own jaw bones.
   */
  constructor(
    model: FaceModel,
    profile: RigProfile,
    body: BodyNode,
    worn: readonly FaceModel[],
    isDrawn?: (mesh: Mesh) => boolean,
    jaws?: readonly Object3D[],
  );
  constructor(
    model: FaceModel,
    profile: RigProfile = {},
    body?: BodyNode,
    worn?: readonly FaceModel[],
    isDrawn?: (mesh: Mesh) => boolean,
    wornJaws: readonly Object3D[] = [],
  ) {
    const models = [model, ...(worn ?? [])].map((each) => openFaceModel(each, 'FaceNode'));
    const [{ scene, vrm }] = models;
    const [jaw, ...eyes] = findFaceBones(scene, ['jaw', 'leftEye', 'rightEye'], profile, body);
    this.model = scene;
    this.profile = structuredClone(profile);
    this.reader = new FaceReader(faceSettings(profile));
    this.shapes = models.map(
      (each) =>
        new FaceShapes(
          each,
          profile.face,
          (links) => links.filter(({ channel }) => FACE_REGIONS[channel] !== 'look'),
          isDrawn,
        ),
    );
    const jaws = new Set(jaw && [jaw.object, ...(body?.copiesOf(jaw.object) ?? []), ...wornJaws]);
    const leavesJawBehind =
      wholeJawShift(this.shapes.flatMap((shapes) => shapes.jawShifts(jaws))) === 'leftBehind';
    this.jaw = leavesJawBehind || this.shapes.every(({ needsJaw }) => needsJaw) ? jaw : undefined;
    const meshes = this.shapes.flatMap(({ morphNames }) => morphNames);
    const expressions = this.shapes.flatMap(({ expressionNames }) => expressionNames);
    const hasEyes = eyes.some(Boolean) && !looksByExpression(vrm, profile.eyes);
    this.parts = { meshes, expressions, hasJaw: jaw !== undefined, hasEyes, leavesJawBehind };
    const absent = shapesNamedIn(profile.face).find(
      (name) => ![expressions, ...meshes].flat().includes(name),
    );
    if (!worn && absent !== undefined) throw absentShapeError(absent);
  }

  /** What was found, what drives it and what is missing. It is worked out anew each time. */
  get report(): FaceReport {
    return describeFace(this.parts, this.profile);
  }

  /** Call once a frame, after any `AnimationMixer` and the body node. */
  update(pose: Pose): void {
    const { reader, shapes, jaw } = this;
    reader.read(pose);
    for (let i = 0; i < shapes.length; i++) shapes[i].write(pose.faceSet, reader);
    if (!jaw || reader.jawAngle === 0) return jaw?.release();
    quat.fromYawPitchRoll(turn, 0, reader.jawAngle, 0);
    jaw.write(quat.multiply(turn, pose.rotations[Joint.jaw], turn));
  }

  /** Puts the face back as it was, until the next `update`. */
  restore(): void {
    for (const shapes of this.shapes) shapes.release();
    this.jaw?.release();
  }

  /** Puts the face back as it was. The model stays yours. */
  dispose(): void {
    this.restore();
  }
}

export const absentShapeError = (name: string): RigError =>
  new RigError(
    `in the profile, face.shapes names ${JSON.stringify(name)}, which is no morph target or expression`,
  );
