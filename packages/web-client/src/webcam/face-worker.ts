// Finds a face in pictures, with MediaPipe's Face Landmarker. Only numbers go back to the page.
import { FACE_CHANNELS, loadOwnFile } from '@kinroom/core';
import { FaceLandmarker } from '@mediapipe/tasks-vision';
import { expose } from 'comlink';
import type { FaceReading } from './face-reading.ts';
import { CROPS, FaceSearch } from './face-search.ts';

const search = new FaceSearch();
let landmarker: FaceLandmarker;
let stamp = 0;

async function expectServed(url: string): Promise<void> {
  const { status } = await fetch(url, { method: 'HEAD' });
  if (status === 404) throw new Error('the server answered 404');
}

const api = {
  async open(wasmLoaderPath: string, wasmBinaryPath: string, model: Uint8Array): Promise<void> {
    // MediaPipe's own errors would not say which file is missing.
    await Promise.all([wasmLoaderPath, wasmBinaryPath].map((url) => loadOwnFile(url, expectServed)));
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
    const { crop } = search;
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
      search.miss();
      return undefined;
    }
    if (!search.hit()) return undefined;
    const scores = new Map(shapes.map(({ categoryName, score }) => [categoryName, score]));
    return { weights: FACE_CHANNELS.arkit.map((name) => scores.get(name) ?? 0), matrix, crop };
  },
};

export type FaceWorker = typeof api;

// MediaPipe writes its start-up notes as errors. A real failure is thrown.
console.error = console.warn = console.debug;
expose(api);
