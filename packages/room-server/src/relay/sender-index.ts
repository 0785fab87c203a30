import { CellTree } from './cell-tree.ts';
import { MAX_SLOTS } from './relay-limits.ts';
import type { SenderStreams } from './sender-streams.ts';
import type { Viewpoint } from './viewpoint.ts';

/** Riders count as close to everyone, since the room may not know where they are. This many are always visited. */
const RIDERS_VISITED = 32;

/** By slot: the last search that visited the sender. */
const visitedIn = new Float64Array(MAX_SLOTS);
let searches = 0;

interface Sorted {
  hosts: SenderStreams[];
  riders: SenderStreams[];
  groups: Map<string | undefined, SenderStreams[]>;
  world: CellTree;
  platforms: Map<number, CellTree>;
}

/** Finds the senders who may matter most to a listener, without looking at the others. */
export class SenderIndex {
  /** How many senders have been visited in all. */
  visits = 0;
  private readonly senders: readonly (SenderStreams | undefined)[];
  private readonly weightOf: (sender: SenderStreams) => number;
  /** Made when it is first needed, which in a small room is never. */
  private sorted: Sorted | undefined;
  private visitor: (slot: number) => boolean = () => true;

  /** `senders` is read again after each `invalidate`. Those of infinite weight are not found for being near. */
  constructor(senders: readonly (SenderStreams | undefined)[], weightOf: (sender: SenderStreams) => number) {
    this.senders = senders;
    this.weightOf = weightOf;
  }

  /** Call when the senders have changed or moved. */
  invalidate(): void {
    this.sorted = undefined;
  }

  /**
   * Visits hosts, the listener's voice group, some riders and the nearest others, each once. Of each kind it goes on
   * until `visitor` has returned true for about `count`.
   */
  visitAround(listener: Viewpoint, count: number, visitor: (slot: number) => boolean): void {
    const { senders, visit } = this;
    this.visitor = visitor;
    searches++;
    if (senders.length <= count) return this.visitFirst(senders, count);
    const { hosts, riders, groups, world, platforms } = (this.sorted ??= this.sort());
    this.visitFirst(hosts, count);
    if (listener.group !== undefined) this.visitFirst(groups.get(listener.group) ?? [], count);
    platforms.get(listener.platform)?.visitNearest(listener.position, count, visit);
    world.visitNearest(listener.worldPosition, count, visit);
    this.visitFirst(riders, RIDERS_VISITED);
  }

  private readonly visit = (slot: number): boolean => {
    if (visitedIn[slot] === searches) return true;
    visitedIn[slot] = searches;
    this.visits++;
    return this.visitor(slot);
  };

  private visitFirst(senders: readonly (SenderStreams | undefined)[], count: number): void {
    for (let i = 0, left = count; i < senders.length && left > 0; i++) {
      const sender = senders[i];
      if (sender && this.visit(sender.slot)) left--;
    }
  }

  private sort(): Sorted {
    const everyone = this.senders.filter((sender) => sender !== undefined);
    const placed = everyone.filter((sender) => sender.hasPose && this.weightOf(sender) < Infinity);
    const riders = placed.filter(({ platform }) => platform !== 0);
    const treeOf = (senders: SenderStreams[], space: 'position' | 'worldPosition') =>
      new CellTree(senders.map((one) => ({ slot: one.slot, point: one[space], weight: this.weightOf(one) })));
    const platforms = new Map<number, CellTree>();
    for (const [platform, aboard] of groupBy(riders, (rider) => rider.platform))
      platforms.set(platform, treeOf(aboard, 'position'));
    return {
      hosts: everyone.filter(({ reachesRoom }) => reachesRoom),
      riders,
      groups: groupBy(everyone, ({ group }) => group),
      world: treeOf(placed, 'worldPosition'),
      platforms,
    };
  }
}

function groupBy<Key>(
  senders: SenderStreams[],
  keyOf: (sender: SenderStreams) => Key,
): Map<Key, SenderStreams[]> {
  const groups = new Map<Key, SenderStreams[]>();
  for (const sender of senders) {
    const key = keyOf(sender);
    if (groups.has(key)) groups.get(key)!.push(sender);
    else groups.set(key, [sender]);
  }
  return groups;
}
