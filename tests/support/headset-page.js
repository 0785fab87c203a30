// Runs in the lobby's page before its own scripts, and works the emulator if that is there.
Object.defineProperty(window, 'scene', { get: () => window.lobby?.world.scene });

if (window.IWER) {
  const device = (window.device = new IWER.XRDevice(IWER.metaQuest3));
  device.installRuntime({ forceInstall: true });

  // The emulator has an open, a pinching and a pointing hand. Two more are made from their joints.
  const { poses } = device.hands.left[IWER.P_HAND_INPUT];
  poses.steer = structuredClone(poses.default);
  const tip = poses.steer.jointTransforms['middle-finger-tip'].offsetMatrix;
  const thumb = poses.steer.jointTransforms['thumb-tip'].offsetMatrix;
  for (const at of [12, 13, 14]) tip[at] = thumb[at] + 0.006;
  poses.fist = structuredClone(poses.point);
  for (const joint of ['phalanx-proximal', 'phalanx-intermediate', 'phalanx-distal', 'tip']) {
    const of = (finger, name) => poses.point.jointTransforms[`${finger}-finger-${name}`].offsetMatrix;
    const matrix = (poses.fist.jointTransforms[`index-finger-${joint}`].offsetMatrix = [
      ...of('middle', joint),
    ]);
    for (const at of [12, 13, 14])
      matrix[at] += of('index', 'phalanx-proximal')[at] - of('middle', 'phalanx-proximal')[at];
  }

  const inHand = (side) => (device.primaryInputMode === 'hand' ? device.hands : device.controllers)[side];
  const rig = () => lobby.world.playerRig;
  const vector = ({ x, y, z }) => rig().position.clone().set(x, y, z);

  window.wearer = {
    async frames(count) {
      while (count-- > 0) await new Promise(requestAnimationFrame);
    },

    place(part, position, [yaw, pitch, roll]) {
      const angles = [pitch, yaw, roll].map((degrees) => (degrees * Math.PI) / 180);
      const turn = rig()
        .quaternion.clone()
        .setFromEuler(
          rig()
            .rotation.clone()
            .set(...angles, 'YXZ'),
        );
      const tracked = part === 'head' ? device : inHand(part);
      tracked.position.set(...position);
      tracked.quaternion.set(...turn.toArray());
    },

    headInWorld() {
      const { x, z } = rig().localToWorld(vector(device.position));
      const ahead = vector({ x: 0, y: 0, z: -1 }).applyQuaternion(rig().quaternion);
      return { x, z, degreesRight: Math.round((Math.atan2(ahead.x, -ahead.z) * 180) / Math.PI) || 0 };
    },

    /** In the tracking space. */
    buttonAt(name, label, metresInFront = 0) {
      const panel = scene.getObjectByName(name);
      const item = panel.items.find((each) => each.press && each.label === label);
      const centre = item && panel.centreOf(item.box, panel.position.clone()).setZ(metresInFront);
      return centre?.applyQuaternion(panel.quaternion).add(panel.position);
    },

    pointAt(point, side = 'right') {
      const from = vector({ x: side === 'left' ? -0.16 : 0.16, y: -0.3, z: -0.16 })
        .applyQuaternion(device.quaternion)
        .add(device.position);
      const { x, y, z } = point.clone().sub(from);
      const angles = [Math.atan2(-x, -z), Math.atan2(y, Math.hypot(x, z)), 0];
      wearer.place(
        side,
        from.toArray(),
        angles.map((radians) => (radians * 180) / Math.PI),
      );
    },

    select(value) {
      if (device.primaryInputMode === 'hand') device.hands.right.updatePinchValue(value);
      else device.controllers.right.updateButtonValue('trigger', value);
    },

    putFingertip(point) {
      const [x, y, z] = poses.point.jointTransforms['index-finger-tip'].offsetMatrix.slice(12);
      device.hands.right.poseId = 'point';
      // The poses are a left hand's.
      wearer.place('right', [point.x + x, point.y - y, point.z - z], [0, 0, 0]);
    },

    /** A shape with these places from the wrist, in WebXR's order, and the joint rotations of another. */
    learnShape(id, like, points) {
      const { jointTransforms } = (poses[id] = structuredClone(poses[like]));
      const wrist = rig().matrix.clone().fromArray(jointTransforms.wrist.offsetMatrix);
      [...device.hands.left.inputSource.hand.keys()].forEach((name, joint) => {
        const [x, y, z] = points[joint];
        vector({ x, y, z }).applyMatrix4(wrist).toArray(jointTransforms[name].offsetMatrix, 12);
      });
    },

    inRig: ([x, y, z]) => rig().worldToLocal(vector({ x, y, z })),

    /** Puts the right hand's knuckles at a point of the world. */
    putPalm(place) {
      const { jointTransforms } = poses[device.hands.right.poseId];
      const [x, y, z] = jointTransforms['middle-finger-phalanx-proximal'].offsetMatrix.slice(12);
      const point = wearer.inRig(place);
      wearer.place('right', [point.x + x, point.y - y, point.z - z], [0, 0, 0]);
    },
  };
}
