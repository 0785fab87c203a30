import { usesNodes, type Renderer } from '../model/renderer.ts';
import type { Backend } from './backend.ts';

export async function loadBackend(renderer: Renderer): Promise<Backend> {
  if (usesNodes(renderer))
    throw new TypeError('joinRoom needs a WebGLRenderer as "renderer": it cannot draw with a WebGPURenderer');
  return import('./webgl/crowd.ts');
}
