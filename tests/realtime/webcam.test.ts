import { mkdirSync, rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { DEGREE, Joint, Joints, getGaze, quat, vec3 } from '@kinroom/core';
import { createServer } from '@kinroom/room-server';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { toY4m } from '../../scripts/video.ts';
import { startHarness } from '../support/browser.ts';
import { startLobbyServer } from '../support/cli.ts';
import { joinAs } from '../support/clients.ts';
import { dataPath, describeWithData } from '../support/data.ts';
import { openHeadset } from '../support/headset.ts';
import { weightOf } from '../support/sourced-wearer.ts';

const FOLDER = resolve(import.meta.dirname, `../../.cache/test-webcam-${process.pid}`);

test('a server refuses a face model that is missing, or is some other file', () => {
  expect(() => createServer({ faceModel: 'absent.task' })).toThrow(/faceModel cannot be read: .*absent.task/);
  expect(() => createServer({ faceModel: import.meta.filename })).toThrow('is not a MediaPipe .task file');
});

describeWithData('a webcam', () => {
  let harness;
  let page;
  const asked = [];

  beforeAll(async () => {
    mkdirSync(FOLDER, { recursive: true });
    // A woman with her mouth shut, beside herself with it open. The page shows one or the other.
    const filter =
      '[0]split[a][b];[a]select=eq(n\\,73),setpts=0[shut];[b]select=eq(n\\,25),setpts=0[open];[shut][open]hstack';
    toY4m(dataPath('webcam/grid-lwbsza.mpg'), `${FOLDER}/camera.y4m`, filter);
    harness = await startHarness({ faceModel: dataPath('webcam/face_landmarker.task') }, [
      '--use-fake-device-for-media-stream',
      '--use-fake-ui-for-media-stream',
      `--use-file-for-fake-video-capture=${FOLDER}/camera.y4m`,
    ]);
    page = await harness.open();
    await page.context().route('**', (route) => {
      const request = route.request();
      asked.push(`${request.method()} ${request.url()}`);
      return request.url().startsWith(`${harness.url}/`) ? route.continue() : route.abort();
    });
    await page.evaluate(async () => {
      await app.join({ room: 'webcam', name: 'me', share: { face: true, gaze: true }, datagrams: false });
      window.Webcam = (await app.loadWebcam()).Webcam;
      window.tracks = [];
      const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
      navigator.mediaDevices.getUserMedia = async (wanted) => {
        if (window.refusal) throw new DOMException('', refusal);
        const stream = await open(wanted);
        tracks.push(...stream.getTracks());
        return stream;
      };
    });
    asked.length = 0;
  });
  afterAll(async () => {
    await harness?.stop();
    rmSync(FOLDER, { recursive: true, force: true });
  });

  test('is off until asked for, names why it does not start, and then holds no camera', async () => {
    const failure = (options, device, refusal) =>
      page.evaluate(
        async (given) => {
          window.refusal = given.refusal;
          const webcam = new Webcam(app.room, given.options);
          const message = await webcam.start(given.device).catch((error) => error.message);
          window.refusal = undefined;
          return `${webcam.state}: ${message}`;
        },
        { options, device, refusal },
      );
    expect(await page.evaluate(() => [new Webcam(app.room).state, tracks.length])).toEqual(['off', 0]);
    expect(await failure({}, undefined, 'NotAllowedError')).toMatch(/^denied: .*permission was denied/);
    expect(await failure({}, undefined, 'NotReadableError')).toMatch(/^busy: .*another app/);
    expect(await failure({}, 'no such camera')).toMatch(/^no-device: /);
    const ended = await page.evaluate(() => {
      const stream = document.createElement('canvas').captureStream();
      stream.getTracks()[0].stop();
      return new Webcam(app.room).start(stream).catch((error) => error.message);
    });
    expect(ended).toMatch(/track has ended/);
    expect(asked.join()).not.toMatch(/task|wasm|face-worker/);
    expect(await failure({ model: '/absent.task' })).toMatch(/^no-model: .*absent.task answered 404/);
    expect(await failure({ model: '/index.html' })).toMatch(/^no-model: .*is not a MediaPipe .task file/);
    expect(await page.evaluate(() => tracks.map((track) => track.readyState))).toEqual(['ended', 'ended']);
  });

  test('shows another member the mouth, the side and the loss of a face, and reaches only the server', async () => {
    const ann = await joinAs(harness.url, 'webcam', 'ann');
    await page.evaluate(async () => {
      const camera = Object.assign(document.createElement('video'), { muted: true });
      camera.srcObject = await navigator.mediaDevices.getUserMedia({ video: true });
      await camera.play();
      const canvas = Object.assign(document.createElement('canvas'), { width: 360, height: 288 });
      const context = canvas.getContext('2d', { willReadFrequently: true });
      window.view = { half: 0, tilt: 0, shift: 0, wink: false };
      setInterval(() => {
        context.reset();
        context.translate(166 + view.shift, 200);
        context.rotate(view.tilt);
        context.translate(-166, -200);
        context.drawImage(camera, 360 * view.half, 0, 360, 288, 0, 0, 360, 288);
        // Skin from the cheek, with lashes, over the eye on the picture's right.
        if (!view.wink) return;
        context.drawImage(camera, 178, 168, 26, 6, 177, 147, 27, 15);
        context.fillRect(179, 157, 22, 2);
      }, 50);
      window.webcam = new Webcam(app.room);
      await webcam.start(canvas.captureStream());
    });
    const show = (view) => page.evaluate((given) => void Object.assign(window.view, given), view);
    const seen = (read) =>
      expect.poll(() => ann.poses.me && read(ann.poses.me.at(-1)), { timeout: 60_000, interval: 30 });
    const headOf = (pose) => {
      const { positions, rotations } = new Joints().update(pose);
      return { at: positions[Joint.head], up: vec3.rotate(vec3.create(), rotations[Joint.head], vec3.Y) };
    };

    await seen((pose) => pose.faceSet).toBe('arkit');
    const count = ann.poses.me.length;
    await seen(() => ann.poses.me.length).toBeGreaterThan(count + 30);
    const rest = ann.poses.me.at(-1);
    expect([rest.tracksLids, rest.tracksGaze]).toEqual([true, true]);
    expect(Math.max(...rest.face)).toBeLessThan(0.15);
    expect(Math.abs(getGaze(rest, 0, {}).yaw)).toBeLessThan(3 * DEGREE);

    await show({ half: 1 });
    await seen((pose) => weightOf(pose, 'jawOpen')).toBeGreaterThan(0.35);
    await show({ half: 0 });
    await seen((pose) => weightOf(pose, 'jawOpen')).toBeLessThan(0.05);

    // She faces the camera, so the picture's right is her left.
    await show({ wink: true });
    await seen((pose) => weightOf(pose, 'eyeBlinkLeft') - weightOf(pose, 'eyeBlinkRight')).toBeGreaterThan(
      0.2,
    );
    const left = vec3.rotate(vec3.create(), quat.from(rest.rotations[Joint.hips]), vec3.X);
    await show({ wink: false, tilt: 20 * DEGREE, shift: 50 });
    await seen((pose) => vec3.dot(headOf(pose).up, left)).toBeGreaterThan(Math.sin(14 * DEGREE));
    await seen((pose) => vec3.dot(headOf(pose).at, left) - vec3.dot(headOf(rest).at, left)).toBeGreaterThan(
      0.03,
    );

    await show({ half: 2 });
    await seen((pose) => pose.faceSet).toBe('none');
    expect(await page.evaluate(() => [webcam.state, webcam.seesFace, app.events])).toEqual([
      'on',
      false,
      ['join ann'],
    ]);

    const afterLeaving = await page.evaluate(async () => {
      const opened = tracks.length;
      const started = webcam.start();
      while (tracks.length === opened) await new Promise((resolve) => setTimeout(resolve));
      await Promise.all([app.room.leave(), started]);
      return [webcam.state, tracks.at(-1).readyState];
    });
    expect(afterLeaving).toEqual(['off', 'ended']);
    expect(asked).toContain(`GET ${harness.url}/models/face_landmarker.task?optional`);
    expect(asked).toContainEqual(expect.stringMatching(/\.wasm$/));
    expect(
      asked.filter((request) => !request.replace(/^HEAD/, 'GET').startsWith(`GET ${harness.url}/`)),
    ).toEqual([]);
    expect(harness.pageErrors).toEqual([]);
  });

  test('is one button in the lobby, with a preview, and entering VR releases it', async () => {
    const browser = page.context().browser();
    await page.close();
    const server = await startLobbyServer('--face-model', dataPath('webcam/face_landmarker.task'));
    onTestFinished(() => server.stop());
    const visitor = await openHeadset(browser, `${server.url}/?name=Ann`);
    await visitor.draw(false);
    await visitor.page.route('**', (route) =>
      route.request().url().startsWith(`${server.url}/`) ? route.continue() : route.abort(),
    );
    const shown = async () => [
      await visitor.page.getAttribute('#webcam', 'aria-pressed'),
      await visitor.page.isVisible('#webcam-preview video'),
      await visitor.page.evaluate(() => lobby.visit.room.share.face),
    ];
    await visitor.page.waitForSelector('body[data-phase="present"]', { state: 'attached' });
    expect(await shown()).toEqual(['false', false, false]);

    await visitor.page.click('#webcam');
    await visitor.page.getByText('Only you see this picture').waitFor({ timeout: 60_000 });
    expect(await shown()).toEqual(['true', true, true]);
    const track = await visitor.page.evaluateHandle(
      () => document.querySelector('#webcam-preview video').srcObject.getTracks()[0],
    );

    await visitor.enterVr();
    await expect.poll(() => track.evaluate(({ readyState }) => readyState)).toBe('ended');
    expect(await shown()).toEqual(['false', false, false]);
    expect(visitor.errors).toEqual([]);
  });
});
