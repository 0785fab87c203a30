import {
  readDismissal,
  type Dismissal,
  type MicrophoneState,
  type RoomErrorReason,
  type VoiceState,
} from '@kinroom/web-client';
import type { WebcamState } from '@kinroom/web-client/webcam';
import { durationText, timeText } from './durations.ts';

/** Why a visit cannot go on, and what to do about it. */
export interface Failure {
  title: string;
  advice: string;
  /** The server's or the browser's own words. */
  detail?: string;
  /** A moderator's own words. */
  quote?: string;
  canRetry: boolean;
  /** In place of "Try again", which suggests a fault. */
  retryLabel?: string;
  /** Whether another room on this server might do. */
  canGoElsewhere?: boolean;
}

/** An iPad's browser claims to be a Mac, but has a touch screen. */
const IS_IOS = /iPhone|iPad|Macintosh/.test(navigator.userAgent) && navigator.maxTouchPoints > 1;
const IPHONE_HINT =
  IS_IOS && globalThis.location?.protocol === 'https:'
    ? ' If this page came with a certificate warning, an iPhone or iPad may refuse the connection. Ask the host for a trusted certificate.'
    : '';

const BY_REASON: Record<RoomErrorReason, Failure> = {
  unreachable: {
    title: 'The server did not answer',
    advice: `Check your connection, and that the server is running. Then try again.${IPHONE_HINT}`,
    canRetry: true,
  },
  unavailable: {
    title: 'The server is busy',
    advice: 'It cannot take anyone just now. Try again in a minute.',
    canRetry: true,
  },
  full: {
    title: 'This room is full',
    advice: 'Try again when someone has left, or start a room of your own.',
    canRetry: true,
    canGoElsewhere: true,
  },
  rate: {
    title: 'Too much, too quickly',
    advice:
      'The server has had too much from here. Close any other tabs of it, wait a minute, then try again.',
    canRetry: true,
  },
  token: {
    title: 'This room needs an invitation',
    advice: 'Ask a moderator, or whoever runs it, for a fresh link.',
    canRetry: false,
  },
  origin: {
    title: 'This page may not use the server',
    advice: 'Open the lobby at the address that its host gave you, or ask them to allow this one.',
    canRetry: false,
  },
  kicked: {
    title: 'A moderator sent you out',
    advice: 'This is not a ban, so you may join again.',
    canRetry: true,
    retryLabel: 'Join again',
    canGoElsewhere: true,
  },
  banned: {
    title: 'You are banned from this room',
    advice: 'The ban has no end, unless a moderator lifts it.',
    canRetry: false,
    retryLabel: 'Join again',
    canGoElsewhere: true,
  },
  locked: {
    title: 'This room is locked',
    advice: 'A moderator has closed it to newcomers for now. Try again later.',
    canRetry: true,
    canGoElsewhere: true,
  },
  replaced: {
    title: 'You joined from somewhere else',
    advice: 'Carry on there, or join again here.',
    canRetry: true,
  },
  request: {
    title: 'The server refused this link',
    advice: 'Check the room, name and avatar in it, or go back and choose again.',
    canRetry: false,
    canGoElsewhere: true,
  },
  protocol: {
    title: 'This page is out of date',
    advice: 'The server runs another version. Reload the page.',
    canRetry: false,
  },
};

export function failureOf({ reason, message }: Error & { reason?: RoomErrorReason }): Failure {
  const other = { title: 'Something went wrong', advice: 'Try again, or reload the page.', canRetry: true };
  const dismissal = readDismissal({ reason, message });
  if (dismissal) return { ...BY_REASON[reason!], ...termsOf(dismissal) };
  if (reason === 'locked') return BY_REASON.locked;
  return { ...((reason && BY_REASON[reason]) ?? other), detail: message };
}

function termsOf({ reason, seconds }: Dismissal): Partial<Failure> {
  if (seconds === 0 || seconds === Infinity) return { quote: reason };
  const advice = `You can come back in ${durationText(seconds)}, at ${timeText(Date.now() + 1000 * seconds)}.`;
  return { quote: reason, advice, canRetry: true };
}

export const NO_WEBGL: Failure = {
  title: 'This browser cannot draw 3D',
  advice: 'The lobby needs WebGL 2. Turn on graphics acceleration and reload, or use another browser.',
  canRetry: false,
};

export const MICROPHONE_MESSAGES: Partial<Record<MicrophoneState, string>> = {
  denied:
    'The microphone is blocked. Outside VR, allow it in this site’s settings, by the address bar, and try again.',
  'no-device': 'No microphone was found. Plug one in and try again.',
  insecure: 'A microphone needs HTTPS. Ask the host to start the server with --lan, or behind HTTPS.',
  unplugged: 'The microphone was lost. It comes back on by itself if it is found within a minute.',
  failed: 'The microphone did not start. Allow it outside VR, close other apps that use it, and try again.',
};

export const WEBCAM_MESSAGES: Partial<Record<WebcamState, string>> = {
  on: 'Look at the screen with a relaxed face for a moment.',
  denied: 'The camera is blocked. Allow it in this site’s settings, by the address bar, and try again.',
  'no-device': 'No camera was found. Plug one in and try again.',
  busy: 'The camera did not start. Close other apps that use it, and try again.',
  insecure: 'A camera needs HTTPS. Ask the host to start the server with --lan, or behind HTTPS.',
  'no-model':
    'Face tracking did not load. Check your connection, or ask the host to start the server with --face-model.',
  unplugged: 'The camera was lost. Plug it in and try again.',
  failed: 'Face tracking failed. Try again, or use another browser.',
};

export const VOICE_MESSAGES: Partial<Record<VoiceState, string>> = {
  suspended: 'Click or press a key to hear the others.',
  unsupported: globalThis.isSecureContext
    ? 'This browser cannot play voices. A recent Chrome, Edge or Quest browser can.'
    : 'Voices need HTTPS. Ask the host to start the server with --lan, or behind HTTPS.',
  unavailable: 'This server has voices turned off. Lips still move.',
  failed: 'Voices did not load. Reload the page to try again.',
};

/** Advice for a page that cannot enter VR. */
export function vrAdvice(): string {
  if (!isSecureContext)
    return 'VR needs HTTPS. Ask the host to start the server with --lan, or behind HTTPS.';
  const cause = navigator.xr ? 'No headset was found.' : 'This browser has no WebXR.';
  return `${cause} To come in VR, open the invitation’s link in a headset’s own browser.`;
}
