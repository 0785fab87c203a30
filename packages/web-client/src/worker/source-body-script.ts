// What applies a pose source's body, as a script of its own. The worker imports it for the first such source.
import { SourceBody } from '@kinroom/solver-worker';

// A worker's script is bundled without its exports.
Object.assign(globalThis, { kinroomSourceBody: new SourceBody() });
