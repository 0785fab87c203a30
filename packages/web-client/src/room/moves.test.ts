import { Group, PerspectiveCamera, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { RoomSpace } from '../input/room-space.ts';
import { land } from './moves.ts';

const close = (values) => values.map((value) => expect.closeTo(value, 6));

test.each([0, -1.2, -Math.PI / 2])(
  'someone off the centre of a scaled rig, with pitch %d, lands on a turned platform',
  (pitch) => {
    const [world, rig, camera, platform] = [new Group(), new Group(), new PerspectiveCamera(), new Group()];
    world.add(rig.add(camera)).rotation.y = 0.7;
    world.position.set(5, 1, 5);
    rig.scale.setScalar(2);
    camera.position.set(0.8, 1.6, -0.5);
    camera.rotation.set(pitch, 2, 0, 'YXZ');
    platform.position.set(10, 3, 0);
    platform.rotation.y = Math.PI / 2;
    const scene = new Group().add(world, platform);
    scene.position.x = 100;
    scene.rotation.x = 0.4;
    scene.scale.setScalar(0.1);
    land(new RoomSpace(scene), rig, camera, { position: [0, 0, 1], heading: 0, platform: 1 }, platform);
    scene.remove(world);
    expect(camera.getWorldPosition(new Vector3()).toArray()).toEqual(close([11, 6.2, 0]));
    expect(camera.getWorldDirection(new Vector3()).toArray()).toEqual(
      close([Math.cos(pitch), Math.sin(pitch), 0]),
    );
  },
);

test('a camera with no rig keeps its height, and with no heading its direction', () => {
  const camera = new PerspectiveCamera();
  camera.position.y = 1.6;
  land(new RoomSpace(), camera, camera, { position: [2, 0, 3], platform: 0 });
  expect([...camera.position, camera.rotation.y]).toEqual(close([2, 1.6, 3, 0]));
});
