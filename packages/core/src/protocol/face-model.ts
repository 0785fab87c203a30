/** Where a server hosts its copy of the webcam's face model, if it has one. */
export const FACE_MODEL_PATH = '/models/face_landmarker.task';

/** Whether these bytes can be a MediaPipe model bundle: a zip file, which may be padded in front for alignment. */
export const isModelBundle = (bytes: Uint8Array): boolean =>
  String.fromCharCode(...bytes.subarray(0, 16)).includes('PK\x03\x04');
