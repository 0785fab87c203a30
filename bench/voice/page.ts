// It draws nothing, so that frames keep their rate. Times are on the clock that all pages share.
import { joinRoom, type Room } from '@kinroom/web-client';
import { PerspectiveCamera, Scene, WebGLRenderer } from 'three';
import type { Series } from './delays.ts';

export type VoicePage = typeof voicePage;

const RATE = 48_000;
const BLOCK = 128;
const WATCHED_SAMPLES = 4096;
const now = (): number => performance.timeOrigin + performance.now();
const connect = Reflect.get(AudioNode.prototype, 'connect') as (to: unknown) => AudioNode;
const outputMsOf = ({ baseLatency, outputLatency }: AudioContext): number =>
  1000 * (baseLatency + outputLatency);
const context = new AudioContext({ sampleRate: RATE });
const device = context.createMediaStreamDestination();
const mouthpiece = new GainNode(context);
const peer = new RTCPeerConnection();
let room: Room;

/** Notes the level of each block of a node's sound, at the time when it is rendered plus `laterMs`. */
function watch(node: AudioNode, series: Series, laterMs = () => 0): void {
  const clock = node.context;
  const analyser = new AnalyserNode(clock, { fftSize: WATCHED_SAMPLES });
  const samples = new Float32Array(WATCHED_SAMPLES);
  let seen = clock.currentTime;
  connect.call(node, analyser);
  setInterval(() => {
    if (clock.currentTime === seen) return;
    analyser.getFloatTimeDomainData(samples);
    const fresh = Math.min(WATCHED_SAMPLES, Math.round((clock.currentTime - seen) * clock.sampleRate));
    seen = clock.currentTime;
    for (let at = WATCHED_SAMPLES - fresh; at < WATCHED_SAMPLES; at += BLOCK) {
      const age = (1000 * (WATCHED_SAMPLES - at)) / clock.sampleRate;
      series.push([now() - age + laterMs(), Math.hypot(...samples.subarray(at, at + BLOCK))]);
    }
  }, 4);
}

/** The local description with only its loopback candidates. */
async function describe(): Promise<string> {
  await peer.setLocalDescription();
  while (!peer.localDescription!.sdp.includes(' 127.0.0.1 '))
    await new Promise((resolve) => peer.addEventListener('icecandidate', resolve, { once: true }));
  return peer.localDescription!.sdp.replaceAll(/^a=candidate(?!.* 127\.0\.0\.1 ).*\r\n/gm, '');
}

const voicePage = {
  /** The speaker's page fills in the first two, and the listener's the rest. */
  series: { said: [], captured: [], ear: [], webrtcEar: [], mouth: [] } as Record<string, Series>,

  async join(): Promise<void> {
    const { series } = voicePage;
    Reflect.set(AudioNode.prototype, 'connect', function (this: AudioNode, to: unknown) {
      if (to instanceof AudioDestinationNode)
        watch(this, series.ear, () => outputMsOf(this.context as AudioContext));
      if (to instanceof AudioWorkletNode) watch(this, series.captured);
      return connect.call(this, to);
    });
    const [renderer, scene, camera] = [new WebGLRenderer(), new Scene(), new PerspectiveCamera()];
    room = await joinRoom({ url: location.origin, room: 'bench', renderer, scene, camera, voice: true });
    renderer.setAnimationLoop((time) => {
      room.update(time);
      for (const { pose } of room.members.values())
        series.mouth.push([now(), pose.face.subarray(1, 15).reduce((sum, weight) => sum + weight)]);
    });
  },

  async openMicrophone(): Promise<string> {
    connect.call(mouthpiece, device);
    watch(mouthpiece, voicePage.series.said);
    await room.microphone.start(device.stream);
    peer.addTrack(device.stream.getAudioTracks()[0], device.stream);
    return describe();
  },

  /** Plays WebRTC's sound from a point in space too, as an app would. */
  async answer(sdp: string): Promise<string> {
    peer.ontrack = ({ streams: [stream] }) => {
      void Object.assign(new Audio(), { srcObject: stream, muted: true }).play();
      const panner = new PannerNode(context, { panningModel: 'HRTF' });
      connect.call(context.createMediaStreamSource(stream), panner);
      connect.call(panner, context.destination);
      watch(panner, voicePage.series.webrtcEar, () => outputMsOf(context));
    };
    await peer.setRemoteDescription({ type: 'offer', sdp });
    return describe();
  },

  accept: (sdp: string) => peer.setRemoteDescription({ type: 'answer', sdp }),

  /** To mono at 48 kHz. */
  async decode(wav: Uint8Array<ArrayBuffer>): Promise<Float32Array<ArrayBuffer>> {
    return (await context.decodeAudioData(wav.buffer)).getChannelData(0);
  },

  /** Resolves to its span, once it has been heard. */
  async say(samples: Float32Array<ArrayBuffer>): Promise<[from: number, to: number]> {
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(context, { buffer });
    const from = now();
    connect.call(source, mouthpiece);
    source.start(context.currentTime + 0.5);
    await new Promise((resolve) => setTimeout(resolve, 1200 + 1000 * buffer.duration));
    return [from, now()];
  },

  state: () => ({ outputMs: outputMsOf(context), stats: room.voice.stats! }),
};

Object.assign(window, { voicePage });
