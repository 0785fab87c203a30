import type { EventDispatcher, WebGLRenderer } from 'three';
import type { WebGPURenderer } from 'three/webgpu';

/** Either of three.js's renderers. A `WebGPURenderer` may use WebGPU or WebGL 2, and need not have been initialised. */
export type Renderer = WebGLRenderer | WebGPURenderer;

/** The events that both kinds of `renderer.xr` send. */
export type XrEvents = EventDispatcher<Record<'sessionstart' | 'sessionend', object>>;

/** Anything else is taken for a `WebGLRenderer`, so that a test or a wrapper may stand in for one. */
export const usesNodes = (renderer: Renderer): renderer is WebGPURenderer => 'isWebGPURenderer' in renderer;
