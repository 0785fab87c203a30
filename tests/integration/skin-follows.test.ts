// Each model is judged by its vertices, against a plain rig that should look the same.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readAvatar } from '@kinroom/avatar-pipeline/read';
import {
  ARMS as ARM_BONES,
  AdaptiveBinding,
  BONE_NAMES,
  DEFAULT_SHAPE,
  Joint,
  Pose,
  RETARGET_MODES,
  Retargeter,
  Shape,
  bindRig,
  mapRig,
  quat,
  recordMotion,
  faceSettings,
  rotationFromDegrees,
  writeBvh,
  Motion,
} from '@kinroom/core';
import { BodyNode, Figure, MasterSkeleton, bakeMeshes, describeRig, retargetClip } from '@kinroom/web-client';
import {
  AnimationClip,
  AnimationMixer,
  Bone,
  BoxGeometry,
  Group,
  Matrix4,
  Mesh,
  Quaternion,
  QuaternionKeyframeTrack,
  Vector3,
  VectorKeyframeTrack,
} from 'three';
import { describe, expect, test } from 'vitest';
import { Args } from '../../packages/cli/src/command.ts';
import { convert } from '../../packages/cli/src/commands/convert.ts';
import { TPoseSkin } from '../../packages/core/src/retarget/body/t-pose-skin.ts';
import { CrowdPoser } from '../../packages/solver-worker/src/worker/crowd-poser.ts';
import { slotStart } from '../../packages/solver-worker/src/worker/exchange.ts';
import { RowAt, RowWriter, rowSize } from '../../packages/solver-worker/src/worker/palette-row.ts';
import { roomSkeleton } from '../../packages/web-client/src/avatar/room-skeleton.ts';
import { scratchFolder } from '../support/cli.ts';
import { dataPath, describeWithData } from '../support/data.ts';
import { ARMS, LEGS, TRUNK, figure } from '../support/figures.ts';
import { parseGlb, play } from '../support/glb.ts';
import { placeOf } from '../support/models.ts';
import { wavingMotion } from '../support/poses.ts';
import { scramble } from '../support/rigs.ts';
import { addSkin, bonesOf, exportGlb, verticesOf, worstGap } from '../support/skinned-figures.ts';

const fingers = (from) =>
  ['Index', 'Middle', 'Ring', 'Pinky'].map((name, i) => {
    const joints = [1, 2, 3].map((n) => `${name}${n}.* ${76 + 3 * n},145,${3 - 2 * i}`);
    return [from(name, 1.5 - i), ...joints].join(' > ');
  });
const THUMB = 'Hand.* > Thumb1.* 72,144,3 > Thumb2.* 75,144,5 > Thumb3.* 77,144,7';
const TWIST = 'Forearm.* > ForearmTwist.* 62,145,-1';
const BODY = [TRUNK, ARMS, LEGS, THUMB, TWIST, ...fingers(() => 'Hand.*')].join('\n');

/** A short person far from the origin, with every limb bent. */
function farPose() {
  const pose = new Pose();
  pose.shape = new Shape(DEFAULT_SHAPE.offsets.flatMap((offset) => [...offset].map((value) => 0.9 * value)));
  pose.hips.set([3, 0.7, -2]);
  const turns = {
    hips: [10, 120, 0],
    head: [20, 30, 0],
    leftUpperArm: [20, -30, 60],
    leftLowerArm: [0, -70, 0],
    leftHand: [60, 0, 0],
    leftLittleProximal: [0, 0, -80],
    leftUpperLeg: [-60, 10, 0],
    leftLowerLeg: [80, 0, 0],
  };
  for (const [bone, degrees] of Object.entries(turns))
    quat.copy(pose.rotations[Joint[bone]], rotationFromDegrees(degrees));
  return pose;
}

