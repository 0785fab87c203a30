// It draws nothing, so that frames keep their rate. Times are on the clock that all pages share.
import { joinRoom, type Room } from '@kinroom/web-client';
import { PerspectiveCamera, Scene, WebGLRenderer } from 'three';

export type Series = [time: number, value: number][];
export type VoicePage = typeof voicePage;

const BLOCK = 128;
const WATCHED_SAMPLES = 4096;
const now = (): number => performance.timeOrigin + performance.now();
const connect = Reflect.get(AudioNode.prototype, 'connect') as (to: unknown) => AudioNode;
let room: Room;

/** Notes the peak of each block of a node's sound, at the time when it is rendered plus `laterMs`. */
function watch(node: AudioNode, series: Series, laterMs = () => 0): void {
  const { context } = node;
  const analyser = new AnalyserNode(context, { fftSize: WATCHED_SAMPLES });
  const samples = new Float32Array(WATCHED_SAMPLES);
  let seen = context.currentTime;
  connect.call(node, analyser);
  setInterval(() => {
    analyser.getFloatTimeDomainData(samples);
    const fresh = Math.min(WATCHED_SAMPLES, Math.round((context.currentTime - seen) * context.sampleRate));
    seen = context.currentTime;
    for (let at = WATCHED_SAMPLES - fresh; at < WATCHED_SAMPLES; at += BLOCK) {
      const age = (1000 * (WATCHED_SAMPLES - at)) / context.sampleRate;
      series.push([now() - age + laterMs(), Math.max(...samples.subarray(at, at + BLOCK).map(Math.abs))]);
    }
  }, 4);
}

const voicePage = {
  heard: { ear: [] as Series, mouth: [] as Series, outputMs: 0 },

  async join(): Promise<void> {
    const { heard } = voicePage;
    Reflect.set(AudioNode.prototype, 'connect', function (this: AudioNode, to: unknown) {
      const context = this.context as AudioContext;
      if (to instanceof AudioDestinationNode)
        watch(this, heard.ear, () => (heard.outputMs = 1000 * (context.baseLatency + context.outputLatency)));
      return connect.call(this, to);
    });
    const [renderer, scene, camera] = [new WebGLRenderer(), new Scene(), new PerspectiveCamera()];
    room = await joinRoom({ url: location.origin, room: 'bench', renderer, scene, camera, voice: true });
    renderer.setAnimationLoop((time) => {
      room.update(time);
      for (const { pose } of room.members.values())
        heard.mouth.push([now(), pose.face.subarray(1, 15).reduce((sum, weight) => sum + weight)]);
    });
  },

  async say(word: { rate: number; samples: number[]; count: number; everyMs: number }): Promise<Series> {
    const context = new AudioContext();
    const buffer = new AudioBuffer({ length: (word.rate * word.everyMs) / 1000, sampleRate: word.rate });
    buffer.copyToChannel(Float32Array.from(word.samples), 0);
    const source = new AudioBufferSourceNode(context, { buffer, loop: true });
    const device = context.createMediaStreamDestination();
    const said: Series = [];
    source.connect(device);
    watch(source, said);
    await room.microphone.start(device.stream);
    source.start(context.currentTime + 2);
    await new Promise((resolve) => setTimeout(resolve, 2000 + word.count * word.everyMs));
    return said;
  },
};

Object.assign(window, { voicePage });
