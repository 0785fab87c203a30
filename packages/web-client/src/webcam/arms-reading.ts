/** With x to the picture's right, y down, and z away from the camera. */
export interface Landmark {
  x: number;
  y: number;
  z: number;
}

export interface ArmReading {
  /** In metres. */
  shoulder: Landmark;
  elbow: Landmark;
  wrist: Landmark;
  /** That the wrist is in the picture, from 0 to 1. */
  confidence: number;
  /** The wrist, then four points of each finger from the thumb on, in any one unit. Left out if no hand was found. */
  hand?: Landmark[];
}

/** What the arms' worker finds in one picture, which is not mirrored: the person's left, then their right. */
export type ArmsReading = ArmReading[];
