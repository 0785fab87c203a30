import { Quaternion } from 'babylonjs';
import { ModelRetargeter } from 'kinroom/core';

/** One person's copy of a glTF model, in a right-handed scene. */
export class Avatar {
  constructor(container, { isWearer, maxHeight }) {
    this.copy = container.instantiateModelsToScene((name) => name, false, { doNotInstantiate: true });
    [this.root] = this.copy.rootNodes;
    this.nodes = this.root.getDescendants();
    const joints = new Set(
      this.copy.skeletons.flatMap(({ bones }) => bones.map((bone) => bone.getTransformNode())),
    );
    const rig = {
      nodes: this.nodes.map((node) => ({
        name: node.name,
        parent: this.nodes.indexOf(node.parent),
        position: node.position.asArray(),
        rotation: (node.rotationQuaternion ??= Quaternion.FromEulerVector(node.rotation)).asArray(),
        scale: node.scaling.asArray(),
        isJoint: joints.has(node),
      })),
    };
    const meshes = this.root.getChildMeshes();
    // Their bounds stay at the origin, wherever their bones go.
    for (const mesh of meshes) mesh.alwaysSelectAsActiveMesh = true;
    this.targets = meshes.map(({ morphTargetManager: morphs }) => {
      // With a fixed number, no change of expression needs another shader.
      if (morphs) morphs.numMaxInfluencers = morphs.numTargets;
      return Array.from({ length: morphs?.numTargets ?? 0 }, (_, index) => morphs.getTarget(index));
    });
    this.retargeter = new ModelRetargeter(
      rig,
      this.targets.map((targets) => targets.map(({ name }) => name)),
    );
    Object.assign(this.retargeter.body, { firstPerson: isWearer, maxHeight });
    this.hiddenHead = isWearer && this.nodes.find(({ name }) => /head$/i.test(name));
  }

  update(member) {
    const { retargeter, root, nodes, targets } = this;
    root.setEnabled(member.hasPose && !member.intruding);
    if (!member.hasPose) return;
    retargeter.apply(member.pose);
    root.scaling.setAll(retargeter.rootScale);
    for (const { node, position, rotation, scale } of retargeter.nodes) {
      nodes[node].position.fromArray(position);
      nodes[node].rotationQuaternion.fromArray(rotation);
      nodes[node].scaling.fromArray(scale);
    }
    for (let mesh = 0; mesh < targets.length; mesh++)
      for (let index = 0; index < targets[mesh].length; index++)
        targets[mesh][index].influence = retargeter.weights[mesh][index];
    if (this.hiddenHead) this.hiddenHead.scaling.setAll(0.001);
  }

  dispose() {
    this.copy.dispose();
  }
}
