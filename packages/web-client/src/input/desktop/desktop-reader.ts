import { DEGREE, quat, vec3 } from '@kinroom/core';
import {
  TrackerKind,
  curlFingers,
  type HandSample,
  type Placement,
  type TrackingSample,
} from '@kinroom/solver-worker';
import { Matrix4, type Camera, type Object3D } from 'three';
import type { DesktopControls } from './desktop-controls.ts';
import { placeFromMatrix } from '../placement.ts';

const OPEN = new Float64Array(5).fill(0.05);
const POINTING = Float64Array.of(0.8, 0, 0.95, 1, 1);

const matrix = new Matrix4();
const offset = vec3.create();
const facing = quat.create();
const turn = quat.create();

/** Tracking without a headset: the camera is the head. Holding Q waves and E points; otherwise the arms hang. */
export class DesktopReader {
  private readonly camera: Camera;
  private readonly playerRig: Object3D | undefined;
  private readonly controls: DesktopControls;

  constructor(camera: Camera, playerRig: Object3D | undefined, controls: DesktopControls) {
    this.camera = camera;
    this.playerRig = playerRig;
    this.controls = controls;
  }

  read(seconds: number, out: TrackingSample): void {
    const { camera, playerRig, controls } = this;
    controls.update(seconds);
    camera.updateWorldMatrix(true, false);
    playerRig?.updateWorldMatrix(true, false);
    if (playerRig) matrix.copy(playerRig.matrixWorld).invert().multiply(camera.matrixWorld);
    placeFromMatrix(out.head, playerRig ? matrix : camera.matrixWorld);
    out.head.kind = TrackerKind.camera;

    for (const hand of out.hands) hand.wrist.kind = TrackerKind.lost;
    if (controls.isDown('KeyQ')) wave(out.hands[0], out.head, out.time);
    if (controls.isDown('KeyE')) point(out.hands[1], out.head);
  }
}

function wave({ wrist, fingers }: HandSample, head: Placement, time: number): void {
  const swing = Math.sin(time / 90);
  quat.fromYawPitchRoll(facing, quat.heading(head.rotation), 0, 0);
  vec3.transform(wrist.position, head.position, facing, vec3.set(offset, -0.3 - 0.05 * swing, -0.14, -0.26));
  quat.multiply(wrist.rotation, facing, quat.fromAxisAngle(turn, vec3.Z, 18 * DEGREE * swing));
  quat.multiply(wrist.rotation, wrist.rotation, quat.fromAxisAngle(turn, vec3.X, 80 * DEGREE));
  wrist.kind = TrackerKind.controller;
  curlFingers(fingers, 0, OPEN);
}

function point({ wrist, fingers }: HandSample, head: Placement): void {
  vec3.transform(wrist.position, head.position, head.rotation, vec3.set(offset, 0.14, -0.16, -0.38));
  quat.multiply(
    wrist.rotation,
    head.rotation,
    quat.fromYawPitchRoll(turn, 5 * DEGREE, 8 * DEGREE, -45 * DEGREE),
  );
  wrist.kind = TrackerKind.controller;
  curlFingers(fingers, 1, POINTING);
}
