import { Bone, BufferGeometry, Group, Skeleton, SkinnedMesh, Vector3 } from 'three';
import { Joint, Joints, RigPose, quat, vec3 } from '@kinroom/core';
import { FIGURES } from './figures.ts';

/** A plain rig as a three.js model, with one empty skinned mesh. */
export function modelOf(rig = FIGURES.plain.rig) {
  const model = new Group();
  const bones = rig.nodes.map(({ name, position, rotation, scale }) => {
    const bone = Object.assign(new Bone(), { name });
    bone.position.fromArray(position);
    bone.quaternion.fromArray(rotation);
    bone.scale.fromArray(scale);
    return bone;
  });
  rig.nodes.forEach(({ parent }, node) => (bones[parent] ?? model).add(bones[node]));
  const mesh = new SkinnedMesh(new BufferGeometry());
  model.add(mesh).updateMatrixWorld();
  mesh.bind(new Skeleton(bones));
  return model;
}

/** The same skeleton with its joints moved by `move(worldPosition, node)`, and with no rest rotations. */
export function reshape(rig, move) {
  const places = new RigPose(rig).worldPositions.map((place, node) =>
    vec3.from(move([...place], rig.nodes[node])),
  );
  const nodes = rig.nodes.map((node, index) => ({
    ...node,
    position: vec3.subtract(vec3.create(), places[index], places[node.parent] ?? vec3.ZERO),
    rotation: quat.IDENTITY,
    scale: [1, 1, 1],
  }));
  return { nodes };
}

export const placeOf = (object) => object.getWorldPosition(new Vector3());
export const jointOf = (pose, name) => new Vector3(...new Joints().update(pose).positions[Joint[name]]);
