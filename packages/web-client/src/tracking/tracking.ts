import { clamp } from '@kinroom/core';
import { TrackingSample } from '@kinroom/solver-worker';
import type { Camera, Object3D, WebGLRenderer } from 'three';
import { DesktopControls } from './desktop-controls.ts';
import { DesktopSource } from './desktop-source.ts';
import { placeFromMatrix } from './placement.ts';
import { DEFAULT_GRIP_OFFSET, type GripOffset } from './xr-controller.ts';
import { XrSource } from './xr-source.ts';

export interface TrackingOptions {
  renderer: WebGLRenderer;
  camera: Camera;
  /** What the app moves to move the player. Its origin is on the floor. @default the camera's parent */
  playerRig?: Object3D;
  /** Whether mouse and keyboard walk and look outside XR. Turn it off to move the camera yourself. @default true */
  desktopControls?: boolean;
  gripOffset?: GripOffset;
}

/** Fills a sample each frame: from the headset in an XR session, and from the camera outside one. */
export class Tracking {
  readonly sample = new TrackingSample();
  private readonly renderer: WebGLRenderer;
  private readonly playerRig: Object3D | undefined;
  private readonly controls: DesktopControls | undefined;
  private readonly xr: XrSource;
  private readonly desktop: DesktopSource;

  constructor({ renderer, camera, playerRig, desktopControls = true, gripOffset }: TrackingOptions) {
    const { parent } = camera;
    this.renderer = renderer;
    this.playerRig = playerRig ?? (parent && !('isScene' in parent) ? parent : undefined);
    this.controls = desktopControls
      ? new DesktopControls(renderer.domElement, camera, this.playerRig)
      : undefined;
    this.xr = new XrSource(gripOffset ?? DEFAULT_GRIP_OFFSET);
    this.desktop = new DesktopSource(camera, this.playerRig, this.controls);
  }

  read(time: number, frame: XRFrame | undefined): TrackingSample {
    const { sample, playerRig } = this;
    const seconds = clamp((time - sample.time) / 1000, 0, 0.1);
    const space = frame && this.renderer.xr.getReferenceSpace();
    sample.time = time;
    if (frame && space) this.xr.read(frame, space, seconds, sample);
    else this.desktop.read(seconds, sample);
    if (playerRig) {
      playerRig.updateWorldMatrix(true, false);
      placeFromMatrix(sample.rig, playerRig.matrixWorld);
      placeFromMatrix(sample.rigOnGround, playerRig.matrix);
    }
    return sample;
  }

  dispose(): void {
    this.controls?.dispose();
  }
}
