/** What the face's worker finds in one picture, which is not mirrored. Left and right are the person's own. */
export interface FaceReading {
  /** In the order of `FACE_CHANNELS.arkit`. */
  weights: ArrayLike<number>;
  /**
   * The face's place before the camera: 4 × 4, by columns, in centimetres. Its axes are a humanoid's who faces the camera,
   * with +X to their left and +Y up.
   */
  matrix: ArrayLike<number>;
  /** Which part of the picture it was found in. Matrices from two parts do not compare. */
  crop: number;
}
