import { Mesh, type Material, type Object3D } from 'three';

/** Colours for what can and cannot be done, which stand out in most scenes. */
export const GO = 0x19d3c5;
export const STOP = 0xff3b45;

export function disposeMarks(root: Object3D): void {
  root.removeFromParent();
  root.traverse((part) => {
    if (!(part instanceof Mesh)) return;
    const { geometry, material } = part as Mesh;
    geometry.dispose();
    (material as Material).dispose();
  });
}
