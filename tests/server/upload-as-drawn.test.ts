// It replaces a module and `fetch`, so it is among the tests that each have a process of their own.
// An upload from its file to what the GPU is given: the optimiser, the decoder, and the wearer's row of the palette.
import { optimizeAvatar } from '@kinroom/avatar-pipeline';
import { Joint, Pose, quat, vec3 } from '@kinroom/core';
import { RowAt } from '@kinroom/solver-worker';
import { Matrix4, PlaneGeometry, Quaternion, Vector3 } from 'three';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Shown } from '../../packages/web-client/src/render/first-person.ts';
import * as decoder from '../../packages/web-client/src/render/uploads/decode/decoder.ts';
import { blockAvatar } from '../support/block-avatar.ts';
import { ARMS, LEGS, TRUNK, figure } from '../support/figures.ts';
import { placeOf } from '../support/models.ts';
import { builtInWardrobe, outfit, pageRoom } from '../support/page-room.ts';

// The decoder runs here, in place of its worker.
vi.mock('../../packages/web-client/src/avatar/uploads/start.ts', async () => {
  const { RoomUploads } = await import('../../packages/web-client/src/avatar/uploads/room-uploads.ts');
  const backend = await import('../../packages/web-client/src/render/webgl/uploads.ts');
  return { startUploads: (services) => new RoomUploads(services, backend, decoder, () => {}) };
});

/** A card's joint, its centimetres to the left of that, and its first-person mark. */
const CARDS = [
  ['Head', 20, 'auto'],
  ['Head', 40, 'both'],
  ['Spine', 20, 'thirdPersonOnly'],
  ['Spine', 40, 'firstPersonOnly'],
];
let made, finest;

beforeAll(async () => {
  const eyes = ['Head > LeftEye 3,168,8', 'Head > RightEye -3,168,8'];
  const tail = 'Hips > Tail0 0,95,-10 > Tail1 0,95,-30 > Tail2 0,95,-50';
  // The rig is in centimetres, and so are its springs' forces.
  const bytes = await blockAvatar({
    rig: figure([TRUNK, ARMS, LEGS, ...eyes, tail].join('\n')).rig,
    pieces: CARDS.map(([on, x]) => ({ on, geometry: new PlaneGeometry(4, 4).translate(x, 0, 20) })),
    edit(json) {
      const meshAnnotations = CARDS.map(([, , type], at) => ({
        node: json.nodes.findIndex(({ mesh }) => mesh === at),
        type,
      }));
      const joints = json.nodes.flatMap(({ name = '' }, node) =>
        name.startsWith('Tail') ? { node, gravityPower: 100, stiffness: 10 } : [],
      );
      json.extensions = {
        VRMC_vrm: { firstPerson: { meshAnnotations } },
        VRMC_springBone: { springs: [{ joints }] },
      };
    },
  });
  made = await optimizeAvatar(bytes);
  vi.stubGlobal('createImageBitmap', async () => ({ width: 256, height: 256, close() {} }));
  vi.stubGlobal('fetch', async (url) => {
    const name = url.split('/').at(-1);
    return new Response(made.files.get(name) ?? JSON.stringify(made.manifest));
  });
  const { levels, rig } = await decoder.openUpload('/');
  finest = (await decoder.decodeLevel('/', levels[0].file, rig, false)).primitives[0].attributes;
}, 120_000);
afterAll(() => vi.unstubAllGlobals());

const restOf = (vertex) => new Vector3().fromArray(finest.position, 3 * vertex);
function vertexNear(...place) {
  const gaps = Array.from({ length: finest.position.length / 3 }, (_, at) =>
    restOf(at).distanceTo(new Vector3(...place)),
  );
  return gaps.indexOf(Math.min(...gaps));
}

async function wearer() {
  const served = globalThis.fetch;
  const { avatars, add, errors } = pageRoom(await builtInWardrobe());
  vi.stubGlobal('fetch', served);
  const { crowd, rows } = avatars;
  const member = add(1, { isLocal: true, appearance: { ...outfit(), upload: 'a'.repeat(32) } });
  const show = (pose, seconds = 0) => {
    member.pose.copy(pose);
    member.place();
    rows.writeLocal(member, seconds);
    avatars.update(seconds);
  };
  await avatars.dress(member);
  await vi.waitUntil(() => (show(new Pose()), member.shownAs === 'avatar' && member.level === 0), 20_000);
  expect(errors).toEqual([]);
  /** A node's skinning matrix, which is relative to the hips. */
  const matrixOf = (node) => {
    const at = member.object.row * crowd.rowSize + RowAt.bones + 12 * node;
    return new Matrix4().set(...crowd.palette.subarray(at, at + 12), 0, 0, 0, 1);
  };
  return { member, show, matrixOf };
}

test('first-person marks reach the vertices that are drawn', () => {
  const marksAt = (x, y) => {
    const at = 3 * vertexNear(x, y, 0.2);
    return [...finest.crowdVertex.subarray(at, at + 2)];
  };
  expect([marksAt(0.2, 1.6), marksAt(0.4, 1.6), marksAt(0.2, 1.08), marksAt(0.4, 1.08)]).toEqual([
    [0, Shown.none],
    [0, Shown.all],
    [0, Shown.none],
    [1, Shown.all],
  ]);
});

test('the eyes follow the gaze, the tail swings, and the grips stay in the hands', async () => {
  const { member, show, matrixOf } = await wearer();
  const { humanoid } = made.manifest.skeleton;
  const pose = new Pose();
  for (const side of [1, -1]) {
    const turn = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), 0.3 * side);
    for (const eye of [Joint.leftEye, Joint.rightEye]) quat.copy(pose.rotations[eye], turn.toArray());
    show(pose);
    for (const eye of [humanoid.leftEye, humanoid.rightEye])
      expect(side * new Vector3(0, 0, 1).transformDirection(matrixOf(eye)).x).toBeGreaterThan(0.02);
  }

  const tail = made.manifest.springs.chains[0].joints.at(-1).node;
  const tipOf = (node) => new Vector3(0, 0.95, -0.5).applyMatrix4(matrixOf(node));
  for (let frame = 0; frame < 90; frame++) show(pose, 1 / 30);
  expect(tipOf(humanoid.hips).y - tipOf(tail).y).toBeGreaterThan(0.15);

  for (const [side, sign] of [
    ['left', 1],
    ['right', -1],
  ]) {
    const grip = member.anchor(`${side}Grip`);
    const inHand = () => {
      show(pose);
      return placeOf(grip)
        .sub(new Vector3(...pose.hips))
        .applyMatrix4(matrixOf(humanoid[`${side}Hand`]).invert());
    };
    const [atRest, before] = [inHand(), placeOf(grip)];
    expect(placeOf(grip).distanceTo(member.jointPosition(`${side}Hand`))).toBeLessThan(0.15);
    const bend = new Quaternion().setFromAxisAngle(new Vector3(...vec3.Y), -1.5 * sign);
    quat.copy(pose.rotations[Joint[`${side}LowerArm`]], bend.toArray());
    expect(inHand().distanceTo(atRest)).toBeLessThan(0.01);
    expect(placeOf(grip).distanceTo(before)).toBeGreaterThan(0.2);
  }
});
