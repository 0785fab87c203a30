// Finds a face in pictures, with MediaPipe's Face Landmarker. Only numbers go back to the page.
import { FACE_CHANNELS } from '@kinroom/core';
import { FaceLandmarker } from '@mediapipe/tasks-vision';
import { expose } from 'comlink';
import type { FaceReading } from './face-reading.ts';

/**
 * Left, top and size, as shares of the picture. The detector misses a person who stands a few metres off, unless it is
 * given only a part.
 */
const CROPS = [
  [0, 0, 1],
  [0.25, 0, 0.5],
  [0.25, 0.25, 0.5],
  [0, 0.1, 0.5],
  [0.5, 0.1, 0.5],
];
/** The crops to try in turn for a face that is lost. */
const SEARCH = [0, 1, 0, 2, 0, 1, 0, 3, 0, 4];
const MISSES_BEFORE_SEARCH = 2;

let landmarker: FaceLandmarker;
let crop = 0;
let misses = MISSES_BEFORE_SEARCH;
let stamp = 0;

const api = {
  async open(wasmLoaderPath: string, wasmBinaryPath: string, model: Uint8Array): Promise<void> {
    landmarker = await FaceLandmarker.createFromOptions(
      { wasmLoaderPath, wasmBinaryPath },
      {
        // The GPU is left to the page's frames.
        baseOptions: { modelAssetBuffer: model, delegate: 'CPU' },
        runningMode: 'VIDEO',
        outputFaceBlendshapes: true,
        outputFacialTransformationMatrixes: true,
      },
    );
  },

  async read(picture: ImageBitmap, time: number): Promise<FaceReading | undefined> {
    const { width, height } = picture;
    const [left, top, size] = CROPS[crop];
    const part =
      size === 1
        ? picture
        : await createImageBitmap(picture, left * width, top * height, size * width, size * height);
    // MediaPipe stops for good at a time that does not rise.
    const result = landmarker.detectForVideo(part, (stamp = Math.max(stamp + 1, Math.round(time))));
    part.close();
    picture.close();
    const shapes = result.faceBlendshapes.at(0)?.categories;
    const matrix = result.facialTransformationMatrixes.at(0)?.data;
    if (!shapes || !matrix) {
      if (++misses >= MISSES_BEFORE_SEARCH) crop = SEARCH[(misses - MISSES_BEFORE_SEARCH) % SEARCH.length];
      return undefined;
    }
    misses = 0;
    const scores = new Map(shapes.map(({ categoryName, score }) => [categoryName, score]));
    return { weights: FACE_CHANNELS.arkit.map((name) => scores.get(name) ?? 0), matrix, crop };
  },
};

export type FaceWorker = typeof api;

// MediaPipe writes its start-up notes as errors. A real failure is thrown.
console.error = console.warn = console.debug;
expose(api);
