import { writeFileSync } from 'node:fs';
import { ByteWriter, Message, seededRandom, writeVoiceMessage } from '@kinroom/core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { speak, toWav } from '../../scripts/speech.ts';
import { artifactPath, startHarness } from '../support/browser.ts';
import { joinAs, sleep } from '../support/clients.ts';
import { DirectedRoom, rooms } from '../support/directed-room.ts';
import { standingAt } from '../support/poses.ts';
import { startProxy } from '../support/proxy.ts';
import { speechBytes } from '../support/speech-packets.ts';

let harness;
beforeAll(async () => {
  const file = artifactPath('voice-speech.wav');
  writeFileSync(file, toWav(speak('Father saw a calm harbour')));
  harness = await startHarness({ logLevel: 'silent', room: DirectedRoom }, [
    '--use-fake-device-for-media-stream',
    '--use-fake-ui-for-media-stream',
    '--allow-loopback-in-peer-connection',
    `--use-file-for-fake-audio-capture=${file}`,
  ]);
});
afterAll(() => harness.stop());

/** `app.ears` sums the energy of all that goes to the left and the right speaker. */
function listenAtSpeakers() {
  app.ears = [0, 0];
  const connect = Reflect.get(AudioNode.prototype, 'connect');
  const samples = new Float32Array(2048);
  AudioNode.prototype.connect = function (to, ...rest) {
    if (to instanceof AudioDestinationNode) {
      const splitter = connect.call(this, new ChannelSplitterNode(this.context));
      const ears = [0, 1].map((side) => connect.call(splitter, new AnalyserNode(this.context), side));
      const hear = (ear, side) => {
        ear.getFloatTimeDomainData(samples);
        app.ears[side] += samples.reduce((sum, value) => sum + value * value, 0);
      };
      setInterval(() => ears.forEach(hear), 40);
    }
    return connect.call(this, to, ...rest);
  };
}

/** `app.element` does the same for what an audible media element plays. */
function listenAtElement() {
  app.element = [0, 0];
  const play = Reflect.get(HTMLMediaElement.prototype, 'play');
  const samples = new Float32Array(2048);
  HTMLMediaElement.prototype.play = function () {
    if (!this.muted) {
      const context = new AudioContext();
      const splitter = context
        .createMediaStreamSource(this.srcObject)
        .connect(new ChannelSplitterNode(context));
      const ears = [0, 1].map((side) => splitter.connect(new AnalyserNode(context), side));
      const hear = (ear, side) => {
        ear.getFloatTimeDomainData(samples);
        app.element[side] += samples.reduce((sum, value) => sum + value * value, 0);
      };
      setInterval(() => ears.forEach(hear), 40);
    }
    return play.call(this);
  };
}

