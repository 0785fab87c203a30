/** Where the right wrist is in a controller's grip space, with a hand joint's axes. The left mirrors it. */
export interface GripOffset {
  /** From the grip's origin, in metres. */
  position: readonly [x: number, y: number, z: number];
  /** A quaternion: x, y, z, w. */
  rotation: readonly [x: number, y: number, z: number, w: number];
}

/** Measured from Meta's model of a hand that holds a Touch controller. */
export const DEFAULT_GRIP_OFFSET: GripOffset = {
  position: [0.059, 0.039, 0.073],
  rotation: [-0.358, -0.273, -0.722, 0.526],
};
