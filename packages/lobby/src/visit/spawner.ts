import type { Member, Room } from '@kinroom/web-client';
import { Vector3 } from 'three';
import { entrancePoint, spawnPoint } from '../world/floor-plan.ts';
import type { World } from '../world/world.ts';

/** How long a newcomer's place is watched, since others' first poses say where they stand and may come late. */
const WATCH_MS = 4000;
/** A longer frame counts as this, since a page that stalls as it starts is shown no new poses meanwhile. */
const LONGEST_FRAME_MS = 100;
/** For a move to reach the others, and theirs to come back. */
const EXCHANGE_MS = 600;
const TOO_CLOSE = 1;
/** Metres that a move must gain, or people in a throng would go on moving. */
const WORTH_MOVING = 0.2;

type Place = { x: number; z: number };

const apart = (a: Place, b: Place): number => Math.hypot(a.x - b.x, a.z - b.z);
const clearance = (place: Place, others: Place[]): number =>
  Math.min(...others.map((other) => apart(place, other)));
const placeOf = ({ id, hasPose, object }: Member): Place => (hasPose ? object.position : entrancePoint(id));

/** Places a newcomer's player rig clear of everyone else, facing the nearest of those who were there first. */
export class Spawner {
  private readonly world: World;
  private readonly room: Room;
  private readonly place = new Vector3();
  private lastTime: number | undefined;
  private elapsed = 0;
  private movedAt = -Infinity;
  /** Since when someone has been too close. */
  private crowdedAt: number | undefined;
  private faced: Member | undefined;

  constructor(world: World, room: Room) {
    this.world = world;
    this.room = room;
    world.playerRig.rotation.set(0, 0, 0);
    world.camera.rotation.set(-0.08, 0, 0);
    this.moveTo(entrancePoint(room.me.id));
  }

  /** Call each frame until it is true. */
  isOver(time: number): boolean {
    const { playerRig, renderer } = this.world;
    this.elapsed += Math.min(time - (this.lastTime ?? time), LONGEST_FRAME_MS);
    this.lastTime = time;
    if (renderer.xr.isPresenting || apart(playerRig.position, this.place) > 0.2) return true;
    const members = [...this.room.members.values()];
    this.keepClear(members);
    this.face(members.filter((member) => member.hasPose && this.cameFirst(member)));
    return this.elapsed > WATCH_MS && this.elapsed > this.movedAt + 2 * EXCHANGE_MS;
  }

  private cameFirst({ id }: Member): boolean {
    return this.room.isSpectator || id < this.room.me.id;
  }

  /** Of two who are too close, the later one moves. The other does only if that has not happened. */
  private keepClear(members: Member[]): void {
    const { place, elapsed } = this;
    const close = members.filter((member) => member.hasPose && apart(placeOf(member), place) < TOO_CLOSE);
    this.crowdedAt = close.length > 0 ? (this.crowdedAt ?? elapsed) : undefined;
    if (this.crowdedAt === undefined || elapsed < this.movedAt + EXCHANGE_MS || elapsed > 2 * WATCH_MS)
      return;
    if (!close.some((member) => this.cameFirst(member)) && elapsed < this.crowdedAt + 2 * EXCHANGE_MS) return;
    const others = members.map(placeOf);
    const better = spawnPoint(others);
    this.movedAt = elapsed;
    this.crowdedAt = undefined;
    if (clearance(better, others) > clearance(place, others) + WORTH_MOVING) this.moveTo(better);
  }

  /** Turns the rig and not the camera, so that the turn holds in a headset too. */
  private face(members: Member[]): void {
    const { world, place, faced } = this;
    const hasLookedRound = Math.abs(world.camera.rotation.y) > 0.02;
    const isSettled = faced && this.elapsed > Math.max(this.movedAt, 0) + EXCHANGE_MS;
    const nearest = members.sort((a, b) => apart(placeOf(a), place) - apart(placeOf(b), place)).at(0);
    if (!nearest || nearest === faced || isSettled || hasLookedRound) return;
    const { x, z } = placeOf(nearest);
    world.playerRig.rotation.y = Math.atan2(place.x - x, place.z - z);
    this.faced = nearest;
  }

  private moveTo({ x, z }: Place): void {
    this.world.playerRig.position.copy(this.place.set(x, 0, z));
    this.faced = undefined;
  }
}
