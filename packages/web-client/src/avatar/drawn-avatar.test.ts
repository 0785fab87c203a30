import { DEFAULT_SHAPE, Joint, Joints, Pose, RETARGET_MODES, quat, vec3 } from '@kinroom/core';
import { HAND_FROM_XR, RowAt, TrackingSample } from '@kinroom/solver-worker';
import { Box3, Quaternion, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { cartoonModel, cartoonWardrobe, verticesOf } from '../../../../tests/support/cartoon-model.ts';
import { reaching } from '../../../../tests/support/cartoons.ts';
import { jointOf, placeOf } from '../../../../tests/support/models.ts';
import { builtInWardrobe, posedRoom } from '../../../../tests/support/page-room.ts';
import { SHEET_POSES } from '../../../../tests/support/sheet-poses.ts';
import { attachAvatar } from '../attach/attach-avatar.ts';
import { DEFAULT_GRIP_OFFSET } from '../input/xr/grip-offset.ts';
import { ControllerHand } from '../input/xr/xr-controller.ts';

const ANCHORS = ['headTop', 'leftGrip', 'rightGrip'];
const CLAP = reaching([0.06, 1.25, 0.3], [0, -90, 0], true);
const turnOf = (object) => object.getWorldQuaternion(new Quaternion());
const inHat = (more) => ({ parts: { body: 'body', hat: 'hat' }, tints: {}, ...more });

test.each(RETARGET_MODES)(
  'in %s, height, bounds and anchors are those of the skin, in the crowd and as a figure',
  async (mode) => {
    const { avatars, join, show } = posedRoom(cartoonWardrobe());
    const member = await join(1, { appearance: inHat({ mode, build: 'round' }) });
    const anchors = ANCHORS.map((name) => member.anchor(name));
    expect(member.bounds().isEmpty()).toBe(true);
    const platform = {
      position: vec3.create(5, 2, -3),
      rotation: quat.fromYawPitchRoll(quat.create(), 1, 0, 0),
    };
    const measure = () => {
      show(member, SHEET_POSES.crouch, platform);
      return {
        height: member.height,
        bounds: member.bounds(),
        places: anchors.map(placeOf),
        turns: anchors.map(turnOf),
      };
    };
    const inCrowd = measure();
    const start = member.object.row * avatars.crowd.rowSize;
    const [spread, scale] = [RowAt.spread, RowAt.scale].map((at) => avatars.crowd.palette[start + at]);
    const radius = spread + member.object.reach * scale;

    await avatars.showAsSkeleton(member, true);
    for (const { height, bounds, places, turns } of [inCrowd, measure()]) {
      const { figure } = member;
      const meshes = figure.getObjectsByProperty('isMesh', true);
      const verticesIn = (name) =>
        verticesOf(
          figure,
          meshes.filter((mesh) => mesh.name === name),
        );
      show(member, SHEET_POSES.crouch, platform);
      const vertices = verticesOf(figure);
      const exact = new Box3().setFromPoints(vertices);
      expect(bounds.clone().expandByScalar(1e-4).containsBox(exact)).toBe(true);
      expect(bounds.getSize(new Vector3()).length()).toBeLessThan(
        1.5 * exact.getSize(new Vector3()).length(),
      );
      // The sphere that the crowd culls by.
      expect(Math.max(...vertices.map((vertex) => vertex.distanceTo(member.object.position)))).toBeLessThan(
        radius,
      );
      expect(Math.min(...verticesIn('hat').map((vertex) => vertex.distanceTo(places[0])))).toBeLessThan(
        0.002,
      );
      expect(turns[0].angleTo(member.jointRotation('head'))).toBeLessThan(0.01);
      for (const [at, hand] of ['leftHand', 'rightHand'].entries()) {
        const middle = new Box3().setFromPoints(verticesIn(hand)).getCenter(new Vector3());
        expect(places[1 + at].distanceTo(middle)).toBeLessThan(0.002);
      }
      show(member, new Pose());
      expect(height).toBeCloseTo(new Box3().setFromPoints(verticesOf(figure)).max.y, 2);
    }
  },
);

test("the room's cap holds for a hat that the skeleton's figure lacks, for everyone, and when it changes", async () => {
  const { avatars, join, show } = posedRoom(cartoonWardrobe());
  const appearance = inHat();
  const members = [
    await join(1, { appearance, isLocal: true }),
    await join(2, { appearance }),
    await join(3, { appearance }),
  ];
  await avatars.showAsSkeleton(members[2], true);
  const attached = attachAvatar(cartoonModel().model, { member: members[1] });
  const child = new Pose(DEFAULT_SHAPE.scaled(0.7));
  for (const cap of [undefined, 1.8, 2.5]) {
    avatars.setMaxHeight(cap);
    if (cap === 1.8) members.push(await join(4, { appearance }));
    for (const member of members) {
      for (const [pose, size] of [
        [child, 0.7],
        [new Pose(), 1],
      ]) {
        show(member, pose);
        const heights = [member.height, placeOf(member.anchor('headTop')).y, member.bounds().max.y];
        expect(heights).toEqual(heights.map(() => expect.closeTo(size * (cap ?? 2.3), 1.5)));
      }
    }
    attached.update();
    expect(attached.nodes.body.maxHeight).toBe(cap ?? 2.3);
  }

  members[1].appearance = inHat({ parts: { body: 'body', hat: '' } });
  await avatars.dress(members[1]);
  show(members[1], new Pose());
  expect(members[1].height).toBeLessThan(2.1);
  expect(placeOf(members[1].anchor('headTop')).y).toBeCloseTo(members[1].height, 2);
});

test("the wearer's wrists stay on theirs, while others' big hands meet without sinking in", async () => {
  const { avatars, join, show } = posedRoom(cartoonWardrobe());
  const [me, other] = [
    await join(1, { appearance: inHat(), isLocal: true }),
    await join(2, { appearance: inHat() }),
  ];
  const offWrist = (member) => (
    show(member, CLAP),
    placeOf(member.anchor('leftGrip')).distanceTo(jointOf(CLAP, 'leftHand'))
  );
  const gaps = [me, other, me].map(offWrist);
  await avatars.showAsSkeleton(me, true);
  // The grip is one radius from the wrist.
  expect([gaps[2], offWrist(me)]).toEqual([gaps[0], expect.closeTo(gaps[0], 4)]);
  expect(placeOf(me.figure.body.bone('leftHand')).distanceTo(jointOf(CLAP, 'leftHand'))).toBeLessThan(1e-4);
  expect(Math.abs(gaps[1] - gaps[0])).toBeGreaterThan(0.02);

  const [mine, theirs] = [me, other].map(
    (member) => attachAvatar(cartoonModel().model, { member }).nodes.body,
  );
  expect([mine.firstPerson, theirs.firstPerson]).toEqual([true, false]);
});

test("an outfit's grip is where the controller is that the hand holds, with WebXR's axes", async () => {
  const { join, show } = posedRoom(await builtInWardrobe());
  const me = await join(1, { isLocal: true });
  for (const [side, name] of ['left', 'right'].entries()) {
    const anchor = me.anchor(`${name}Grip`);
    show(me, CLAP);
    const hand = new TrackingSample().hands[side];
    const grip = {
      position: vec3.from(placeOf(anchor).toArray()),
      rotation: quat.from(turnOf(anchor).toArray()),
    };
    new ControllerHand(side, DEFAULT_GRIP_OFFSET).writeTo(hand, grip, [], 0);
    const { positions, rotations } = new Joints().update(CLAP);
    const turn = new Quaternion(
      ...quat.multiply(quat.create(), hand.wrist.rotation, HAND_FROM_XR[side]),
    ).normalize();
    expect(vec3.distance(hand.wrist.position, positions[Joint[`${name}Hand`]])).toBeLessThan(0.002);
    expect(turn.angleTo(new Quaternion(...rotations[Joint[`${name}Hand`]]))).toBeLessThan(0.01);

    // In a T-pose the thumb points forward, and the back of the hand up.
    show(me, new Pose());
    expect(new Vector3(0, 0, -1).applyQuaternion(turnOf(anchor)).z).toBeGreaterThan(0.75);
    expect(new Vector3(side ? 1 : -1, 0, 0).applyQuaternion(turnOf(anchor)).y).toBeGreaterThan(0.9);
  }
});

test('a mannequin has a height and anchors, which move to the outfit when the wardrobe comes', async () => {
  const { avatars, join, show } = posedRoom(undefined);
  const member = await join(1, { appearance: inHat() });
  const top = member.anchor('headTop');
  show(member, new Pose());
  expect([member.height, placeOf(top).y]).toEqual([
    expect.closeTo(1.72, 1),
    expect.closeTo(member.height, 3),
  ]);
  expect(placeOf(member.anchor('leftGrip')).distanceTo(member.jointPosition('leftHand'))).toBeLessThan(0.02);
  avatars.setWardrobe(cartoonWardrobe());
  await avatars.dress(member);
  avatars.update(0);
  expect(placeOf(top).y).toBeCloseTo(1.72, 1);
  show(member, new Pose());
  expect(placeOf(top).y).toBeCloseTo(2.3, 1.5);
});
