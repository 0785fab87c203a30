import { Emitter, Pose, withTimeout } from '@kinroom/core';
import type { LiveSource, Subject } from '../input/sources/source.ts';
import type { Room } from '../room/room.ts';
import { ArmFollower } from './arm-follower.ts';
import type { ArmsReading } from './arms-reading.ts';
import { openCamera } from './camera.ts';
import { FaceFollower } from './face-follower.ts';
import { fetchFaceModel } from './face-model.ts';
import { WebcamFailure, type WebcamState } from './failure.ts';
import { PictureReader } from './picture-reader.ts';
import { startArmsWorker, startFaceWorker } from './start-workers.ts';

const LOAD_MS = 180_000;

/** The options of a `Webcam`. */
export interface WebcamOptions {
  /** The URL of MediaPipe's `face_landmarker.task`. @default the room server's copy if it has one, or else Google's */
  model?: string | URL;
  /** The URL of a folder with the files of `@mediapipe/holistic`. With it, arms and fingers are tracked too. */
  arms?: string | URL;
}

/** The events of `webcam.on`. */
export interface WebcamEvents {
  /** The webcam's `state` has changed. */
  state: WebcamState;
  /** A face has been found (true) or lost (false). */
  face: boolean;
}

/** One use of the webcam, from `start` until it is stopped, replaced or fails. */
interface Run {
  from: MediaStream | string | undefined;
  abort: AbortController;
  face: FaceFollower;
  arms: ArmFollower[];
  readers: Pick<PictureReader<unknown>, 'update' | 'skip' | 'pacer'>[];
  /** The camera that `start` opened, unless the stream is the app's own. */
  camera?: MediaStreamTrack;
  started?: Promise<void>;
}

/**
 * Tracks the wearer's face, gaze and head with a webcam, as the source `webcam`. It is off until started, and no picture
 * leaves the page. An XR session stops it.
 * @example
 * ```ts
 * import { Webcam } from 'kinroom/webcam';
 *
 * const webcam = new Webcam(room);
 * button.onclick = () => {
 *   room.share.face = room.share.gaze = true;
 *   webcam.start().catch((error) => (banner.textContent = error.message));
 * };
 * ```
 */
export class Webcam extends Emitter<WebcamEvents> {
  /** The camera's picture, for a preview. Add it to the page if you want one. */
  readonly video: HTMLVideoElement = Object.assign(document.createElement('video'), {
    muted: true,
    playsInline: true,
  });
  private readonly room: Room;
  private readonly options: WebcamOptions;
  private current: WebcamState = 'off';
  private run: Run | undefined;
  private hasFace = false;

  constructor(room: Room, options: WebcamOptions = {}) {
    super();
    if (!(Object(room) as Partial<Room>).sources)
      throw new TypeError('a Webcam needs the room that joinRoom gave');
    this.room = room;
    this.options = options;
  }

  /** Whether it is on, and if not, why. Each change brings a `state` event. */
  get state(): WebcamState {
    return this.current;
  }

  /** Whether it sees a face now. Each change brings a `face` event. */
  get seesFace(): boolean {
    return this.hasFace;
  }

  /** The pictures a second that it aims to read: 30, fewer on a slow device, and 0 unless it is on. */
  get rate(): number {
    return 1000 / (this.run?.readers[0]?.pacer.intervalMs ?? Infinity);
  }

  /**
   * Watches the app's own stream, a camera by its id, or the default camera, in place of any other. Rejects with the cause
   * if it cannot. If it is stopped first, it resolves and stays off.
   */
  async start(input?: MediaStream | string): Promise<void> {
    if (this.room.connection === 'left') throw new Error('the room has been left');
    if (this.room.isSpectator) throw new Error('a spectator has no face to track');
    if (input !== undefined && typeof input !== 'string' && !input?.getVideoTracks?.().length)
      throw new TypeError("webcam.start takes a camera's id, or a MediaStream with a video track");
    if (this.run && this.run.from === input) return this.run.started;
    this.run?.abort.abort();
    const run: Run = (this.run = {
      from: input,
      abort: new AbortController(),
      face: new FaceFollower(),
      arms: [new ArmFollower(0), new ArmFollower(1)],
      readers: [],
    });
    const { signal } = run.abort;
    signal.addEventListener(
      'abort',
      this.room.on('connection', (state) => state === 'left' && this.stop()),
    );
    run.started = new Promise((resolve, reject) => {
      signal.addEventListener('abort', () => resolve());
      this.open(run).then(resolve, (error: Error) => {
        if (signal.aborted) return;
        reject(new Error(`the webcam did not start: ${error.message}`, { cause: error }));
        this.end(error instanceof WebcamFailure ? error.state : 'failed');
      });
    });
    this.setState('starting');
    return run.started;
  }

