import { writeFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { speak, toWav } from '../../scripts/speech.ts';
import { artifactPath, savePhoto, startHarness } from '../support/browser.ts';
import { joinAs } from '../support/clients.ts';
import { standingAt } from '../support/poses.ts';

const { rate, samples } = speak('Father saw a calm harbour');
const withPause = new Float32Array(samples.length + rate);
withPause.set(samples);

let harness;
beforeAll(async () => {
  const file = artifactPath('lip-sync-speech.wav');
  writeFileSync(file, toWav({ rate, samples: withPause }));
  const authenticate = ({ token }) => ({
    identity: token ?? crypto.randomUUID(),
    role: token ? 'moderator' : 'member',
  });
  harness = await startHarness({ authenticate, logLevel: 'silent' }, [
    '--use-fake-device-for-media-stream',
    `--use-file-for-fake-audio-capture=${file}`,
    '--disable-features=WebRtcHideLocalIpsWithMdns',
    '--allow-loopback-in-peer-connection',
  ]);
});
afterEach(() => harness.closePages());
afterAll(() => harness.stop());

const poll = (read) => expect.poll(read, { timeout: 20_000, interval: 20 });

async function open(permissions = ['microphone']) {
  const page = await harness.open();
  await page.context().grantPermissions(permissions);
  await page.evaluate(() => {
    app.mouth = ({ pose }) =>
      pose.faceSet === 'visemes' ? pose.face.slice(1, 15).reduce((a, b) => a + b) : 0;
    app.speaks = (member) => app.mouth(member) > 0.5 && member.speaking;
    app.isQuiet = (member) => app.mouth(member) < 0.01 && !member.speaking;
    app.tracks = [];
    const getUserMedia = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.getUserMedia = async (wish) => {
      const stream = await getUserMedia(wish);
      app.tracks.push(...stream.getTracks());
      app.onDevice?.();
      return stream;
    };
    app.played = [];
    const connect = Reflect.get(AudioNode.prototype, 'connect');
    AudioNode.prototype.connect = function (to, ...rest) {
      if (to instanceof AudioDestinationNode) app.played.push(this);
      return connect.call(this, to, ...rest);
    };
  });
  return page;
}

/** Leaves in `app.babble` a stream of speech with no pauses, so that only muting can close a mouth. */
function babble(page) {
  const speech = speak('ah my ah la are you all', '-z').samples;
  const sounding = (sample) => Math.abs(sample) > 0.1;
  return page.evaluate(
    ({ sound, sampleRate }) => {
      const context = new AudioContext();
      const buffer = new AudioBuffer({ length: sound.length, sampleRate });
      buffer.copyToChannel(Float32Array.from(sound), 0);
      const source = new AudioBufferSourceNode(context, { buffer, loop: true });
      app.babble = source.connect(context.createMediaStreamDestination()).stream;
      source.start();
    },
    {
      sound: Array.from(speech.subarray(speech.findIndex(sounding), speech.findLastIndex(sounding))),
      sampleRate: rate,
    },
  );
}

test('speech moves the mouth on another page; silence, mute and stop close it', async () => {
  const [ann, bo] = await Promise.all([open(), open()]);
  await ann.evaluate(() => app.join({ room: 'talk', name: 'ann' }));
  await bo.evaluate(() => (app.playerRig.position.set(0, 0, -2), app.join({ room: 'talk', name: 'bo' })));
  const annSpeaks = () => bo.waitForFunction(() => app.speaks(app.member('ann')));
  const annIsQuiet = () => bo.waitForFunction(() => app.isQuiet(app.member('ann')));
  expect(
    await ann.evaluate(() => ({
      state: app.room.microphone.state,
      devices: app.tracks.length,
      loaded: performance.getEntriesByType('resource').some(({ name }) => /model-en|worklet/.test(name)),
    })),
  ).toEqual({ state: 'off', devices: 0, loaded: false });

  await ann.evaluate(() => app.room.microphone.start());
  await annSpeaks();
  await annIsQuiet();
  await ann.waitForFunction(() => app.speaks(app.room.me) && app.room.microphone.level > 0.5);
  expect(await ann.evaluate(() => app.tracks[0].getSettings().echoCancellation)).toBe(true);

  await babble(ann);
  await ann.evaluate(() => app.room.microphone.start(app.babble));
  expect(await ann.evaluate(() => app.tracks[0].readyState)).toBe('ended');
  await annSpeaks();
  await ann.evaluate(() => void (app.room.microphone.muted = true));
  await annIsQuiet();
  await ann.waitForFunction(() => app.isQuiet(app.room.me) && app.room.microphone.level === 0);
  await ann.evaluate(() => void (app.room.microphone.muted = false));
  await annSpeaks();
  await ann.evaluate(() => app.room.microphone.stop());
  await annIsQuiet();
  expect(await ann.evaluate(() => [app.babble.active, app.played.length])).toEqual([true, 0]);

  await ann.evaluate(async () => (await app.room.microphone.start(), app.room.leave()));
  expect(await ann.evaluate(() => app.tracks.map((track) => track.readyState))).toEqual(['ended', 'ended']);
  await expect(ann.evaluate(() => app.room.microphone.start())).rejects.toThrow('the room has been left');
  expect(harness.pageErrors).toEqual([]);
});

test('a microphone with no room says why it is off, and leaves no device open', async () => {
  const page = await open([]);
  await page.evaluate(() => {
    app.microphone = new kinroom.Microphone();
    app.microphone.on('state', (state) => app.events.push(state));
  });
  const start = (input) => page.evaluate((given) => app.microphone.start(given), input);
  const states = () => page.evaluate(() => app.events.splice(0));
  await expect(start()).rejects.toThrow('permission was denied');
  expect(await states()).toEqual(['starting', 'denied']);

  await page.context().grantPermissions(['microphone']);
  await expect(start('no such id')).rejects.toThrow('no such device');
  expect(await states()).toEqual(['starting', 'no-device']);
  await expect(start(7)).rejects.toThrow('must be a MediaStream');

  await page.route(/model-en/, (route) => route.fulfill({ status: 404 }), { times: 1 });
  await expect(start()).rejects.toThrow(/lip sync did not load.*404/);
  expect(await states()).toEqual(['starting', 'failed']);

  await page.evaluate(async () => {
    app.onDevice = () => app.microphone.stop();
    await app.microphone.start();
    app.onDevice = undefined;
  });
  expect(await states()).toEqual(['starting', 'off']);

  await page.evaluate(() => Promise.all([app.microphone.start(), app.microphone.start()]));
  await page.waitForFunction(() => app.microphone.speaking);
  const lost = await page.evaluate(() => {
    app.tracks.at(-1).dispatchEvent(new Event('ended'));
    return [app.events.splice(0), app.tracks.map((track) => track.readyState), app.microphone.speaking];
  });
  expect(lost).toEqual([['starting', 'on', 'unplugged'], Array(3).fill('ended'), false]);

  await page.waitForFunction(() => app.microphone.state === 'on' && app.microphone.speaking);
  await page.evaluate(() => app.microphone.stop());
  expect(await states()).toEqual(['on', 'off']);
  expect(await page.evaluate(() => app.microphone.requestPermission())).toBe(true);
  expect(await page.evaluate(() => app.tracks.map((track) => track.readyState))).toEqual(
    Array(4).fill('ended'),
  );
  expect(harness.pageErrors).toEqual([]);
});

test("a remote WebRTC stream moves a member's lips, and plays from their head", async () => {
  const page = await open();
  await page.evaluate(() => app.join({ room: 'call', name: 'me', token: 'host' }));
  const ann = await joinAs(harness.url, 'call', 'ann');
  ann.send(standingAt(1, -2));
  await babble(page);
  await page.waitForFunction(() => app.member('ann')?.hasPose);
  await page.evaluate(async () => {
    const [near, far] = (app.peers = [new RTCPeerConnection(), new RTCPeerConnection()]);
    near.onicecandidate = ({ candidate }) => far.addIceCandidate(candidate);
    far.onicecandidate = ({ candidate }) => near.addIceCandidate(candidate);
    far.ontrack = ({ streams }) => ([app.remote] = streams);
    near.addTrack(app.babble.getTracks()[0], app.babble);
    await near.setLocalDescription();
    await far.setRemoteDescription(near.localDescription);
    await far.setLocalDescription();
    await near.setRemoteDescription(far.localDescription);
    app.ann = app.member('ann');
    app.detach = app.room.attachVoice(app.ann, app.remote);
  });
  const speaks = () => page.waitForFunction(() => app.speaks(app.ann));
  const isQuiet = () => page.waitForFunction(() => app.isQuiet(app.ann));
  await speaks();

  await page.evaluate(() => {
    const [panner] = app.played;
    const splitter = panner.connect(new ChannelSplitterNode(panner.context));
    const ears = [0, 1].map((ear) => splitter.connect(new AnalyserNode(panner.context), ear));
    const block = new Float32Array(2048);
    app.louderEar = () => {
      const [left, right] = ears.map((ear) => (ear.getFloatTimeDomainData(block), Math.hypot(...block)));
      if (left + right < 1e-4) return 'neither';
      return left > 1.2 * right ? 'left' : right > 1.2 * left ? 'right' : 'both';
    };
  });
  const louderEar = () => poll(() => page.evaluate(() => app.louderEar()));
  await louderEar().toBe('right');
  ann.send(Object.assign(standingAt(-1, -2), { cuts: 1 }));
  await louderEar().toBe('left');

  const photo = async (name) => {
    const picture = await page.waitForFunction(() => {
      if (app.ann.pose.face[core.FACE_CHANNELS.visemes.indexOf('aa')] < 0.6) return undefined;
      const { x, y, z } = app.ann.jointPosition('eyes');
      return app.photo([x, y, z + 0.7], [x, y - 0.04, z], 30);
    });
    savePhoto(`lip-sync-${name}.png`, await picture.jsonValue());
  };
  await photo('crowd');
  await page.evaluate(() => app.room.showAsSkeleton(app.ann));
  await page.waitForFunction(() => {
    const weights = [];
    app.ann.figure.traverse(({ morphTargetDictionary = {}, morphTargetInfluences }) => {
      for (const [name, index] of Object.entries(morphTargetDictionary))
        if (/jawOpen|aa$/.test(name)) weights.push(morphTargetInfluences[index]);
    });
    return Math.max(...weights) > 0.3;
  });
  await photo('figure');

  await page.evaluate(() => app.room.block(app.ann));
  await louderEar().toBe('neither');
  await page.evaluate(() => app.room.unblock(app.ann));
  await louderEar().toBe('left');

  await page.evaluate(() => app.room.moderation.mute(app.ann));
  await louderEar().toBe('neither');
  await isQuiet();
  await page.evaluate(() => app.room.moderation.unmute(app.ann));
  await speaks();

  await page.evaluate(() => app.played[0].context.suspend());
  await isQuiet();
  await page.keyboard.press('Shift');
  await speaks();

  await page.evaluate(() => {
    for (const x of [NaN, 1e60, 0]) {
      app.ann.jointPosition = (_, out) => out.set(x, 0, 0);
      app.room.update();
    }
    delete app.ann.jointPosition;
  });

  await page.evaluate(() => app.detach());
  await isQuiet();
  expect(await page.evaluate(() => app.played[0].context.state)).toBe('closed');
  await page.evaluate(() => void app.room.attachVoice(app.ann, app.remote, { play: false }));
  await speaks();
  expect(await page.evaluate(() => app.played.length)).toBe(1);

  await page.evaluate(() => void app.room.attachVoice(app.ann, app.remote));
  await page.waitForFunction(() => app.played.length === 2);
  await ann.session.close();
  await page.waitForFunction(() => app.played[1].context.state === 'closed');
  await expect(page.evaluate(() => app.room.attachVoice(app.ann, app.remote))).rejects.toThrow(
    'not in the room',
  );
  expect(await page.evaluate(() => app.events.filter((event) => event.startsWith('error')))).toEqual([]);
  expect(harness.pageErrors).toEqual([]);
});
