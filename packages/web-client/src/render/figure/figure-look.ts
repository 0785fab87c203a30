import { Vector4, type Color, type Material, type Object3D } from 'three';
import { meshesOf } from '../../model/meshes.ts';
import type { FigureBackend } from './backend.ts';

const PLAIN = new Vector4(1, 1, 1, 1);

/** Tints and fades what a figure was loaded with. Its shaders stay as they are until that is first asked for. */
export class FigureLook {
  private readonly figure: Object3D;
  private readonly backend: FigureBackend;
  /** What the app adds later may share its materials with anything. */
  private readonly materials: Set<Material>;
  private readonly look = PLAIN.clone();
  private isFollowed = false;

  constructor(figure: Object3D, backend: FigureBackend) {
    this.figure = figure;
    this.backend = backend;
    this.materials = new Set(meshesOf(figure).flatMap(({ material }) => material));
  }

  update({ r, g, b }: Color, opacity: number): void {
    if (!this.look.set(r, g, b, opacity).equals(PLAIN) && !this.isFollowed) this.follow();
  }

  private follow(): void {
    const { materials } = this;
    const meshes = meshesOf(this.figure).filter(({ material }) => materials.has([material].flat()[0]));
    this.isFollowed = true;
    this.backend.followLook(materials, meshes, this.look);
  }
}