/** The ways in which a pose reaches a model's vertices. */
const PATHS = {
  'a body node'(model, mode) {
    new BodyNode(model, { mode }).update(farPose());
    return verticesOf(model);
  },
  'a figure'(model, mode) {
    const master = new MasterSkeleton(model, { mode });
    const figure = new Figure(master);
    figure.wear('body', bakeMeshes(model, master));
    figure.update(farPose(), 0);
    return verticesOf(figure);
  },
  'a recorded clip'(model, mode) {
    const { rig, objects } = describeRig(model);
    const { binding } = bindRig(rig);
    const motion = new Motion();
    motion.push(0, farPose());
    for (const { node, path, values } of recordMotion(motion, new Retargeter(binding, { mode })).tracks)
      objects[node][{ translation: 'position', rotation: 'quaternion', scale: 'scale' }[path]].fromArray(
        values,
      );
    model.scale.setScalar(binding.metresPerUnit);
    return verticesOf(model);
  },
  "the crowd's palette"(model, mode) {
    const { rig, objects } = describeRig(model);
    const inverseBinds = Float64Array.from(objects.flatMap(() => new Matrix4().elements));
    const writer = new RowWriter(
      { binding: bindRig(rig).binding, face: faceSettings(), bones: [...objects.keys()], inverseBinds },
      { mode },
    );
    const row = new Float32Array(rowSize(objects.length));
    const pose = farPose();
    // Far away, fingers are not posed again, and must still come along.
    pose.hips[0] -= 1;
    writer.write(pose, row, 0);
    pose.hips[0] += 1;
    writer.write(pose, row, 0, false);
    objects.forEach((object, node) => {
      if (!object.isBone) return;
      object.matrixWorldAutoUpdate = false;
      object.matrixWorld
        .fromArray([...row.subarray(RowAt.bones + 12 * node).subarray(0, 12), 0, 0, 0, 1])
        .transpose();
    });
    return verticesOf(model).map((vertex) => vertex.add(new Vector3(...pose.hips)));
  },
};

/** A model with more bones and skin, and the plain one with that skin on the bone that it belongs to. */
const withStray = (lines, name, host, place) => (unit) =>
  [
    [`${BODY}\n${lines}`.trim(), name],
    [BODY, host],
  ].map(([text, bone]) => addSkin({ ...bonesOf(text, unit), skin: [...bonesOf(BODY).skin, [bone, place]] }));

const KINDS = {
  'a root with skin at the waist': withStray('', 'Root', 'Hips', [0, 100, 10]),
  'a root with a hat': withStray('', 'Root', 'Head', [0, 175, 0]),
  'a control for a foot': withStray('Root > IK! 0,0,0 > FootIK.*! 9,9,-2', 'FootIK.L', 'Foot.L', [9, 3, 0]),
  'a control that hangs from the hips': withStray(
    'Hips > HandIK.*! 70,145,0',
    'HandIK.L',
    'Hand.L',
    [73, 146, 0],
  ),
  'a loose bone with skin on a shin': withStray(
    '/ > neutral_bone! 0,0,0',
    'neutral_bone',
    'Shin.L',
    [9, 48, 4],
  ),
  'a chain that hangs from the root': withStray(
    'Root > Tail! 0,98,-8 > Tail2! 0,90,-30',
    'Tail',
    'Hips',
    [0, 98, -9],
  ),
  'a twist bone under a helper': (unit) => [
    addSkin(bonesOf(BODY.replace('> ForearmTwist', '> Helper.*! 55,155,0 > ForearmTwist'), unit)),
    addSkin(bonesOf(BODY, unit)),
  ],
  'nested copies of each bone': (unit) => {
    const made = bonesOf(BODY, unit);
    for (let copy = 0; copy < 7; copy++)
      made.bones = made.bones.map((bone) =>
        bone.add(Object.assign(new Bone(), { name: bone.name })).children.at(-1),
      );
    return [addSkin(made), addSkin(bonesOf(BODY, unit))];
  },
  'a second skeleton': (unit) => {
    const plain = bonesOf(BODY, unit);
    addSkin(plain);
    return [addSkin(bonesOf(BODY, unit, addSkin(bonesOf(BODY, unit)))), addSkin(plain)];
  },
};

describe.each(Object.entries(KINDS))('%s', (_, make) => {
  test.each(Object.entries(PATHS))('comes along through %s, in every mode and unit', (__, drive) => {
    RETARGET_MODES.forEach((mode, index) => {
      const [model, plain] = make([0.01, 1][index % 2]);
      expect(worstGap(drive(model, mode), drive(plain, mode)), mode).toBeLessThan(0.005);
    });
  });

  test('is measured with the bone that carries it', () => {
    const [own, plain] = make(1).map((model) => new TPoseSkin(bindRig(describeRig(model).rig).binding));
    const top = (skin, bone) => Math.max(0, ...skin.allOf([bone]).map(([x, y, z]) => x + y + z));
    BONE_NAMES.forEach((name, bone) => expect(top(own, bone), name).toBeCloseTo(top(plain, bone), 1));
    expect(own.ownOf([Joint.chest]).length).toBeGreaterThan(0);
  });
});

