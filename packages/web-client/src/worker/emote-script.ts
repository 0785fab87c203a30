// What plays emotes, as a script of its own. The worker imports it for the first.
import { EmoteLayer } from '@kinroom/solver-worker';

// A worker's script is bundled without its exports.
Object.assign(globalThis, { kinroomEmoteLayer: EmoteLayer });
