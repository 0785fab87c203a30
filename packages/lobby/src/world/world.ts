import { OWN_HEAD_LAYER } from '@kinroom/web-client';
import { Group, PerspectiveCamera, Scene, Vector3, WebGLRenderer } from 'three';
import { createMirror } from './mirror.ts';
import { COLOURS, UNMIRRORED_LAYER, isWalkable } from './floor-plan.ts';
import { buildScenery } from './scenery.ts';

const FIELD_OF_VIEW = 60;
/** Degrees, for a phone held upright, so that more than one person fits across. */
const UPRIGHT_FIELD_OF_VIEW = 78;

/** The lobby's scene, renderer, camera and player rig. */
export class World {
  readonly renderer: WebGLRenderer;
  readonly scene = new Scene();
  /** The visitor's eyes. */
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW, 1, 0.05, 50);
  readonly playerRig = new Group().add(this.camera);
  readonly mirror = createMirror([OWN_HEAD_LAYER]);
  readonly colours = COLOURS;
  readonly isWalkable = isWalkable;

  /** Throws if the browser has no WebGL 2. */
  constructor(canvas: HTMLCanvasElement) {
    const renderer = (this.renderer = new WebGLRenderer({ canvas, antialias: true }));
    renderer.xr.enabled = true;
    renderer.shadowMap.enabled = true;
    this.camera.layers.enable(UNMIRRORED_LAYER);
    buildScenery(this.scene);
    this.scene.add(this.playerRig, this.mirror);
    this.resize();
    this.standUpright();
    addEventListener('resize', () => this.resize());
    renderer.xr.addEventListener('sessionend', () => {
      this.resize();
      this.standUpright();
    });
  }

  /**
   * After an XR session, moves the player rig to where the head was and resets the camera, so that walls stop the
   * walker.
   */
  private standUpright(): void {
    const { camera, playerRig } = this;
    const { x, z } = camera.getWorldPosition(new Vector3());
    playerRig.position.set(x, 0, z);
    camera.position.set(0, 1.6, 0);
    camera.rotation.reorder('YXZ');
    camera.rotation.set(-0.08, camera.rotation.y, 0);
  }

  private resize(): void {
    const { renderer, camera } = this;
    if (renderer.xr.isPresenting) return;
    renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    renderer.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.fov = camera.aspect < 1 ? UPRIGHT_FIELD_OF_VIEW : FIELD_OF_VIEW;
    camera.updateProjectionMatrix();
  }
}
