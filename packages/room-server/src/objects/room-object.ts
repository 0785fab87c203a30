import {
  DEFAULT_OBJECT_SETTINGS,
  Joints,
  Pose,
  applyGrip,
  createRigidTransform,
  otherHand,
  palmOf,
  readFlight,
  utf8Length,
  type Flight,
  type Fall,
  type Location,
  type ObjectSettings,
  type ObjectState,
} from '@kinroom/core';
import type { Participant } from '../participants/participant.ts';
import type { MovingObject } from '../relay/object-relay.ts';

const pose = new Pose();
const joints = new Joints();
const palm = createRigidTransform();
const secondPalm = createRigidTransform();
const held = createRigidTransform();

/** A member's joints in their latest frame, valid until the next call. */
export function latestJoints({
  port,
}: Participant): { joints: Joints; platform: number; scale: number } | undefined {
  const decoder = port.sender?.uplink.decoder;
  if (!decoder?.started) return undefined;
  return { joints: joints.update(decoder.state.toPose(pose)), platform: pose.platform, scale: pose.scale };
}

/** The id is 0 for an object that was saved. */
type Maker = Pick<Participant, 'id' | 'identity'>;

/** One object, as the room keeps it. */
export class RoomObject {
  /** What clients are told. In flight, its placement follows the latest record. */
  readonly state: ObjectState;
  readonly settings: ObjectSettings;
  /** None if the server made it. */
  readonly maker: Maker | undefined;
  /** Who holds or moves it. */
  owner: Participant | undefined;
  /** The identity of whoever wrote its data, against whose share it counts. */
  writer: string | undefined;
  dataBytes: number;
  /** Set while the server runs its fall. */
  fall: Fall | undefined;
  /** Made at its first flight. */
  relayed: MovingObject | undefined;
  /** When its mover was last heard from. */
  heardAt = 0;

  constructor(state: ObjectState, maker: Maker | undefined) {
    this.state = state;
    this.settings = { ...DEFAULT_OBJECT_SETTINGS, ...state.settings };
    this.maker = maker && { id: maker.id, identity: maker.identity };
    this.writer = maker?.identity;
    this.dataBytes = utf8Length(state.data);
  }

  get holder(): Participant | undefined {
    return this.state.placement.grip && this.owner;
  }

  /** How it goes on if its holder or mover is gone: in a plain fall, or with no flight, staying where it is. */
  get looseFlight(): Flight | undefined {
    const { flight, grip } = this.state.placement;
    const falls = flight?.falls || (this.settings.falls && (flight ?? grip) !== undefined);
    return falls ? readFlight({ ...flight, falls }) : undefined;
  }

  /** While it is held, this is by its holder's latest frame. */
  get location(): Location {
    const { position, rotation, platform, grip } = this.state.placement;
    const body = this.holder && latestJoints(this.holder);
    if (!grip || !body) return { position: [...position], rotation: [...rotation], platform };
    palmOf(body.joints, otherHand(grip.hand), secondPalm);
    applyGrip(grip, palmOf(body.joints, grip.hand, palm), secondPalm, held);
    return { position: [...held.position], rotation: [...held.rotation], platform: body.platform };
  }
}
