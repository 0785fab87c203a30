import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { MAX_UPLOAD_PROFILE_BYTES, readProfile, tooLargeText, writeProfile } from '@kinroom/core';
import { refusal } from '../colyseus/refusals.ts';
import { idOf, idOfText, type Original } from '../uploads/stored-avatars.ts';
import type { UploadClaim } from './upload-shares.ts';

/** A slower sender would hold its memory for hours. */
const LEAST_BYTES_A_SECOND = 4000;
/** The memory for all of a process's uploads, in files of the largest size. */
const FILES_IN_MEMORY = 10;

/** Receives uploads into memory, so that one that is cut short leaves nothing in the store. */
export class UploadBodies {
  private readonly fileBytes: number;
  private readonly windowSeconds: number;
  private heldBytes = 0;

  /** A sender's pace is checked once in each `windowSeconds`. */
  constructor(fileBytes: number, windowSeconds: number) {
    this.fileBytes = fileBytes;
    this.windowSeconds = windowSeconds;
  }

  /** Receives a body of `profileBytes` of profile and then the file, and holds its memory during `use`. */
  async receive<Result>(
    request: IncomingMessage,
    profileBytes: number,
    claim: UploadClaim,
    signal: AbortSignal,
    use: (original: Original) => Promise<Result>,
  ): Promise<Result> {
    const { fileBytes } = this;
    if (!(Number.isInteger(profileBytes) && profileBytes >= 0 && profileBytes <= MAX_UPLOAD_PROFILE_BYTES))
      throw refusal('request', `a profile must have at most ${MAX_UPLOAD_PROFILE_BYTES} bytes`);
    const stated = Number(request.headers['content-length']) - profileBytes;
    if (stated > fileBytes) throw refusal('request', tooLargeText(fileBytes, stated));
    if (request.readableEnded)
      throw new Error("the upload's body was read already: mount the routes before any body parser");

    const chunks: Buffer[] = [];
    // Hashed as it comes, since 50 MB at once would hold up the rooms' ticks.
    const hash = createHash('sha256');
    let size = 0;
    try {
      await this.read(request, signal, (chunk) => {
        hash.update(chunk.subarray(Math.max(0, profileBytes - size)));
        chunks.push(chunk);
        size += chunk.length;
        this.heldBytes += chunk.length;
        if (size - profileBytes > fileBytes) throw refusal('request', tooLargeText(fileBytes));
        claim.hold(chunk.length);
        if (this.heldBytes > FILES_IN_MEMORY * fileBytes)
          throw refusal('unavailable', 'the server has too many uploads at once; try again in a minute');
      });
      if (size <= profileBytes) throw refusal('request', 'the file is empty');
      const body = await joined(chunks.splice(0), size);
      const profileText =
        profileBytes > 0 ? checkedProfile(body.toString('utf8', 0, profileBytes)) : undefined;
      const fileId = idOf(hash);
      const id = profileText === undefined ? fileId : idOfText(fileId + profileText);
      return await use({ id, fileId, bytes: body.subarray(profileBytes), profileText });
    } finally {
      this.heldBytes -= size;
    }
  }

  /** Leaves the request open when it fails, so that the refusal can be sent. */
  private async read(
    request: IncomingMessage,
    signal: AbortSignal,
    take: (chunk: Buffer) => void,
  ): Promise<void> {
    signal.throwIfAborted();
    let recent = 0;
    let stop!: () => void;
    const reading = new Promise<void>((resolve, reject) => {
      const handleData = (chunk: Buffer): void => {
        recent += chunk.length;
        try {
          take(chunk);
        } catch (error) {
          stop();
          reject(error as Error);
        }
      };
      const timer = setInterval(() => {
        if (recent < LEAST_BYTES_A_SECOND * this.windowSeconds)
          reject(
            refusal(
              'request',
              `the file came too slowly, at under ${LEAST_BYTES_A_SECOND / 1000} kB a second`,
            ),
          );
        recent = 0;
      }, 1000 * this.windowSeconds);
      stop = () => {
        clearInterval(timer);
        request.off('data', handleData);
      };
      signal.addEventListener('abort', () => reject(signal.reason as Error));
      request.on('data', handleData).once('end', resolve);
    });
    await reading.finally(stop);
  }
}

const COPY_BYTES_AT_ONCE = 1 << 20;

/** `Buffer.concat`, with pauses for the rooms to tick. */
async function joined(chunks: Buffer[], size: number): Promise<Buffer> {
  const whole = Buffer.alloc(size);
  let [at, pauseAt] = [0, COPY_BYTES_AT_ONCE];
  for (const chunk of chunks) {
    at += chunk.copy(whole, at);
    if (at < pauseAt) continue;
    pauseAt = at + COPY_BYTES_AT_ONCE;
    await new Promise(setImmediate);
  }
  return whole;
}

/** In one spelling, so that white space makes no second avatar. */
function checkedProfile(text: string): string {
  try {
    return writeProfile(readProfile(text));
  } catch (error) {
    throw refusal('request', (error as Error).message);
  }
}
