// Finds arms and hands in pictures, with the app's copy of MediaPipe Holistic. It is a classic worker, as that needs.
import { expose } from 'comlink';
import type { ArmsReading, Landmark } from './arms-reading.ts';

interface Results {
  image?: ImageBitmap;
  poseLandmarks?: (Landmark & { visibility: number })[];
  /** The pose in metres, under the name that the package's minifier gave it. */
  za?: Landmark[];
  leftHandLandmarks?: Landmark[];
  rightHandLandmarks?: Landmark[];
}

declare function importScripts(url: string): void;
declare const VERSION: string;
declare class Holistic {
  constructor(config: { locateFile(file: string): string });
  setOptions(options: object): void;
  onResults(listener: (results: Results) => void): void;
  initialize(): Promise<void>;
  send(inputs: { image: ImageBitmap }): Promise<void>;
}

const KNOWN_VERSION = '0.5.1675471629';
/** Of the left side. The right's is the next landmark. */
const [SHOULDER, ELBOW, WRIST] = [11, 13, 15];

class Script extends EventTarget {
  src = '';

  setAttribute(name: string, value: string): void {
    if (name === 'src') this.src = value;
  }
}

/** The package's own path for workers never keeps its WebGL context, so it gets the little of a page that it uses. */
const PAGE = {
  window: globalThis,
  alert(message: string): never {
    throw new Error(message);
  },
  document: {
    createElement: (tag: string) => (tag === 'canvas' ? new OffscreenCanvas(1, 1) : new Script()),
    body: {
      appendChild(script: Script): void {
        importScripts(script.src);
        script.dispatchEvent(new Event('load'));
      },
    },
  },
};

let holistic: Holistic;
let results: Results = {};

const api = {
  async open(folder: string): Promise<void> {
    Object.assign(globalThis, PAGE);
    importScripts(`${folder}holistic.js`);
    if (VERSION !== KNOWN_VERSION)
      throw new Error(`${folder} has @mediapipe/holistic ${VERSION}, not ${KNOWN_VERSION}`);
    holistic = new Holistic({ locateFile: (file) => folder + file });
    holistic.setOptions({ modelComplexity: 0, smoothLandmarks: false, useCpuInference: true });
    holistic.onResults((found) => (results = found));
    await holistic.initialize();
  },

  async read(picture: ImageBitmap): Promise<ArmsReading | undefined> {
    const aspect = picture.height / picture.width;
    results = {};
    await holistic.send({ image: picture });
    const { image, poseLandmarks: flat, za: metres, leftHandLandmarks, rightHandLandmarks } = results;
    image?.close();
    picture.close();
    if (!flat || !metres) return undefined;
    return [leftHandLandmarks, rightHandLandmarks].map((hand, side) => {
      const { x, y, visibility } = flat[WRIST + side];
      return {
        shoulder: metres[SHOULDER + side],
        elbow: metres[ELBOW + side],
        wrist: metres[WRIST + side],
        // The model also guesses at a wrist that is out of the picture.
        confidence: Math.min(x, y) > 0 && Math.max(x, y) < 1 ? visibility : 0,
        hand: hand?.map((point) => ({ x: point.x, y: point.y * aspect, z: point.z })),
      };
    });
  },
};

export type ArmsWorker = typeof api;

// MediaPipe writes its start-up notes as errors. A real failure is thrown.
console.error = console.warn = console.debug;
expose(api);