  /** Turns it off, and releases a camera that `start` opened. A stream of the app's own is left running. */
  stop(): void {
    this.end('off');
  }

  /** Learns the neutral face and head afresh, from the next second and a half. */
  recalibrate(): void {
    this.run?.face.recalibrate();
  }

  private async open(run: Run): Promise<void> {
    const { video, room } = this;
    const {
      from,
      abort: { signal },
    } = run;
    // The camera comes first, so that someone who refuses it downloads nothing.
    const stream = typeof from === 'object' ? from : await openCamera(from, signal);
    signal.throwIfAborted();
    const [track] = stream.getVideoTracks();
    if (track.readyState === 'ended') throw new WebcamFailure('unplugged', 'its video track has ended');
    if (stream !== from) run.camera = track;
    track.addEventListener('ended', () => this.end('unplugged'), { signal });
    video.srcObject = stream;
    signal.addEventListener('abort', () => (video.srcObject = null));
    const play = (): void => void video.play().catch(() => {});
    // A video pauses when it is taken out of the page.
    video.addEventListener('pause', play, { signal });
    play();

    const readers = await withTimeout(this.load(run), LOAD_MS).catch((error: Error) => {
      throw new WebcamFailure('no-model', `its model did not load: ${error.message}`, error);
    });
    signal.throwIfAborted();
    const source = this.sourceOf(run);
    room.sources.add(source);
    signal.addEventListener('abort', () => room.sources.remove(source));
    run.readers = readers;
    this.setState('on');
  }

  private async load({ face, arms, abort: { signal } }: Run): Promise<Run['readers']> {
    const fail = (error: Error): void => {
      if (signal.aborted) return;
      this.end('failed');
      reportError(new Error(`the webcam stopped: ${error.message}`, { cause: error }));
    };
    const { model, arms: folder } = this.options;
    const bothArms = {
      add: (reading: ArmsReading | undefined, time: number) =>
        arms.forEach((arm, side) => arm.add(reading?.[side], time)),
    };
    const [readFace, readArms] = await Promise.all([
      fetchFaceModel(model, this.room.access.url, signal).then((bytes) => startFaceWorker(bytes, signal)),
      folder === undefined ? undefined : startArmsWorker(folder, signal),
    ]);
    const faceReader = new PictureReader(readFace, face, fail);
    return readArms ? [faceReader, new PictureReader(readArms, bothArms, fail)] : [faceReader];
  }

  private sourceOf(run: Run): LiveSource {
    const { face, arms } = run;
    const pose = new Pose();
    return {
      name: 'webcam',
      pose,
      points: { head: { position: face.lean, confidence: 1 }, leftHand: arms[0], rightHand: arms[1] },
      supports: (subject: Subject) => subject !== 'body' && face.isTracked,
      update: (time, xrFrame) => {
        // A headset hides the face, and its wearer cannot see that the camera is on.
        if (xrFrame) return this.stop();
        for (const reader of run.readers) {
          // The video of a camera that the system has muted keeps its last picture.
          if (run.camera?.muted) reader.skip(time);
          else reader.update(time, this.video);
        }
        for (const arm of arms) arm.update(time, pose);
        face.update(time, pose);
        this.setFace(face.isTracked);
      },
    };
  }

  private end(state: WebcamState): void {
    this.run?.abort.abort();
    this.run = undefined;
    this.setState(state);
  }

  private setState(state: WebcamState): void {
    const isNew = state !== this.current;
    this.current = state;
    this.setFace(false);
    if (isNew) this.emit('state', state);
  }

  private setFace(hasFace: boolean): void {
    if (hasFace !== this.hasFace) this.emit('face', (this.hasFace = hasFace));
  }
}
