export type { Coder, OpusCodec } from './opus.ts';
export { PACKET_SAMPLES, SAMPLE_RATE } from './sound.ts';
export { VoiceReceiver } from './voice-receiver.ts';
export { VoiceSender } from './voice-sender.ts';
export { createVoiceStats } from './voice-stats.ts';
