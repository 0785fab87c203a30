import { BONE_NAMES, quat, vec3, type Quat, type Vec3 } from '@kinroom/core';
import { fromBuffer, type OscArgOutputOrArray, type OscMessageOutput } from 'osc-min';
import type { DropCause } from './input.ts';

/** In the humanoid's right-handed axes. */
export interface Transform {
  position: Vec3;
  rotation: Quat;
}

/** A headset, a controller or a tracker. */
export interface DeviceMessage extends Transform {
  kind: 'device';
  device: 'Hmd' | 'Con' | 'Tra';
  serial: string;
  /** In the `/Local` form: as tracked, and not scaled to the sender's model. */
  isRaw: boolean;
}

export type VmcMessage =
  | DeviceMessage
  | ({ kind: 'bone'; bone: number } & Transform)
  | ({ kind: 'root' } & Transform)
  | { kind: 'blend'; name: string; weight: number }
  | { kind: 'apply' };

export interface VmcPacket {
  messages: VmcMessage[];
  /** One for each message or bundle that was left out. */
  drops: DropCause[];
}

const BUNDLE_TAG = Buffer.from('#bundle\0');
const BUNDLE_HEADER_BYTES = 16;
const SHORTEST_MESSAGE = 8;
const MAX_DEPTH = 8;
/** Metres: from the origin for the root and the hips, and from its parent for any other bone. */
const MAX_TRAVEL = 1000;
const MAX_BONE_LENGTH = 2;

const DEVICE = /^\/VMC\/Ext\/(Hmd|Con|Tra)\/Pos(\/Local)?$/;
/** The rest of the protocol: status, buttons, cameras, lights and settings. */
const UNUSED =
  /^\/VMC\/(Thru\/|Ext\/(OK|T|Hmd|Con|Tra|Cam|Key|Midi|Light|Rcv|VRM|Remote|Opt|Set|Setting|Config)(\/|$))/;

/** By Unity's name in lower case. Its thumb is Proximal, Intermediate and Distal. */
const BONES = new Map(
  BONE_NAMES.map((name, bone) => [
    name.replace('ThumbProximal', 'ThumbIntermediate').replace('Metacarpal', 'Proximal').toLowerCase(),
    bone,
  ]),
);

export function readVmcPacket(bytes: Uint8Array): VmcPacket {
  const packet: VmcPacket = { messages: [], drops: [] };
  readElement(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), packet, 0);
  return packet;
}

/** Bundles are opened here, since osc-min passes over their bad messages in silence and nests without limit. */
function readElement(bytes: Buffer, packet: VmcPacket, depth: number): void {
  const { messages, drops } = packet;
  if (!BUNDLE_TAG.equals(bytes.subarray(0, BUNDLE_TAG.length))) {
    const message = readMessage(bytes);
    if (typeof message === 'string') drops.push(message);
    else if (message) messages.push(message);
    return;
  }
  if (depth === MAX_DEPTH) return void drops.push('malformed');
  if (bytes.length < BUNDLE_HEADER_BYTES) return void drops.push('short');
  for (let at = BUNDLE_HEADER_BYTES; at < bytes.length;) {
    const end = at + 4 > bytes.length ? Infinity : at + 4 + bytes.readUInt32BE(at);
    if (end > bytes.length) return void drops.push('short');
    if (end - at - 4 < SHORTEST_MESSAGE) return void drops.push('malformed');
    readElement(bytes.subarray(at + 4, end), packet, depth + 1);
    at = end;
  }
}

function readMessage(bytes: Buffer): VmcMessage | DropCause | undefined {
  if (bytes.length < SHORTEST_MESSAGE) return 'short';
  if (bytes.toString('latin1', 0, 1) !== '/') return 'unknown';
  let message;
  try {
    message = fromBuffer(bytes) as OscMessageOutput;
  } catch (error) {
    return error instanceof RangeError ? 'short' : 'malformed';
  }
  const { address, args } = message;
  const name = args[0]?.type === 'string' ? args[0].value : undefined;
  switch (address) {
    case '/VMC/Ext/Blend/Apply':
      return { kind: 'apply' };
    case '/VMC/Ext/Blend/Val': {
      const numbers = numbersOf(args, 1);
      if (typeof numbers === 'string') return numbers;
      return name === undefined ? 'malformed' : { kind: 'blend', name, weight: numbers[0] };
    }
    case '/VMC/Ext/Root/Pos': {
      const transform = name === undefined ? 'malformed' : transformOf(args, MAX_TRAVEL);
      return typeof transform === 'string' ? transform : { kind: 'root', ...transform };
    }
    case '/VMC/Ext/Bone/Pos': {
      if (name === undefined) return 'malformed';
      const bone = BONES.get(name.toLowerCase());
      if (bone === undefined) return 'unknown';
      const transform = transformOf(args, bone === 0 ? MAX_TRAVEL : MAX_BONE_LENGTH);
      return typeof transform === 'string' ? transform : { kind: 'bone', bone, ...transform };
    }
    default: {
      const [, device, local] = DEVICE.exec(address) ?? [];
      if (!device) return UNUSED.test(address) ? undefined : 'unknown';
      if (name === undefined) return 'malformed';
      const transform = transformOf(args, MAX_TRAVEL);
      if (typeof transform === 'string') return transform;
      return {
        kind: 'device',
        device: device as DeviceMessage['device'],
        serial: name,
        isRaw: !!local,
        ...transform,
      };
    }
  }
}

/** The numbers after the name. The protocol says to ignore any more. */
function numbersOf(args: OscArgOutputOrArray[], count: number): number[] | DropCause {
  if (args.length <= count) return 'short';
  const numbers = args.slice(1, 1 + count).map(({ value }) => value);
  if (!numbers.every((value) => typeof value === 'number')) return 'malformed';
  return numbers.every((value) => Number.isFinite(Math.fround(value))) ? numbers : 'non-finite';
}

function transformOf(args: OscArgOutputOrArray[], reach: number): Transform | DropCause {
  const numbers = numbersOf(args, 7);
  if (typeof numbers === 'string') return numbers;
  const [x, y, z, qx, qy, qz, qw] = numbers;
  if (Math.hypot(x, y, z) > reach || Math.hypot(qx, qy, qz, qw) < 1e-3) return 'malformed';
  // Unity is left-handed, with a person's left at -X.
  return { position: vec3.create(-x, y, z), rotation: quat.from([qx, -qy, -qz, qw]) };
}
