import { BONE_NAMES, RigPose, quat, seededRandom, vec3 } from '@kinroom/core';

/** The name of each mapped bone's node. */
export function namesOf(rig, nodes) {
  return Object.fromEntries(
    BONE_NAMES.flatMap((bone, index) => (nodes[index] < 0 ? [] : [[bone, rig.nodes[nodes[index]].name]])),
  );
}

/**
 * The same skeleton in another node order, with random bone rolls, orientation and unit, and with meaningless
 * names unless `keepNames`. `original` gives each new node's index in `rig`.
 */
export function scramble(rig, seed, { keepNames = false } = {}) {
  const random = seededRandom(seed);
  const randomRotation = () => quat.from([0, 0, 0, 0].map(() => random() - 0.5));
  const turn = randomRotation();
  const unit = [0.01, 1, 100][seed % 3];
  const places = new RigPose(rig).worldPositions.map((position) =>
    vec3.rotate(vec3.create(), turn, vec3.scale(vec3.create(), position, unit)),
  );
  const rolls = rig.nodes.map(randomRotation);

  const childrenOf = (parent) => rig.nodes.flatMap((node, index) => (node.parent === parent ? [index] : []));
  const original = [];
  for (const ready = childrenOf(-1); ready.length > 0;) {
    const [next] = ready.splice(Math.floor(random() * ready.length), 1);
    original.push(next);
    ready.push(...childrenOf(next));
  }

  const nodes = original.map((from, index) => {
    const { name, parent } = rig.nodes[from];
    const [origin, axes] = parent < 0 ? [vec3.ZERO, quat.IDENTITY] : [places[parent], rolls[parent]];
    // An End Site has no name of its own to replace.
    const isEndSite = parent >= 0 && name === `${rig.nodes[parent].name}_End`;
    return {
      ...rig.nodes[from],
      name: keepNames ? name : `n${index}${isEndSite ? '_End' : ''}`,
      parent: original.indexOf(parent),
      position: vec3.untransform(vec3.create(), origin, axes, places[from]),
      rotation: quat.relative(quat.create(), axes, rolls[from]),
      scale: [1, 1, 1],
    };
  });
  return { rig: { nodes }, original };
}
