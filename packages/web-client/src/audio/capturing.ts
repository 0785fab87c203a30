// What reads a stream of sound: the microphone, and a voice that the app attaches. They share most of their code, and a download.
export { AttachedLips, openMicrophone, requestPermission } from './microphone/open-microphone.ts';
export { AttachedVoice } from './voice/attached-voice.ts';
