// What the components use of A-Frame, which has no types of its own.
import type { Camera, Object3D, WebGLRenderer } from 'three';

export interface Entity extends HTMLElement {
  object3D: Object3D;
  sceneEl: SceneEntity;
  components: Record<string, unknown>;
  addState(state: string): void;
  removeState(state: string): void;
}

export interface SceneEntity extends Entity {
  renderer: WebGLRenderer;
  camera: Camera & { el: Entity };
  frame: XRFrame | undefined;
  systems: { webxr: { data: { optionalFeatures: string[] } } };
}

/** A definition's `this`: its own members, and what A-Frame adds. */
type Instance<Data, Own> = Own & { el: Entity; data: Data };

export interface AFrame {
  registerComponent(name: string, definition: object): void;
  registerSystem(name: string, definition: object): void;
}

/** Types `this` in a component's or a system's methods. */
export const define =
  <Data>() =>
  <Own>(definition: Own & ThisType<Instance<Data, Own>>): Own =>
    definition;