test("the worker poses a hosted wardrobe's twist and stray bones as the page does", () => {
  const master = new MasterSkeleton(KINDS['a control for a foot'](0.01)[0]);
  const { binding, ...skeleton } = roomSkeleton({ master, manifest: { builds: {} } });
  const [inPage, palette] = [0, 1].map(() => new Float32Array(rowSize(skeleton.bones.length)));
  const inverseBinds = skeleton.inverseBinds.get(undefined);
  new RowWriter({ ...skeleton, binding, inverseBinds }).write(farPose(), inPage, 0);

  const poser = new CrowdPoser(structuredClone({ ...skeleton, lively: false }));
  poser.assignRow({ id: 0, row: 0 });
  poser.rebind(AdaptiveBinding);
  const playout = { sample: (_time, _lead, out) => out.copy(farPose()), delay: 0, tier: 0 };
  const session = { members: new Map([[0, { playout }]]), connection: { clock: { fromLocal: () => 0 } } };
  poser.write(session, undefined, 0, { poses: new Float64Array(slotStart(1)), palette });
  expect(palette).toEqual(inPage);
});

describe('shoulder blades and metacarpals', () => {
  const metacarpals = fingers((name, z) => `Hand.* > ${name}Metacarpal.* 72,145,${z}`);
  const rigs = {
    'in the chain': [
      TRUNK,
      ARMS.replace('> UpperArm', '> Scapula.* 12,145,-4 > UpperArm'),
      LEGS,
      THUMB,
      TWIST,
      ...metacarpals,
    ],
    'beside it': [
      BODY,
      'Chest > Scapula.* 12,145,-8',
      ...['Index', 'Middle', 'Ring', 'Pinky'].map(
        (name, i) => `Hand.* > ${name}Metacarpal.* 72,145,${1.5 - i}`,
      ),
    ],
  };

  describe.each(Object.entries(rigs))('%s', (_, lines) => {
    test.each(RETARGET_MODES)('turn in %s, and move no humanoid bone', (mode) => {
      const [body, plain] = [lines.join('\n'), BODY].map(
        (text) => new BodyNode(addSkin(bonesOf(text)), { mode }),
      );
      for (const each of [body, plain]) each.update(farPose());
      const mapped = BONE_NAMES.filter((bone) => plain.bone(bone));
      expect(
        worstGap(...[body, plain].map((each) => mapped.map((bone) => placeOf(each.bone(bone))))),
      ).toBeLessThan(1e-6);
      const degrees = (name, from) => {
        const [a, b] = [name, from].map((each) =>
          body.model.getObjectByName(each).getWorldQuaternion(new Quaternion()),
        );
        return (a.angleTo(b) * 180) / Math.PI;
      };
      expect(degrees('Scapula.L', 'Clavicle.L')).toBeGreaterThan(10);
      expect(degrees('Scapula.L', 'Clavicle.L')).toBeLessThan(25);
      expect(degrees('PinkyMetacarpal.L', 'Hand.L')).toBeGreaterThan(4);
      expect(degrees('Scapula.R', 'Clavicle.R') + degrees('PinkyMetacarpal.R', 'Hand.R')).toBeLessThan(4);
    });
  });
});

