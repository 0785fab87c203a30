import { TrackerKind, TrackingSample } from '@kinroom/solver-worker';
import { expect, test } from 'vitest';
import { DEFAULT_GRIP_OFFSET } from './grip-offset.ts';
import { XrReader } from './xr-reader.ts';

const transform = { position: { x: 0, y: 1, z: 0 }, orientation: { x: 0, y: 0, z: 0, w: 1 } };
const inputSources = [{ handedness: 'left', gripSpace: {}, targetRayMode: 'tracked-pointer' }];

/** Returns what tracks the head and the left wrist, after so many tenths of a second. */
function headset() {
  const [reader, sample, space] = [
    new XrReader(DEFAULT_GRIP_OFFSET),
    new TrackingSample(),
    new EventTarget(),
  ];
  return (tenths, emulatedPosition, visibilityState = 'visible') => {
    const getPose = () => ({ transform, emulatedPosition });
    const frame = { getPose, getViewerPose: getPose, session: { inputSources, visibilityState } };
    for (let i = 0; i < tenths; i++) reader.read(frame, space, 0.1, sample);
    return [sample.head.kind, sample.hands[0].wrist.kind];
  };
}

const TRACKED = [TrackerKind.device, TrackerKind.controller];
const HEAD_ONLY = [TrackerKind.device, TrackerKind.lost];

test('a controller whose position is guessed for over half a second is lost, unless it never had one', () => {
  const after = headset();
  expect([after(20, true), after(1, false), after(4, true)]).toEqual([TRACKED, TRACKED, TRACKED]);
  expect([after(2, true), after(1, false)]).toEqual([HEAD_ONLY, TRACKED]);
});

test("behind the system's menu there is a head and no hands", () => {
  expect(headset()(1, false, 'visible-blurred')).toEqual(HEAD_ONLY);
});
