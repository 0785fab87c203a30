// Writes a performance as BVH after the habits of different studios. All the maths is three.js's.
import { Euler, Matrix4, Quaternion, Vector3 } from 'three';
import { BVHLoader } from 'three/addons/loaders/BVHLoader.js';
import { BONE_COUNT, JOINT_NAMES, Joint, Joints, PARENTS, Pose, seededRandom } from '@kinroom/core';

const X = new Vector3(1, 0, 0);
const Y = new Vector3(0, 1, 0);
const Z = new Vector3(0, 0, 1);
const turn = (axis, degrees) => new Quaternion().setFromAxisAngle(axis, (degrees * Math.PI) / 180);

// A take is `joints` (name, parent, offset in metres in a T-pose, isEnd) and `frames` (hips, world rotations).

export function takeFromBvh(text, frameCount) {
  const { skeleton, clip } = new BVHLoader().parse(text);
  const { bones } = skeleton;
  const joints = bones.map((bone) => ({
    name: bone.name,
    parent: bones.indexOf(bone.parent),
    offset: bone.position.clone().divideScalar(100),
    isEnd: bone.name === 'ENDSITE',
  }));
  const { length } = clip.tracks[0].times;
  const frames = Array.from({ length: frameCount }, (_, index) => {
    const frame = Math.floor(((index + 0.5) * length) / frameCount);
    for (const track of clip.tracks.filter(({ name }) => name.endsWith('.quaternion'))) {
      skeleton.getBoneByName(track.name.split('.')[0]).quaternion.fromArray(track.values, 4 * frame);
    }
    const hips = new Vector3().fromArray(clip.tracks[0].values, 3 * frame).divideScalar(100);
    const rotations = bones.map((bone) => bone.getWorldQuaternion(new Quaternion()));
    return { hips: hips.sub(joints[0].offset), rotations };
  });
  return { joints, frames };
}

export function takeFromMotion(motion) {
  const pose = motion.frame(0, new Pose());
  const joints = JOINT_NAMES.map((name, joint) => ({
    name,
    parent: PARENTS[joint],
    offset: new Vector3(...pose.shape.offsets[joint]),
    isEnd: joint >= BONE_COUNT,
  }));
  const frames = motion.times.map((_, frame) => {
    const { rotations } = new Joints().update(motion.frame(frame, pose));
    return {
      hips: new Vector3(...pose.hips),
      rotations: joints.map((_, joint) => new Quaternion(...(rotations[joint] ?? rotations[Joint.hips]))),
    };
  });
  return { joints, frames };
}

/** By joint: the rotation from the T-pose to the zero pose, which takes the joint's children along. */
const ZERO_POSES = {
  T: (joints) => joints.map(() => new Quaternion()),
  A: (joints) => lowerArms(joints, 45),
  'arms down': (joints) => lowerArms(joints, 90),
  'along X': (joints) => alongAxis(joints, X),
  'along Y': (joints) => alongAxis(joints, Y),
  'along X, the right side backward': (joints) => alongAxis(joints, X, { mirrored: true }),
  'any rolls': (joints) => {
    const random = seededRandom(5);
    return alongAxis(joints, Y).map((zero) => turn(Y, 360 * random()).multiply(zero));
  },
};

function lowerArms(joints, degrees) {
  const turns = [];
  for (const { name, parent } of joints) {
    const side = /^(Left|left|l)(Arm|UpperArm|Shldr)$/.test(name)
      ? -1
      : /(?<!Fore|Lower)Arm$|Shldr$/.test(name)
        ? 1
        : 0;
    turns.push(side ? turn(Z, side * degrees) : (turns[parent] ?? new Quaternion()));
  }
  return turns;
}

