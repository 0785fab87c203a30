// What the worker tells the page.
import type { RoomWardrobe } from '@kinroom/core';
import type { SessionEvent } from '../session/events.ts';

/** What a page needs in order to download the rest, before it starts the events. */
export interface Admitted {
  wardrobe: RoomWardrobe;
  /** Whether the room has state of an app's own, for which the page needs a decoder. */
  hasAppState: boolean;
  /** The topics that have something to tell. The page loads the code of these alone. */
  topics: string[];
  /** Whether the server offers them. */
  datagrams?: boolean;
}

/** One decoded frame from a paired bridge. */
export interface BridgeFrame {
  /** Its `BridgeFrameBit`s, which say what subjects it has. */
  bits: number;
  /** A pose's. */
  data: Float64Array;
  /** A shape's data, when it has changed. */
  shape: Float64Array | undefined;
}

export type WorkerEvent =
  | SessionEvent
  | { type: 'bridgeFrame'; frame: BridgeFrame }
  /** A member's `Sound`s will come down the port. With none, they have ended. */
  | { type: 'voice'; id: number; port?: MessagePort }
  | { type: 'error'; cause: string };