test(
  'speech is heard on another page, from its side, only while it should be',
  { timeout: 120_000 },
  async () => {
    const [ann, bo] = await Promise.all([harness.open(), harness.open()]);
    await bo.evaluate(listenAtSpeakers);
    await ann.evaluate(() => {
      app.playerRig.position.x = 1.5;
      return app.join({ room: 'talk', name: 'ann', playerRig: app.playerRig });
    });
    const proxy = await startProxy(harness.url);
    await bo.evaluate((url) => app.join({ url, room: 'talk', name: 'bo', voice: true }), proxy.url);
    await bo.waitForFunction(() => app.room.voice.state === 'on');
    const hears = async () => {
      await bo.evaluate(() => app.ears.fill(0));
      await bo.waitForFunction(() => app.ears[0] + app.ears[1] > 100);
      return bo.evaluate(() => app.ears);
    };
    const energyOver = async (ms) => {
      await bo.evaluate(() => app.ears.fill(0));
      await sleep(ms);
      return bo.evaluate(() => app.ears[0] + app.ears[1]);
    };
    // Longer than the pause between two sentences.
    const fallsSilent = () => expect.poll(() => energyOver(700), { timeout: 20_000 }).toBeLessThan(1e-4);

    await ann.evaluate(() => app.room.microphone.start());
    await bo.waitForFunction(() => app.member('ann').speaking && app.member('ann').hasPose);
    expect(await energyOver(700)).toBe(0);

    await ann.evaluate(() => void (app.room.voice.enabled = true));
    const [left, right] = await hears();
    expect(right).toBeGreaterThan(1.5 * left);
    await bo.waitForFunction(() => app.room.voice.secondsHeard(app.member('ann')) > 0.3);

    expect(await bo.evaluate(() => [app.member('ann').microphone, app.room.me.microphone])).toEqual([
      'on',
      'off',
    ]);
    await bo.evaluate(
      () => void (app.room.voice.falloff = { model: 'linear', refDistance: 0.1, maxDistance: 0.2 }),
    );
    await fallsSilent();
    const talk = rooms.get('talk');
    const [annId, boId] = await bo.evaluate(() => [app.member('ann').sessionId, app.room.me.sessionId]);
    talk.setVoice(annId, { reach: 'room' });
    await hears();
    for (const id of [annId, boId]) talk.setVoice(id, { group: 'red' });
    await bo.waitForFunction(
      () => app.member('ann').voiceGroup === 'red' && app.member('ann').voiceReach === 'near',
    );
    await hears();
    for (const id of [annId, boId]) talk.setVoice(id);
    await bo.waitForFunction(() => app.room.me.voiceGroup === undefined);
    await bo.evaluate(() => void (app.room.voice.falloff = (metres) => Number(metres > 1)));
    // In another tab there are no frames, and she is away but still heard.
    const hide = (visibilityState) =>
      ann.evaluate((value) => {
        if (value === 'hidden') app.room.update = () => {};
        else delete app.room.update;
        Object.defineProperty(document, 'visibilityState', { value, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'));
      }, visibilityState);
    await hide('hidden');
    await bo.waitForFunction(() => app.member('ann').away);
    const before = await bo.evaluate(() => app.room.voice.secondsHeard(app.member('ann')));
    await bo.waitForFunction((least) => app.room.voice.secondsHeard(app.member('ann')) > least, before + 1);
    await hide('visible');
    await bo.waitForFunction(() => !app.member('ann').away);

    await bo.evaluate(listenAtElement);
    await bo.evaluate(() => Object.assign(app.room.microphone, { echoLoopback: true, muted: true }).start());
    await bo.waitForFunction(() => app.element[0] + app.element[1] > 100);
    const [elementLeft, elementRight] = await bo.evaluate(() => app.element);
    expect(elementRight).toBeGreaterThan(1.5 * elementLeft);
    await bo.evaluate(() => app.room.microphone.stop());
    await hears();

    await bo.evaluate(() => app.room.block(app.member('ann')));
    await fallsSilent();
    await bo.evaluate(() => app.room.unblock(app.member('ann')));
    await hears();
    await bo.evaluate(() => app.room.voice.setVolume(app.member('ann'), 0));
    await fallsSilent();
    await bo.evaluate(() => app.room.voice.setVolume(app.member('ann'), 1));
    await bo.evaluate(() => {
      const { stream } = new AudioContext().createMediaStreamDestination();
      app.detach = app.room.attachVoice(app.member('ann'), stream);
    });
    await fallsSilent();
    await bo.evaluate(() => app.detach());
    await hears();

    proxy.cut();
    await fallsSilent();
    proxy.restore();
    await hears();

    const vandal = await joinAs(harness.url, 'talk', 'vandal');
    const { link, clock } = vandal.session.connection;
    const random = seededRandom(1);
    vandal.send(standingAt(0, 2));
    const garbage = setInterval(() => {
      const bytes = speechBytes().map(() => 256 * random());
      bytes.set(random() < 0.9 ? [31 << 3] : [(9 << 3) | 3, 65, 255]);
      link.sendBytes(
        Message.voice,
        writeVoiceMessage(new ByteWriter(), { time: Math.round(clock.now()), bytes }),
      );
    }, 20);
    onTestFinished(() => clearInterval(garbage));
    await bo.waitForFunction(() => app.room.voice.secondsHeard(app.member('vandal')) > 0.2);
    await vandal.session.close();
    await bo.waitForFunction(() => !app.member('vandal'));
    await hears();

    await ann.evaluate(() => void (app.room.microphone.muted = true));
    await bo.waitForFunction(() => app.member('ann').microphone === 'muted');
    await fallsSilent();
    expect(await bo.evaluate(async () => (await app.room.leave(), app.room.voice.state))).toBe('off');
    const errors = await Promise.all([ann, bo].map((page) => page.evaluate(() => app.events)));
    expect([...harness.pageErrors, ...errors.flat().filter((event) => event.startsWith('error'))]).toEqual(
      [],
    );
  },
);