/** Each bone runs along one axis, with its other axes square to the body. */
function alongAxis(joints, axis, { mirrored = false } = {}) {
  const turns = [];
  joints.forEach(({ name, parent }, joint) => {
    const children = joints.filter((child) => child.parent === joint && child.offset.length() > 0);
    const isFork = children.length > 1;
    const isHand = /hand$/i.test(name);
    if (joint > 0 && (children.length === 0 || (isHand && isFork))) return turns.push(turns[parent]);
    const along = joint === 0 || isFork ? Y : children[0].offset.clone().normalize();
    const side = Math.abs(along.z) > 0.7 || Math.abs(along.y) > 0.7 ? X : Y;
    const target = mirrored && /^r(ight|[A-Z])|^Right/.test(name) ? axis.clone().negate() : axis;
    return turns.push(basis(target, Z).multiply(basis(along, side).invert()));
  });
  return turns;
}

function basis(main, side) {
  const third = main.clone().cross(side).normalize();
  return new Quaternion().setFromRotationMatrix(
    new Matrix4().makeBasis(main, third.clone().cross(main), third),
  );
}

export function writeVariant({ joints, frames }, habits = {}) {
  const {
    order = 'ZXY',
    zero = 'T',
    unit = 0.01,
    sixChannels,
    staticRoot,
    zUp,
    rename = (name) => name,
  } = habits;
  const world = turn(X, zUp ? 90 : 0);
  const restTurn = zUp === 'frames only' ? new Quaternion() : world;
  const zeros = ZERO_POSES[zero](joints).map((rotation) => restTurn.clone().multiply(rotation));
  const numbers = (values) => values.map((value) => value.toFixed(6)).join(' ');
  const offsetOf = (joint) =>
    joint === 0
      ? [0, 0, 0]
      : joints[joint].offset
          .clone()
          .applyQuaternion(zeros[joints[joint].parent])
          .divideScalar(unit)
          .toArray();
  const rotationChannels = [...order].map((axis) => `${axis}rotation`).join(' ');
  const moves = (joint) => joint === 0 || sixChannels;
  const written = [];

  const describe = (joint) => {
    const offset = `OFFSET ${numbers(offsetOf(joint))}`;
    if (joints[joint].isEnd) return ['End Site', '{', offset, '}'];
    written.push(joint);
    const children = joints.flatMap(({ parent }, child) => (parent === joint ? describe(child) : []));
    return [
      `${joint === 0 && !staticRoot ? 'ROOT' : 'JOINT'} ${rename(joints[joint].name, joint)}`,
      '{',
      offset,
      `CHANNELS ${moves(joint) ? '6 Xposition Yposition Zposition' : 3} ${rotationChannels}`,
      ...(children.length > 0 ? children : ['End Site', '{', 'OFFSET 0 0 0', '}']),
      '}',
    ];
  };
  const root = [
    'ROOT Reference',
    '{',
    'OFFSET 0 0 0',
    `CHANNELS 6 Xposition Yposition Zposition ${rotationChannels}`,
  ];
  const hierarchy = staticRoot ? [...root, ...describe(0), '}'] : describe(0);

  const lines = frames.map(({ hips, rotations }) => {
    const worlds = rotations.map((rotation, joint) =>
      world.clone().multiply(rotation).multiply(zeros[joint].clone().invert()),
    );
    const values = written.flatMap((joint) => {
      const local = (worlds[joints[joint].parent] ?? new Quaternion())
        .clone()
        .invert()
        .multiply(worlds[joint]);
      const euler = new Euler().setFromQuaternion(local, order);
      const position =
        joint === 0 ? hips.clone().applyQuaternion(world).divideScalar(unit).toArray() : offsetOf(joint);
      return [
        ...(moves(joint) ? position : []),
        ...[...order].map((axis) => (euler[axis.toLowerCase()] * 180) / Math.PI),
      ];
    });
    return numbers(staticRoot ? [0, 0, 0, 0, 0, 0, ...values] : values);
  });
  return [
    'HIERARCHY',
    ...hierarchy,
    'MOTION',
    `Frames: ${frames.length}`,
    'Frame Time: 0.04',
    ...lines,
    '',
  ].join('\n');
}
