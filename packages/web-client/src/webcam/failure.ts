/**
 * `off`, `starting` or `on`, or else why the webcam is off:
 * - `denied`: permission was refused.
 * - `no-device`: no such device was found.
 * - `busy`: the device could not be read, as when another app has it.
 * - `insecure`: the page is not served over HTTPS or from localhost.
 * - `no-model`: a model, or the code that runs it, did not load.
 * - `unplugged`: its track ended.
 * - `failed`: any other cause.
 */
export type WebcamState =
  | 'off'
  | 'starting'
  | 'on'
  | 'denied'
  | 'no-device'
  | 'busy'
  | 'insecure'
  | 'no-model'
  | 'unplugged'
  | 'failed';

/** A failure, with the state that names it. */
export class WebcamFailure extends Error {
  readonly state: WebcamState;

  constructor(state: WebcamState, message: string, cause?: unknown) {
    super(message, { cause });
    this.state = state;
  }
}
