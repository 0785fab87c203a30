import { Pose } from '@kinroom/core';
import { COUNT_AT, RowAt, WEARER_ID, slotStart, writeSlot } from '@kinroom/solver-worker';
import { expect, test, vi } from 'vitest';
import { builtInWardrobe, pageRoom } from '../../../../tests/support/page-room.ts';
import { Tracking } from '../input/tracking.ts';
import { FrameLoop } from './frame-loop.ts';
import { PersonalSpace } from './personal-space.ts';

/** A loop over two people, whom the stand-in worker poses on the same spot. */
function loopOfTwo(listener = () => {}) {
  const { context, worker, avatars, add } = pageRoom(undefined);
  context.camera.position.y = 1.6;
  const roster = { local: add(1, { isLocal: true }), remote: new Map([[2, add(2)]]) };
  worker.api.frame.mockImplementation(async ({ poses: request, palette }) => {
    const poses = new Float64Array(slotStart(2));
    poses.set(request.subarray(0, slotStart(0)));
    for (const [slot, id] of [WEARER_ID, 2].entries()) writeSlot(poses, slotStart(slot), id, 0, new Pose());
    poses[COUNT_AT] = 2;
    return { poses, palette: palette.fill(1) };
  });
  const emit = (type) => listener(type, loop);
  const tracking = new Tracking({ ...context, desktopControls: false }, emit);
  const features = { get() {}, prepare() {}, update: vi.fn() };
  const space = new PersonalSpace(1);
  const loop = new FrameLoop({ worker, avatars, tracking, roster, space, features, emit });
  const steps = [worker.api.frame, vi.spyOn(avatars, 'update'), features.update];
  return {
    avatars,
    remote: roster.remote.get(2),
    /** How often the worker has been asked, the avatars drawn and the features run. */
    counts: () => steps.map(({ mock }) => mock.calls.length),
    frame: async () => {
      loop.update();
      await new Promise(setImmediate);
    },
  };
}

test('a `source` listener that leaves stops that frame before anything is sent or drawn', async () => {
  const { frame, counts } = loopOfTwo((type, loop) => type === 'source' && loop.stop());
  await frame();
  await frame();
  expect(counts()).toEqual([0, 0, 0]);
});

test('a `status` listener that leaves in mid-frame stops that frame before anything is drawn', async () => {
  const { frame, counts, remote } = loopOfTwo((type, loop) => type === 'status' && loop.stop());
  await frame();
  expect([remote.intruding, counts()]).toEqual([false, [1, 1, 1]]);
  await frame();
  expect([remote.intruding, counts()]).toEqual([true, [2, 1, 1]]);
  await frame();
  expect(counts()).toEqual([2, 1, 1]);
});

test('a palette that the worker wrote for the skeleton before a late wardrobe is not used', async () => {
  const { frame, avatars, remote } = loopOfTwo();
  const { crowd } = avatars;
  const firstBone = () => crowd.palette[remote.object.row * crowd.rowSize + RowAt.bones];
  await frame();
  avatars.setWardrobe(await builtInWardrobe());
  await frame();
  expect([remote.hasPose, firstBone()]).toEqual([true, 0]);
  await frame();
  expect(firstBone()).toBe(1);
});
