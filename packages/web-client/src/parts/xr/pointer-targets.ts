import { Matrix4, Ray, Vector3, type Box3, type Mesh, type Object3D } from 'three';

/** Where a pointer is on a target. The next call overwrites it. */
export interface PointerHit {
  /** In the target's own space. */
  readonly point: Vector3;
  /** 0 for the left hand, and 1 for the right, a gaze, the mouse or a touch. */
  side: number;
}

/** What a mesh does for `Pointers`. It is hit by the box round its geometry, and a flat one only from the front. */
export interface PointerTarget {
  /** Runs on a trigger, a pinch, a push, a click or a tap. Return false if nothing was there to press. */
  select(hit: PointerHit): unknown;
  /** Runs in each frame in which a hand points at it. */
  hover?(hit: PointerHit): void;
  /** Whether a fingertip can push its +Z face. @default false */
  pushable?: boolean;
  /** The only hand that can use it: 0 for the left, 1 for the right. @default both */
  side?: number;
  /** The farthest that it can be used from, in the wearer's own metres. @default any distance */
  reach?: number;
}

const toMesh = new Matrix4();
const toRig = new Matrix4();
const local = new Ray();
const point = new Vector3();

/** Whether it and all above it are visible. The scene's own flag does not count. */
function isShown(object: Object3D): boolean {
  let shown = object;
  for (; shown.parent; shown = shown.parent) if (!shown.visible) return false;
  return shown !== object;
}

/** Finds what a ray or a fingertip in the player rig's space is on. */
export class TargetFinder {
  readonly targets = new Map<Mesh, PointerTarget>();
  /** These three are of the last that was found. */
  readonly hit: PointerHit = { point: new Vector3(), side: 0 };
  target: PointerTarget | undefined;
  metres = 0;
  private readonly rig: Object3D;

  constructor(rig: Object3D) {
    this.rig = rig;
  }

  along(ray: Ray, side: number): PointerTarget | undefined {
    this.start(side);
    for (const mesh of this.targets.keys()) {
      const target = this.targets.get(mesh)!;
      const box = this.enter(mesh, target);
      if (!box) continue;
      local.copy(ray).applyMatrix4(toMesh);
      const isBehind = box.min.z === box.max.z && local.origin.z < box.max.z;
      if (isBehind || !local.intersectBox(box, point)) continue;
      const metres = local.origin.copy(point).applyMatrix4(toRig).distanceTo(ray.origin);
      if (metres < this.metres && metres <= (target.reach ?? Infinity)) this.keep(target, metres);
    }
    return this.target;
  }

  /** `metres` is then how far in front of the target the fingertip is, between `least` and `most`. */
  under(tip: Vector3, side: number, least: number, most: number): PointerTarget | undefined {
    this.start(side);
    for (const mesh of this.targets.keys()) {
      const target = this.targets.get(mesh)!;
      const box = target.pushable && this.enter(mesh, target);
      if (!box) continue;
      const sign = Math.sign(point.copy(tip).applyMatrix4(toMesh).z - box.max.z);
      if (!box.containsPoint(point.setZ(box.max.z))) continue;
      const metres = sign * local.origin.copy(point).applyMatrix4(toRig).distanceTo(tip);
      if (metres >= least && metres <= Math.min(most, this.metres)) this.keep(target, metres);
    }
    return this.target;
  }

  private start(side: number): void {
    this.rig.updateWorldMatrix(true, false);
    this.hit.side = side;
    this.target = undefined;
    this.metres = Infinity;
  }

  /** Sets the matrices for a mesh, and returns its box if this hand can use it. */
  private enter(mesh: Mesh, { side = this.hit.side }: PointerTarget): Box3 | undefined {
    if (side !== this.hit.side || !isShown(mesh)) return undefined;
    mesh.updateWorldMatrix(true, false);
    toRig.copy(toMesh.copy(mesh.matrixWorld).invert().multiply(this.rig.matrixWorld)).invert();
    if (!mesh.geometry.boundingBox) mesh.geometry.computeBoundingBox();
    return mesh.geometry.boundingBox!;
  }

  private keep(target: PointerTarget, metres: number): void {
    this.target = target;
    this.metres = metres;
    this.hit.point.copy(point);
  }
}
