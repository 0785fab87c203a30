// What applies a pose source's body and body trackers, as a script of its own. The worker imports it for the first.
import { SourceBody } from '@kinroom/solver-worker';

// A worker's script is bundled without its exports.
Object.assign(globalThis, { kinroomSourceBody: new SourceBody() });
