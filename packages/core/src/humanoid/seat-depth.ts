import { Joint } from './bones.ts';
import type { Shape } from './shape.ts';

/** Metres from a seated person's hip sockets down to the seat. */
export const seatDepth = (shape: Shape): number => 0.21 * shape.lengths[Joint.leftLowerLeg];
