import { readGrip, type Placement } from '@kinroom/core';
import { Matrix4, Vector3, type Object3D } from 'three';
import type { RoomSpace } from '../input/room-space.ts';
import { ObjectShape, measureModel } from './object-shape.ts';
import type { PageObject, PageObjects } from './page-host.ts';
import { FIST_RADIUS } from './palm-depth.ts';
import type { BindOptions } from './types.ts';

const ONE = new Vector3(1, 1, 1);
const matrix = new Matrix4();
const size = new Vector3();

interface Kind {
  create: (object: PageObject) => Object3D;
  options: BindOptions;
}

class Binding {
  readonly id: string;
  readonly model: Object3D;
  readonly options: BindOptions;
  /** Set if a kind made the model. */
  readonly kind: Kind | undefined;
  /** Whether the model was added to the scene here. */
  readonly isAdded: boolean;
  object: PageObject | undefined;
  isMeasured = false;
  /** The placement at which the model was last put, if the object has been still since. */
  restingAt: Placement | undefined;
  /** Whether the model has been hidden here. Its `visible` is otherwise the app's. */
  isHidden = false;

  constructor(id: string, model: Object3D, options: BindOptions, kind: Kind | undefined) {
    this.id = id;
    this.model = model;
    this.options = options;
    this.kind = kind;
    this.isAdded = !model.parent;
  }

  hide(isHidden: boolean): void {
    if (isHidden !== this.isHidden) this.model.visible = !(this.isHidden = isHidden);
  }
}

function checkOptions({ grip, radius }: BindOptions): void {
  if (grip) readGrip({ ...grip, hand: 'rightHand' });
  if (radius !== undefined && !(Number.isFinite(radius) && radius >= 0))
    throw new RangeError(`radius must be a number of metres, 0 or more, not ${radius}`);
}

/** Keeps the app's three.js models at their shared objects. */
export class Bindings {
  private readonly objects: PageObjects;
  private readonly scene: Object3D;
  private readonly space: RoomSpace;
  private readonly byId = new Map<string, Binding>();
  /** The same, to go through each frame without an iterator. */
  private readonly all: Binding[] = [];
  private readonly kinds = new Map<unknown, Kind>();
  private readonly shapes = new WeakMap<Binding | PageObject, ObjectShape>();

  constructor(objects: PageObjects, scene: Object3D, space: RoomSpace) {
    this.objects = objects;
    this.scene = scene;
    this.space = space;
    for (const type of ['spawn', 'change', 'remove'] as const) objects.on(type, ({ id }) => this.refresh(id));
  }

  bind(object: { id: string } | string, model: Object3D, options: BindOptions = {}): () => void {
    const id = typeof object === 'string' ? object : object?.id;
    if (typeof id !== 'string') throw new TypeError('bind needs a shared object, or its id');
    checkOptions(options);
    const binding = this.add(id, model, options, undefined);
    return () => {
      if (this.byId.get(id) !== binding) return;
      this.remove(binding);
      this.refresh(id);
    };
  }

  bindKind(name: string, create: Kind['create'], options: BindOptions = {}): () => void {
    if (typeof name !== 'string' || typeof create !== 'function')
      throw new TypeError('bindKind needs the name of a kind, and a function that makes a model');
    checkOptions(options);
    const kind = { create, options };
    const refreshAll = (): void => {
      for (const { id } of this.objects) this.refresh(id);
    };
    this.kinds.set(name, kind);
    refreshAll();
    return () => {
      if (this.kinds.get(name) === kind) this.kinds.delete(name);
      refreshAll();
    };
  }

  modelOf({ id }: PageObject): Object3D | undefined {
    return this.byId.get(id)?.model;
  }

  /** A model is measured once it has a mesh, since the app may still be loading it. */
  shapeOf(object: PageObject): ObjectShape {
    const binding = this.byId.get(object.id);
    if (binding && !binding.isMeasured && binding.model.getObjectByProperty('isMesh', true)) {
      const { model, options } = binding;
      const box = measureModel(model, size.setFromMatrixScale(this.space.matrixOf(model)));
      binding.isMeasured = true;
      if (!box.isEmpty()) this.shapes.set(binding, new ObjectShape(box, options));
    }
    const key = binding ?? object;
    if (!this.shapes.has(key)) {
      const radius = binding?.options.radius ?? (object.settings.radius || FIST_RADIUS);
      this.shapes.set(key, ObjectShape.ball(radius, binding?.options));
    }
    return this.shapes.get(key)!;
  }

  /** Call once a frame, when the avatars have their poses. */
  update(): void {
    const { all } = this;
    for (let i = 0; i < all.length; i++) {
      const { object, restingAt } = all[i];
      if (object && (object.view.shown !== restingAt || !object.view.isStill)) this.place(all[i], object);
    }
  }

  dispose(): void {
    this.kinds.clear();
    while (this.all.length > 0) this.remove(this.all.at(-1)!);
  }

  private add(id: string, model: Object3D, options: BindOptions, kind: Kind | undefined): Binding {
    if (!model?.isObject3D) throw new TypeError("an object's model must be a three.js Object3D");
    const old = this.byId.get(id);
    if (old) this.remove(old);
    const binding = new Binding(id, model, options, kind);
    this.byId.set(id, binding);
    this.all.push(binding);
    if (binding.isAdded) this.scene.add(model);
    this.attach(binding);
    return binding;
  }

  private remove(binding: Binding): void {
    this.byId.delete(binding.id);
    this.all.splice(this.all.indexOf(binding), 1);
    binding.hide(false);
    if (binding.isAdded || binding.kind) binding.model.removeFromParent();
  }

  /** A model that is bound to the id comes before a kind's. */
  private refresh(id: string): void {
    const object = this.objects.get(id);
    const binding = this.byId.get(id);
    if (binding && !binding.kind) return this.attach(binding);
    const kind = this.kinds.get((object?.data as { kind?: unknown } | null | undefined)?.kind);
    if (kind === binding?.kind) return;
    if (binding) this.remove(binding);
    if (kind) this.add(id, kind.create(object!), kind.options, kind);
  }

  private attach(binding: Binding): void {
    const object = (binding.object = this.objects.get(binding.id));
    if (object) this.place(binding, object);
    else binding.hide(true);
  }

  private place(binding: Binding, { view }: PageObject): void {
    const { position, quaternion, parent } = binding.model;
    view.update();
    binding.hide(view.isHidden);
    position.fromArray(view.position);
    quaternion.fromArray(view.rotation);
    // Another parent may move at any time.
    const isInScene = parent === this.scene || !parent;
    binding.restingAt = isInScene && view.isStill ? view.shown : undefined;
    if (isInScene) return;
    matrix.compose(position, quaternion, ONE).premultiply(this.space.matrixOf(parent).invert());
    matrix.decompose(position, quaternion, size);
  }
}
