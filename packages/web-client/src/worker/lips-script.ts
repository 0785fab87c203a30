// Lip sync from an app's own voice service, as a script of its own. The worker imports it for the first such voice.
import { AttachedLips } from '@kinroom/solver-worker';

// A worker's script is bundled without its exports.
Object.assign(globalThis, { kinroomAttachedLips: AttachedLips });
