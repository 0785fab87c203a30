// Palette rows on an uploaded avatar's own skeleton.
import {
  Springs,
  bindUpload,
  faceSettings,
  type Binding,
  type FaceSettings,
  type FitSettings,
  type RigProfile,
  type UploadManifest,
  quat,
  vec3,
} from '@kinroom/core';
import { RowWriter, type PaletteSkeleton } from './palette-row.ts';

/** What posing needs of a manifest. */
export type UploadRig = Pick<UploadManifest, 'skeleton' | 'body' | 'profile' | 'springs'>;

export interface UploadRow {
  id: string;
  /** An `UploadRig`, as JSON. */
  rig: string;
  /** How many of its nodes get a matrix, from the first. */
  nodes: number;
}

/** Gives a member's writer. `last` is the one that they had, which is kept if only its length changes. */
export type UploadWriters = (upload: UploadRow, fit: FitSettings, last?: RowWriter) => RowWriter;

/** Every node is a bone, and the meshes are in the skeleton's space at rest. */
export class UploadSkeleton implements PaletteSkeleton {
  readonly binding: Binding;
  readonly profile: RigProfile;
  readonly face: FaceSettings;
  readonly bones: readonly number[];
  readonly inverseBinds: Float64Array;
  private readonly springs: Springs;
  /** The first node that a spring or a constraint moves. */
  private readonly firstMoved: number;

  constructor(json: string) {
    const rig = JSON.parse(json) as UploadRig;
    const { rest } = (this.binding = bindUpload(rig));
    this.profile = rig.profile;
    this.face = faceSettings(rig.profile);
    this.bones = [...rig.skeleton.nodes.keys()];
    this.springs = new Springs(this.binding, rig.springs);
    this.firstMoved = Math.min(...this.springs.moved, ...rig.springs.constraints.map(({ node }) => node));
    this.inverseBinds = Float64Array.from(
      this.bones.flatMap((node) => {
        const back = quat.invert(quat.create(), rest.worldRotations[node]);
        const origin = vec3.scale(vec3.create(), rest.worldPositions[node], -1);
        return [vec3.X, vec3.Y, vec3.Z, origin].flatMap((column, at) => [
          ...vec3.rotate(vec3.create(), back, column),
          Number(at === 3),
        ]);
      }),
    );
  }

  createWriter(fit: FitSettings): RowWriter {
    return new RowWriter(this, fit);
  }

  /** Has a writer write only the first `nodes`, and run the springs only if they move one of those. */
  limit(writer: RowWriter, nodes: number): RowWriter {
    writer.boneCount = nodes;
    writer.springs = nodes > this.firstMoved ? (writer.springs ?? this.springs.createMotion()) : undefined;
    return writer;
  }
}

/** Those who wear the same upload share its skeleton, for as long as any of them does. */
export function uploadWriters(): UploadWriters {
  const skeletons = new Map<string, WeakRef<UploadSkeleton>>();
  const madeFor = new WeakMap<RowWriter, { skeleton: UploadSkeleton; fit: FitSettings }>();
  return ({ id, rig, nodes }, fit, last) => {
    const skeleton = skeletons.get(id)?.deref() ?? new UploadSkeleton(rig);
    const before = last && madeFor.get(last);
    const isSame =
      before?.skeleton === skeleton && before.fit.mode === fit.mode && before.fit.maxHeight === fit.maxHeight;
    const writer = isSame ? last! : skeleton.createWriter(fit);
    skeletons.set(id, new WeakRef(skeleton));
    madeFor.set(writer, { skeleton, fit });
    return skeleton.limit(writer, nodes);
  };
}
