// The seated body, as a script of its own. The worker imports it when someone in the room first sits.
import { RemoteSeat, SeatedBody } from '@kinroom/solver-worker';

// A worker's script is bundled without its exports.
Object.assign(globalThis, { kinroomSeats: { RemoteSeat, SeatedBody } });
