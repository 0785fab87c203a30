// `kinroom/webcam`. It is an entry of its own, so that only an app that imports it gets MediaPipe in its build.
export { Webcam, type WebcamEvents, type WebcamOptions } from './webcam/webcam.ts';
export type { WebcamState } from './webcam/failure.ts';
