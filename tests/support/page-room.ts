// The page's side of a room in Node: real avatars, with stand-ins for the GPU and the worker.
import { readFileSync } from 'node:fs';
import { DEFAULT_MANIFEST, checkAppearance } from '@kinroom/core';
import { RowWriter } from '@kinroom/solver-worker';
import { PerspectiveCamera, Scene } from 'three';
import { expect, onTestFinished, vi } from 'vitest';
import { AvatarManager } from '../../packages/web-client/src/avatar/avatar-manager.ts';
import * as backend from '../../packages/web-client/src/render/webgl/crowd.ts';
import { Wardrobe } from '../../packages/web-client/src/wardrobe/wardrobe.ts';

export const outfit = (wish = {}) => checkAppearance(DEFAULT_MANIFEST, wish);

export async function builtInWardrobe() {
  const fetch = vi
    .spyOn(globalThis, 'fetch')
    .mockImplementation(async (url) => new Response(readFileSync(new URL(url))));
  const wardrobe = await Wardrobe.load().finally(() => fetch.mockRestore());
  onTestFinished(() => wardrobe.dispose());
  return wardrobe;
}

export function pageRoom(wardrobe) {
  const renderer = {
    getContext: () => ({ isContextLost: () => true }),
    initTexture() {},
    copyTextureToTexture() {},
    domElement: new EventTarget(),
  };
  const context = {
    url: 'http://127.0.0.1',
    renderer,
    backend,
    scene: new Scene(),
    camera: new PerspectiveCamera(),
  };
  const api = {
    useSkeleton: vi.fn(),

    assignRow: vi.fn(),
    releaseRow: vi.fn(),
    frame: vi.fn(),
  };
  const worker = { api, loadAdaptive() {}, loadSprings() {}, tell: (call) => void call() };
  const errors = [];
  const events = { dressed() {}, error: ({ message }) => errors.push(message) };
  const avatars = new AvatarManager(context, worker, wardrobe, events);
  onTestFinished(() => avatars.dispose());
  const add = (id, { isLocal = false, appearance = outfit() } = {}) =>
    avatars.add({ id, identity: `person ${id}`, appearance }, isLocal);
  return { context, worker, avatars, errors, add };
}

/** A room whose rows are written as the page has asked the worker to. */
export function posedRoom(wardrobe) {
  const { context, avatars, worker, add, errors } = pageRoom(wardrobe);
  const { crowd, rows } = avatars;
  return {
    context,
    avatars,
    join: async (id, options) => {
      const member = add(id, options);
      await avatars.dress(member);
      expect(errors).toEqual([]);
      return member;
    },
    show: (member, pose, platform) => {
      const assignment = worker.api.assignRow.mock.calls.findLast(([{ id }]) => id === member.id)?.[0];
      const inverseBinds =
        rows.skeleton.inverseBinds.get(assignment?.build) ?? rows.skeleton.inverseBinds.get(undefined);
      if (assignment)
        new RowWriter({ ...rows.skeleton, inverseBinds }, assignment).write(
          pose,
          crowd.palette,
          assignment.row * crowd.rowSize,
        );
      member.pose.copy(pose);
      member.place(platform);
      if (!assignment) rows.writeLocal(member);
      avatars.update(0);
    },
  };
}
