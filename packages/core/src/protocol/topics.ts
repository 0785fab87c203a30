// A topic is one kind of shared state that the room keeps and clients follow, such as objects or seats.
import type { Reply } from './messages.ts';

/** By topic: all that a client must know of it now, or null if there is nothing. Its keys are the topics offered. */
export type TopicSnapshots = Record<string, unknown>;

export interface TopicReply extends Reply {
  value?: unknown;
}

/** Up with a number it is a request, and down the `TopicReply` to that request. With none, it needs no answer. */
export type TopicMessage = [topic: string, body: unknown, requestNumber?: number];

/** Why the room will not do what a client or the app asked. Its message goes to the client. */
export class Refused extends Error {}
