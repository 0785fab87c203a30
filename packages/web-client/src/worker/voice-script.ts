// The worker's part in voice, as a script of its own. The worker imports it when voice is first enabled.
import { WorkerVoice } from '@kinroom/solver-worker';

// A worker's script is bundled without its exports.
Object.assign(globalThis, { kinroomVoice: WorkerVoice });
