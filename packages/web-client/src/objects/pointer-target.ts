import {
  Box3,
  Matrix4,
  Plane,
  Quaternion,
  Ray,
  Raycaster,
  Vector3,
  type Camera,
  type Mesh,
  type Object3D,
  type Vector2,
} from 'three';
import type { Member } from '../avatar/member.ts';
import type { Tracking } from '../input/tracking.ts';
import type { GrabbingContext, GrabbingSettings } from './grabbing.ts';
import type { PageObject } from './page-host.ts';

/** An object is hit this far outside its box, in metres for each metre away, so that a finger can tap a small one. */
const MARGIN = 0.015;
/** The least upward part of the normal of a surface that something can stand on. */
const LEAST_LEVEL = 0.7;

const ONE = new Vector3(1, 1, 1);
const UP = new Vector3(0, 1, 0);

export interface PointerScene {
  scene: Object3D;
  camera: Camera;
  canvas: HTMLElement;
  tracking: Tracking;
  /** It is drawn from the palette, so its meshes are not where its people are. */
  crowd: Object3D;
}

interface Hit<Target> {
  target: Target;
  distance: number;
}

const nearestOf = <Target>(hits: Hit<Target>[]): Hit<Target> | undefined =>
  hits.sort((a, b) => a.distance - b.distance)[0];

/** What one click is on, within reach. All of it is in the room's space. */
export class PointerTarget {
  readonly ray: Ray;
  private readonly raycaster = new Raycaster();
  private readonly toRoom: Matrix4;
  private readonly reach: number;
  private readonly view: PointerScene;
  private readonly context: GrabbingContext;
  private readonly settings: GrabbingSettings;

  constructor(at: Vector2, view: PointerScene, context: GrabbingContext, settings: GrabbingSettings) {
    this.view = view;
    this.context = context;
    this.settings = settings;
    view.camera.updateWorldMatrix(true, false);
    this.raycaster.setFromCamera(at, view.camera);
    this.toRoom = view.tracking.space.matrixOf(undefined).clone();
    this.ray = this.raycaster.ray.clone().applyMatrix4(this.toRoom);
    this.reach = settings.pointerReach * context.roster.local.scale;
  }

  /** The nearest object that no surface hides. */
  object(): PageObject | undefined {
    const { objects, bindings } = this.context;
    const hits = Array.from(objects).flatMap((target) => {
      const { position, rotation, isHidden } = target.view.update();
      if (isHidden || target.locked || !this.settings.filter(target)) return [];
      const origin = new Vector3().fromArray(position);
      const toObject = new Matrix4().compose(origin, new Quaternion().fromArray(rotation), ONE).invert();
      const box = bindings
        .shapeOf(target)
        .box.clone()
        .expandByScalar(MARGIN * origin.distanceTo(this.ray.origin));
      return this.hitsOn(target, box, this.ray.clone().applyMatrix4(toObject));
    });
    const hit = nearestOf(hits);
    return hit && hit.distance <= (this.firstSurface(hit.target)?.distance ?? Infinity)
      ? hit.target
      : undefined;
  }

  /** The nearest other member, unless a surface is in front of their body. */
  member(held: PageObject): Member | undefined {
    const shown = [...this.context.roster.remote.values()].filter(({ object }) => object.isShown);
    const member = nearestOf(shown.flatMap((each) => this.hitsOn(each, each.bounds(), this.ray)))?.target;
    const distance =
      member &&
      this.ray.closestPointToPoint(member.object.position, new Vector3()).distanceTo(this.ray.origin);
    return member && distance! <= (this.firstSurface(held)?.distance ?? Infinity) ? member : undefined;
  }

  /** A level place to put this object. */
  surface(held: PageObject): Vector3 | undefined {
    const hit = this.firstSurface(held);
    if (!hit || hit.distance > this.reach || hit.target.y < LEAST_LEVEL) return undefined;
    return this.ray.at(hit.distance, new Vector3());
  }

  private hitsOn<Target>(target: Target, box: Box3, ray: Ray): Hit<Target>[] {
    const distance = ray.intersectBox(box, new Vector3())?.distanceTo(ray.origin) ?? Infinity;
    return distance <= this.reach ? [{ target, distance }] : [];
  }

  /** Its target is the surface's normal. The player rig's floor counts only if there is no other. */
  private firstSurface(except: PageObject): Hit<Vector3> | undefined {
    const { scene, crowd, tracking } = this.view;
    const { bindings, roster } = this.context;
    const members = [roster.local, ...roster.remote.values()];
    const skipped = new Set([
      crowd,
      bindings.modelOf(except),
      ...members.flatMap((each) => [each.object, each.figure]),
    ]);
    const meshesIn = (object: Object3D): Object3D[] =>
      !object.visible || skipped.has(object)
        ? []
        : [...((object as Partial<Mesh>).isMesh ? [object] : []), ...object.children.flatMap(meshesIn)];
    const meshes = (this.settings.surfaces ?? [scene]).flatMap(meshesIn);
    for (const mesh of meshes) mesh.updateWorldMatrix(true, false);
    const hit = this.raycaster.intersectObjects(meshes, false).at(0);
    if (hit) {
      const normal = (hit.face?.normal ?? UP).clone().transformDirection(tracking.space.matrixOf(hit.object));
      if (normal.dot(this.ray.direction) > 0) normal.negate();
      return { target: normal, distance: hit.point.applyMatrix4(this.toRoom).distanceTo(this.ray.origin) };
    }
    const distance = this.ray.distanceToPlane(new Plane(UP, -tracking.sample.rig.position[1])) as
      number | null;
    return distance === null ? undefined : { target: UP, distance };
  }
}