describe('a model saved in a frame of a clip', () => {
  const JUMP = { 'Thigh.L': -0.9, 'Shin.L': 1.4, 'Foot.L': 0.5, 'Foot.R': 0.7, Spine: 0.4, Head: -0.3 };
  const jumping = (model) => {
    for (const bone of model.getObjectsByProperty('isBone', true)) {
      if (bone.name === bone.parent.name) continue;
      bone.rotation.x = JUMP[bone.name] ?? 0;
      if (bone.name !== 'Hips') continue;
      bone.position.y *= 1.2;
      bone.rotation.set(0.3, 0.6, 0);
    }
    return model;
  };
  /** As a compressed file has it: small vertices, and inverse binds that undo that. */
  const quantised = (model) => {
    model.getObjectsByProperty('isSkinnedMesh', true).forEach(({ geometry, skeleton }, index) => {
      const undo = new Matrix4().makeScale(0.8 + index, 0.8 + index, 0.8 + index).setPosition(0, 0.85, 0.1);
      geometry.applyMatrix4(undo.clone().invert());
      for (const inverse of skeleton.boneInverses) inverse.multiply(undo);
    });
    return model;
  };
  const NO_ROOT = BODY.replace('Root! 0,0,0 > ', '');
  const inTwoSkins = () => {
    const made = bonesOf(NO_ROOT);
    const isLow = (name) => /Thigh|Shin|Foot|Toe/.test(name);
    for (const low of [true, false]) {
      const bones = made.bones.filter(({ name }) => name === 'Hips' || isLow(name) === low);
      addSkin({ ...made, bones, skin: made.skin.filter(([name]) => isLow(name) === low) });
    }
    return made.model;
  };

  test.each([
    ['plain', () => addSkin(bonesOf(BODY))],
    ['in centimetres, with no root', () => addSkin(bonesOf(NO_ROOT, 0.01))],
    ['quantised', () => quantised(addSkin(bonesOf(BODY)))],
    ['quantised, in two skins with no root', () => quantised(inTwoSkins())],
    ['with nested copies', () => KINDS['nested copies of each bone'](1)[0]],
    ['with a second skeleton', () => KINDS['a second skeleton'](1)[0]],
  ])('%s, moves as the standing one does', (_, make) => {
    for (const drive of Object.values(PATHS))
      expect(worstGap(drive(jumping(make()), 'rotations'), drive(make(), 'rotations'))).toBeLessThan(0.002);
  });

  test('is the skeleton and a part of a figure as the standing one is', () => {
    const [own, standing] = [jumping, (model) => model].map((save) => {
      const master = new MasterSkeleton(save(addSkin(bonesOf(BODY))));
      const figure = new Figure(master);
      figure.wear('body', bakeMeshes(save(addSkin(bonesOf(BODY))), master));
      figure.update(farPose(), 0);
      return verticesOf(figure);
    });
    expect(own.length).toBeGreaterThan(100);
    expect(worstGap(own, standing)).toBeLessThan(0.002);
  });

  test('is converted as the standing one is, with the skin on its root and its second skeleton', async () => {
    const at = (name) => join(folder, name);
    const folder = scratchFolder();
    writeFileSync(at('wave.bvh'), [...writeBvh(wavingMotion({ seconds: 0.2 }), 30)].join(''));
    const converted = async (model) => {
      writeFileSync(at('in.glb'), await exportGlb(model));
      await convert.run(new Args(convert, [at('wave.bvh'), at('out.glb'), '--avatar', at('in.glb')]));
      const { scene, animations } = await parseGlb(readFileSync(at('out.glb')));
      play(scene, animations[0])(0.1);
      return verticesOf(scene);
    };
    for (const kind of ['a root with a hat', 'a second skeleton']) {
      const [model, plain] = KINDS[kind](0.01);
      expect(worstGap(await converted(jumping(model)), await converted(plain)), kind).toBeLessThan(0.005);
    }
  });

  test('gives and takes clips as the standing one does', () => {
    const standing = () => addSkin(bonesOf(BODY));
    const source = jumping(standing());
    const tracks = source
      .getObjectsByProperty('isBone', true)
      .map(({ uuid }) => new QuaternionKeyframeTrack(`${uuid}.quaternion`, [0], [0, 0, 0, 1]));
    const clip = new AnimationClip('stand', 1, [
      ...tracks,
      new VectorKeyframeTrack('Hips.position', [0], [0, 0.98, 0]),
    ]);
    const target = jumping(standing());
    const mixer = new AnimationMixer(target);
    mixer.clipAction(retargetClip(clip, source, target)).play();
    mixer.setTime(0.5);
    expect(worstGap(verticesOf(target), verticesOf(standing()))).toBeLessThan(0.005);
  });

  test('is not one that was bound with its arms down and saved in a T-pose', () => {
    const made = bonesOf(BODY);
    const arms = ARM_BONES.map((_, side) => made.model.getObjectByName(`UpperArm.${'LR'[side]}`));
    arms.forEach((arm, side) => (arm.rotation.z = side ? 0.8 : -0.8));
    addSkin(made);
    for (const arm of arms) arm.rotation.z = 0;
    expect(describeRig(made.model).rig.nodes.filter(({ saved }) => saved)).toEqual([]);
  });
});

