// Packets as the senders' apps lay them out, built with none of the bridge's code.
import { createSocket } from 'node:dgram';
import { startKinroom } from './cli.ts';

const int = (value) => {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(value);
  return bytes;
};
const float = (value) => {
  const bytes = Buffer.alloc(4);
  bytes.writeFloatBE(value);
  return bytes;
};

/** Places among Live Link Face's 61 values. */
export const At = {
  blinkLeft: 0,
  blinkRight: 7,
  jawOpen: 17,
  smileLeft: 23,
  smileRight: 24,
  headYaw: 52,
  leftEyeYaw: 55,
  rightEyeYaw: 58,
};

/** `values` are by place. With none, the packet says that there is no face. */
export function liveLinkPacket(values, subject = 'iPhone', device = '0F1E2D3C-4B5A-6978-8796-A5B4C3D2E1F0') {
  const texts = [device, subject].flatMap((text) => [int(Buffer.byteLength(text)), Buffer.from(text)]);
  const head = [Buffer.of(6), ...texts, int(1234), float(0.5), int(60), int(1)];
  if (!values) return Buffer.concat(head);
  return Buffer.concat([
    ...head,
    Buffer.of(61),
    ...Array.from({ length: 61 }, (_, i) => float(values[i] ?? 0)),
  ]);
}

const padded = (text) => Buffer.concat([Buffer.from(text), Buffer.alloc(4 - (Buffer.byteLength(text) % 4))]);

export function osc(address, ...args) {
  const tags = args.map((arg) => (typeof arg === 'string' ? 's' : 'f')).join('');
  const values = args.map((arg) => (typeof arg === 'string' ? padded(arg) : float(arg)));
  return Buffer.concat([padded(address), padded(`,${tags}`), ...values]);
}

export const bundle = (...elements) =>
  Buffer.concat([
    padded('#bundle'),
    int(0),
    int(1),
    ...elements.flatMap((bytes) => [int(bytes.length), bytes]),
  ]);

/** In Unity's axes: facing +Z, with the left at -X. It has no upper chest and no toes. */
const LEFT = {
  Eye: ['Head', -0.03, 0.06, 0.08],
  Shoulder: ['Chest', -0.03, 0.2, 0],
  UpperArm: ['Shoulder', -0.13, 0, 0],
  LowerArm: ['UpperArm', -0.3, 0, 0],
  Hand: ['LowerArm', -0.24, 0, 0],
  ThumbProximal: ['Hand', -0.02, -0.01, 0.02],
  ThumbIntermediate: ['ThumbProximal', -0.025, 0, 0.025],
  IndexProximal: ['Hand', -0.09, 0, 0.025],
  IndexIntermediate: ['IndexProximal', -0.04, 0, 0],
  MiddleProximal: ['Hand', -0.095, 0, 0],
  LittleProximal: ['Hand', -0.08, 0, -0.035],
  UpperLeg: ['Hips', -0.09, -0.05, 0],
  LowerLeg: ['UpperLeg', 0, -0.42, 0],
  Foot: ['LowerLeg', 0, -0.4, 0],
};

/** By name: the parent, and the offset from it. */
export const UNITY_BONES = {
  Hips: [undefined, 0, 0.95, 0],
  Spine: ['Hips', 0, 0.1, 0],
  Chest: ['Spine', 0, 0.13, 0],
  Neck: ['Chest', 0, 0.25, 0],
  Head: ['Neck', 0, 0.09, 0],
};
for (const [side, sign] of Object.entries({ Left: 1, Right: -1 })) {
  for (const [part, [parent, x, y, z]] of Object.entries(LEFT))
    UNITY_BONES[side + part] = [parent in LEFT ? side + parent : parent, sign * x, y, z];
}

/** Unity's quaternion for a turn about `x`, `y` or `z`. */
export function turn(axis, degrees) {
  const half = (degrees * Math.PI) / 360;
  return [...['x', 'y', 'z'].map((name) => (name === axis ? Math.sin(half) : 0)), Math.cos(half)];
}

/** The left hand high, and the right one low. */
export const LEFT_ARM_UP = { LeftUpperArm: turn('z', -60), RightUpperArm: turn('z', -70) };

export const vmcBones = (rotations = {}, size = 1) =>
  Object.entries(UNITY_BONES).map(([name, [, ...offset]]) =>
    osc(
      '/VMC/Ext/Bone/Pos',
      name,
      ...offset.map((metres) => metres * size),
      ...(rotations[name] ?? [0, 0, 0, 1]),
    ),
  );

export const vmcBlends = (weights) => [
  ...Object.entries(weights).map(([name, weight]) => osc('/VMC/Ext/Blend/Val', name, weight)),
  osc('/VMC/Ext/Blend/Apply'),
];

/** Starts `kinroom bridge` on free loopback ports. What is put in `streams` is sent to it 60 times a second. */
export async function startBridge(whenFinished, url, room, ...flags) {
  const ports = ['--host', '127.0.0.1', '--live-link-port', 0, '--vmc-port', 0];
  const bridge = startKinroom('bridge', '--url', url, '--room', room, ...ports, ...flags);
  const { child, output, done } = bridge;
  whenFinished(() => void child.kill('SIGKILL'));
  const listening = new Promise((resolve) =>
    child.stdout.on('data', () => /VMC: send to.*\n/.test(output.stdout) && resolve(true)),
  );
  if ((await Promise.race([listening, done])) !== true) throw new Error(output.stderr);

  const [liveLink, vmc] = Array.from(output.stdout.matchAll(/UDP port (\d+)/g), (match) => Number(match[1]));
  const socket = createSocket('udp4').bind(0, '127.0.0.1');
  const send = (protocol, bytes) => socket.send(bytes, { liveLink, vmc }[protocol], '127.0.0.1');
  const streams = { liveLink: [], vmc: [] };
  const timer = setInterval(() => {
    for (const [protocol, packets] of Object.entries(streams))
      for (const bytes of packets) send(protocol, bytes);
  }, 1000 / 60);
  whenFinished(() => (clearInterval(timer), void socket.close()));
  return { ...bridge, ports: { liveLink, vmc }, send, streams };
}
