import type { Color, Material } from 'three';
import { usesNodes, type Renderer } from '../../model/renderer.ts';
import type { FigureBackend } from './backend.ts';

let nodes: typeof import('../tsl/figures.ts') | undefined;

const loadNodes = async () => (nodes = await import('../tsl/figures.ts'));

export const loadFigureBackend = (renderer: Renderer): Promise<FigureBackend> =>
  usesNodes(renderer) ? loadNodes() : import('../webgl/figures.ts');

/** At once, if the back end has loaded, as it has for a room's figures. */
export function tintPartByNodes(material: Material, tint: Color): void {
  if (nodes) nodes.tintPart(material, tint);
  else void loadNodes().then(({ tintPart }) => tintPart(material, tint));
}
