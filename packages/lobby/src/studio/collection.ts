import { MasterPose, MasterSkeleton, bakeMeshes, type BakedMesh } from '@kinroom/web-client';
import type { RigProfile } from '@kinroom/core/public';
import type { Object3D } from 'three';
import { disposeModel, type Performer } from './performer.ts';

export interface Piece {
  readonly label: string;
  readonly objects: readonly Object3D[];
  slot: string;
}

/** Words in a mesh's or a file's name that tell which pieces stand in for each other. */
const SLOT_WORDS: Record<string, RegExp> = {
  hat: /\b(hats?|cap|helmet|headwear)\b/,
  hair: /\bhair\b/,
  head: /\b(head|face)\b/,
  feet: /\b(feet|shoes?|boots?|footwear)\b/,
  legs: /\b(legs|pants|trousers|jeans|shorts|skirt|bottom)\b/,
  top: /\b(top|shirt|coat|jacket|hoody|jersey)\b/,
  body: /\b(body|torso)\b/,
};

function slotFor(...names: string[]): string {
  const spaced = names.map((name) =>
    name
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .replace(/[_\d]/g, ' ')
      .toLowerCase(),
  );
  const slots = Object.keys(SLOT_WORDS);
  return spaced.flatMap((name) => slots.filter((slot) => SLOT_WORDS[slot].test(name))).at(0) ?? names[0];
}

/** A file's nodes that have meshes. The loader makes a child of each of a node's primitives. */
function meshNodesOf(model: Object3D): Object3D[] {
  const meshes = model.getObjectsByProperty('isMesh', true);
  return [...new Set(meshes.map((mesh) => (mesh.userData.outsideRig ? mesh.parent! : mesh)))];
}

/** The avatar's own meshes, and parts from other files that follow its bones. Each slot shows one piece. */
export class Collection {
  readonly pieces: Piece[] = [];
  private readonly performer: Performer;
  private readonly chosen = new Map<string, Piece>();
  private readonly hidden = new Set<string>();
  private readonly sources: Object3D[] = [];
  private readonly baked: BakedMesh[] = [];
  private follower: { master: MasterSkeleton; pose: MasterPose } | undefined;

  constructor(performer: Performer) {
    this.performer = performer;
    for (const node of meshNodesOf(performer.model)) {
      const label = node.name || `Mesh ${this.pieces.length + 1}`;
      const objects = [node, ...node.children.filter(({ userData }) => userData.outsideRig)];
      this.list({ label, objects, slot: slotFor(label) }, this.pieces);
    }
  }

  get slots(): string[] {
    return [...new Set(this.pieces.map(({ slot }) => slot))];
  }

  /** Throws, and adds nothing, if the file is for another skeleton. */
  add(fileName: string, model: Object3D, profile: RigProfile): void {
    const nodes = meshNodesOf(model);
    if (nodes.length === 0) throw new Error('it has no mesh');
    if (!this.follower) {
      const master = new MasterSkeleton(this.performer.model, profile);
      this.follower = { master, pose: new MasterPose(master) };
      this.performer.holder.add(this.follower.pose);
    }
    const { master, pose } = this.follower;
    const baked = nodes.map((node) => bakeMeshes(node, master));
    const stem = fileName.replace(/\.\w+$/, '');
    const first = this.pieces.length;
    nodes.forEach(({ name }, index) => {
      const group = pose.wear(String(this.pieces.length), baked[index]);
      const [label, slot] =
        nodes.length === 1 ? [stem, slotFor(stem, name)] : [`${name} (${stem})`, slotFor(name)];
      this.list({ label, slot, objects: group.children }, this.pieces.slice(first));
    });
    this.sources.push(model);
    this.baked.push(...baked.flat());
  }

  chosenIn(slot: string): Piece {
    const piece = this.chosen.get(slot);
    return piece?.slot === slot ? piece : this.pieces.findLast((other) => other.slot === slot)!;
  }

  /** Puts the piece in a slot, in place of what showed there. */
  choose(piece: Piece, slot = piece.slot): void {
    this.chosen.set((piece.slot = slot), piece);
    this.refresh();
  }

  isShown(slot: string): boolean {
    return !this.hidden.has(slot);
  }

  show(slot: string, isShown: boolean): void {
    if (isShown) this.hidden.delete(slot);
    else this.hidden.add(slot);
    this.refresh();
  }

  dispose(): void {
    this.follower?.pose.dispose();
    for (const { geometry } of this.baked) geometry.dispose();
    for (const model of this.sources) disposeModel(model);
  }

  /** The pieces of one file are worn together, so they never share a slot. */
  private list(piece: Piece, siblings: readonly Piece[]): void {
    let { slot } = piece;
    for (let count = 2; siblings.some((other) => other.slot === slot); count++)
      slot = `${piece.slot} ${count}`;
    this.pieces.push(piece);
    this.choose(piece, slot);
  }

  /** By layer, since hiding a node would hide the bones and meshes below it too. */
  private refresh(): void {
    for (const piece of this.pieces) {
      const isDrawn = this.isShown(piece.slot) && this.chosenIn(piece.slot) === piece;
      for (const { layers } of piece.objects) layers.mask = Number(isDrawn);
    }
  }
}