describe('a figure of rigid parts', () => {
  /** Each joint is a mesh, or else a group with a mesh in it. */
  function rigidFigure(areMeshes, text = [TRUNK, ARMS, LEGS].join('\n')) {
    const model = new Group();
    const box = () => new Mesh(new BoxGeometry(0.04, 0.04, 0.04));
    const parts = [];
    for (const { name, parent, position, deforms } of figure(text).rig.nodes) {
      const part = Object.assign(areMeshes && deforms ? box() : new Group(), { name });
      part.position.fromArray(position).multiplyScalar(0.01);
      if (!areMeshes && deforms) part.add(Object.assign(box(), { name: `${name} mesh` }));
      (parts[parent] ?? model).add(part);
      parts.push(part);
    }
    return model;
  }

  test.each([true, false])('moves as a skinned one does (joints are meshes: %s)', (areMeshes) => {
    const [rigid, skinned] = [rigidFigure(areMeshes), addSkin(bonesOf([TRUNK, ARMS, LEGS].join('\n')))].map(
      (model) => new BodyNode(model),
    );
    for (const body of [rigid, skinned]) body.update(farPose());
    for (const bone of BONE_NAMES.filter((name) => skinned.bone(name))) {
      expect(rigid.bone(bone).name).toBe(skinned.bone(bone).name);
      expect(placeOf(rigid.bone(bone)).distanceTo(placeOf(skinned.bone(bone)))).toBeLessThan(0.005);
    }
  });

  test('takes a clip, and is worn as a figure', () => {
    const source = addSkin(bonesOf(BODY));
    const raise = new QuaternionKeyframeTrack(
      `${source.getObjectByName('UpperArm.L').uuid}.quaternion`,
      [0],
      [0, 0, 0.6, 0.8],
    );
    const target = rigidFigure(false);
    const mixer = new AnimationMixer(target);
    mixer.clipAction(retargetClip(new AnimationClip('raise', 1, [raise]), source, target)).play();
    mixer.setTime(0.5);
    expect(placeOf(target.getObjectByName('Hand.L mesh')).y).toBeGreaterThan(1.9);

    const [worn, driven] = ['a figure', 'a body node'].map((path) =>
      PATHS[path](rigidFigure(false), 'positions'),
    );
    for (const vertex of driven)
      expect(Math.min(...worn.map((other) => other.distanceTo(vertex)))).toBeLessThan(0.002);
  });

  test('is refused if its nodes are not named as parts of a body', () => {
    const model = rigidFigure(true);
    model.traverse((object) => (object.name = 'Cube'));
    expect(() => new BodyNode(model)).toThrow(/no skeleton.*not named as parts of a body/);
  });
});

describeWithData('confidence', () => {
  const confidenceIn = (rig) => {
    try {
      return mapRig(rig).confidence;
    } catch (error) {
      expect(error.message).toMatch(/^not a humanoid/);
      return 0;
    }
  };

  test.each(['horse', 'eagle', 't-rex', 'shark'])(
    'a %s is refused, and never trusted without its names',
    async (name) => {
      const { rig } = await readAvatar(dataPath('avatars-community', 'not-people', `${name}.glb`));
      expect(confidenceIn(rig)).toBe(0);
      expect(confidenceIn(scramble(rig, 1).rig)).toBeLessThan(0.5);
    },
  );

  test.each(['cool-banana', 'chill-penguin', 'farmgurl-tail'])('the cartoon %s is a person', async (name) => {
    const { rig } = await readAvatar(dataPath('avatars-community', `vrm0-${name}.vrm`));
    expect(confidenceIn({ ...rig, declared: undefined })).toBeGreaterThan(0.9);
  });
});

test('a rig with too many bones is refused, and one at the limit is mapped', () => {
  const withTail = (count) => {
    const { nodes } = figure(BODY).rig;
    for (let parent = 1; nodes.length < count; parent = nodes.length - 1)
      nodes.push({ ...nodes[1], name: 'Tail', parent, position: [0, 0, -0.03] });
    return { nodes };
  };
  expect(mapRig(withTail(1500)).confidence).toBe(1);
  expect(() => mapRig(withTail(1501))).toThrow(
    'the rig has 1,501 bones, and the limit for mapping it is 1,500',
  );
});
