// The `moves` topic, by which the server moves a member.

export const MOVES_TOPIC = 'moves';

/** Where the server has told the wearer, or a bot, to stand. */
export interface Move {
  /** The point on the floor under their head, in metres: in the scene, or in the platform's space. */
  position: [x: number, y: number, z: number];
  /** Which way they look, in radians about Y; 0 faces +Z. Undefined leaves it as it is. */
  heading: number | undefined;
  /** The app's number for the platform that they stand on; 0 for none. */
  platform: number;
}

/** Down. The client sends the `id` back, and until then the move is also its snapshot. */
export type MoveNotice = [id: string, position: Move['position'], heading: number | null, platform: number];
