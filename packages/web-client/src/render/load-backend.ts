import { usesNodes, type Renderer } from '../model/renderer.ts';
import type { Backend } from './backend.ts';

/** It also waits for a `WebGPURenderer` to be ready, whether or not the app has asked it to be. */
export async function loadBackend(renderer: Renderer): Promise<Backend> {
  if (!usesNodes(renderer)) return import('./webgl/crowd.ts');
  return (await Promise.all([import('./tsl/crowd.ts'), renderer.init()]))[0];
}
