import type { RootState } from '@react-three/fiber';
import { Matrix4, type Camera, type Object3D, type PerspectiveCamera } from 'three';
import type { RoomStore } from './provider.ts';

const matrix = new Matrix4();

/**
 * Gives a store its canvas's camera and rig, and runs the room's frames. During a session `@react-three/xr` renders with
 * three's XR camera, whose parent is the `XROrigin`. The room keeps the canvas's own, so that it need not join again.
 */
export class CanvasView {
  private readonly store: RoomStore;
  private camera: Camera | undefined;
  private rig: Object3D | undefined;
  private isCameraAdopted = false;
  /** The camera's own matrix, while it follows the headset. */
  private beforeXr: Matrix4 | undefined;

  constructor(store: RoomStore) {
    this.store = store;
  }

  /** Tells the store of a new camera or rig. */
  read({ gl: renderer, scene, camera: current }: RootState, givenRig: Object3D | null | undefined): void {
    const xrCamera = renderer.xr.getCamera();
    const camera = current === xrCamera ? (this.camera ?? current) : current;
    // Suspense empties a ref for a while, so a rig is only ever replaced.
    const rig = givenRig ?? xrCamera.parent ?? this.rig;
    if (camera === this.camera && rig === this.rig) return;
    this.releaseCamera();
    this.camera = camera;
    this.rig = rig;
    // The default camera has no parent, and would not go with the rig.
    this.isCameraAdopted = rig !== undefined && !camera.parent;
    if (this.isCameraAdopted) rig!.attach(camera);
    this.store.setView({ renderer, scene, camera, playerRig: rig });
  }

  update({ camera: current, invalidate }: RootState, xrFrame: XRFrame | undefined): void {
    if (current === this.camera) this.stopFollowing();
    else this.follow(current);
    const { room } = this.store.visit;
    if (!room) return;
    room.update(undefined, xrFrame);
    invalidate();
  }

  stop(): void {
    this.releaseCamera();
    this.store.setView(undefined);
  }

  /** The room picks levels of detail from its camera, which must therefore stay at the head. */
  private follow(xrCamera: Camera): void {
    const camera = this.camera!;
    this.beforeXr ??= camera.matrix.clone();
    if (camera.parent) matrix.copy(camera.parent.matrixWorld).invert();
    else matrix.identity();
    place(camera, matrix.multiply(xrCamera.matrixWorld));
    camera.projectionMatrix.copy(xrCamera.projectionMatrix);
  }

  private stopFollowing(): void {
    if (!this.beforeXr) return;
    place(this.camera!, this.beforeXr);
    (this.camera as PerspectiveCamera).updateProjectionMatrix();
    this.beforeXr = undefined;
  }

  private releaseCamera(): void {
    this.stopFollowing();
    if (this.isCameraAdopted) this.camera!.removeFromParent().applyMatrix4(this.rig!.matrixWorld);
    this.isCameraAdopted = false;
  }
}

function place(camera: Camera, local: Matrix4): void {
  local.decompose(camera.position, camera.quaternion, camera.scale);
  camera.updateMatrixWorld();
}
