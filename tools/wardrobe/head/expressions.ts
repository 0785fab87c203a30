// The face's morph targets, each as the offset that it gives a vertex.

import { FACE_CHANNELS, clamp, smoothstep } from '@kinroom/core';
import { Vector3 } from 'three';
import { MOUTH_HALF_WIDTH, MOUTH_UP, type FaceVertex, type Feature } from './feature.ts';
import { EYES, bump, onFace } from './skull.ts';

/** A vertex as a shape sees it. For a shape of the right side, x is mirrored. */
interface Place extends Feature {
  x: number;
  /** Metres above the eyes. */
  up: number;
  z: number;
}
type Shape = (place: Place) => Vector3;

const HINGE = { up: -0.03, z: -0.005 };
const JAW_ANGLE = 0.23;

/** Millimetres, by a share. */
const move = (x: number, y: number, z: number, share: number) =>
  new Vector3(x, y, z).multiplyScalar(share / 1000);
const sum = (...offsets: Vector3[]) => offsets.reduce((total, offset) => total.add(offset), new Vector3());

function near(place: Place, x: number, up: number, width: number, height = width): number {
  return place.kind === 'skin' && place.z > 0.03 ? bump((place.x - x) / width, (place.up - up) / height) : 0;
}

/** 1 on the shape's own side of the mouth. Left and right sum to 1. */
const ownSide = ({ x }: Place) => smoothstep(-0.014, 0.014, x);
const outward = ({ x }: Place) => clamp(x / MOUTH_HALF_WIDTH, -1.2, 1.2);
const corner = (place: Place) =>
  near(place, MOUTH_HALF_WIDTH - 0.002, MOUTH_UP + 0.003, 0.044, 0.032) * clamp(outward(place), 0, 1) ** 1.8;
const mouth = (place: Place) => Math.max(place.lip ?? 0, 0.8 * near(place, 0, MOUTH_UP, 0.056, 0.028));
const lipMiddle = (place: Place) => (place.lip ?? 0) * Math.max(0, 1 - outward(place) ** 2);
const upperLip = (place: Place) => lipMiddle(place) * smoothstep(0.45, 0.2, place.jaw);
const lowerLip = (place: Place) => lipMiddle(place) * smoothstep(0.4, 0.7, place.jaw);
const cheek = (place: Place) => (place.withLids ? 0 : near(place, 0.044, -0.036, 0.032, 0.024));

function openJaw({ up, z }: Place, share: number): Vector3 {
  const arm = new Vector3(0, up - HINGE.up, z - HINGE.z);
  return arm.clone().applyAxisAngle({ x: 1, y: 0, z: 0 }, JAW_ANGLE).sub(arm).multiplyScalar(share);
}

function lidsAt(upper: number, lower: number): Shape {
  return ({ x, withLids }) =>
    withLids && x > 0 ? withLids(upper, lower).sub(withLids(1, 1)) : new Vector3();
}

/** Slides a brow over the forehead by millimetres, at its inner and its outer end. */
function browBy(inward: number, innerUp: number, outerUp: number): Shape {
  return ({ kind, x, up }) => {
    if (kind !== 'brow' || x < 0) return new Vector3();
    const along = smoothstep(0.01, 0.056, x);
    const rise = innerUp + (outerUp - innerUp) * along;
    return onFace(x - (inward * (1 - along)) / 1000, up + rise / 1000).sub(onFace(x, up));
  };
}

function mirrored(shape: Shape): Shape {
  return (place) => shape({ ...place, x: -place.x }).multiply({ x: -1, y: 1, z: 1 });
}

/** Shapes that come in a pair, as they are on the left. */
const PAIRED: Record<string, Shape> = {
  eyeBlink: lidsAt(-0.03, 0),
  // The eye bones turn the eyes. These shapes make the lids follow.
  eyeLookDown: lidsAt(0.72, 1.25),
  eyeLookUp: lidsAt(1.16, 0.75),
  eyeLookIn: (place) => move(-0.7, 0, 0.3, lidsAt(0, 0)(place).length() / 0.014),
  eyeLookOut: (place) => move(0.7, 0, 0.3, lidsAt(0, 0)(place).length() / 0.014),
  eyeSquint: lidsAt(0.88, 0.1),
  eyeWide: lidsAt(1.24, 1.3),
  jaw: (place) => move(8, 0, 0, place.jaw),
  mouth: (place) => move(9, 0, -2.5 * outward(place), mouth(place)),
  mouthSmile: (place) =>
    sum(
      move(6, 6.5, -3.5, corner(place)),
      move(0, 2.4, 0, upperLip(place) * ownSide(place)),
      move(0, -3.4, -0.6, Math.sqrt(lowerLip(place)) * (place.lip ?? 0) * ownSide(place)),
      move(1.5, 2.5, 2.2, cheek(place)),
      lidsAt(0.97, 0.6)(place),
    ),
  mouthFrown: (place) => move(1, -9, -1.5, corner(place)),
  mouthDimple: (place) => move(4, 1, -4, corner(place)),
  mouthStretch: (place) =>
    sum(move(7, -3, -3.5, corner(place)), move(0, -2, 0, lowerLip(place) * ownSide(place))),
  mouthPress: (place) =>
    sum(
      move(2, 0, -1, corner(place)),
      move(0, 300 * (MOUTH_UP - place.up), -1.2, lipMiddle(place) * ownSide(place)),
    ),
  mouthLowerDown: (place) => move(0, -5.5, 0.6, lowerLip(place) * ownSide(place)),
  mouthUpperUp: (place) => move(0, 4.5, 0.8, upperLip(place) * ownSide(place)),
  browDown: (place) => sum(browBy(3, -7, -2)(place), lidsAt(0.9, 1)(place)),
  browOuterUp: browBy(0, 2, 8),
  cheekSquint: (place) => sum(move(0, 3, 2, cheek(place)), lidsAt(1, 0.45)(place)),
  noseSneer: (place) =>
    sum(move(0.5, 3.5, 0.5, near(place, 0.012, -0.034, 0.018)), browBy(1, -2.5, 0)(place)),
};

/** Narrowing the mouth also levels its resting smile. */
const rounded = (place: Place, narrower: number, forward: number) =>
  move(-narrower * outward(place), -0.5 * narrower * outward(place) ** 2, forward, mouth(place));
const tonguePart = ({ kind }: Place) => (kind === 'tongue' ? 1 : 0);
const tongueTip = (place: Place) => tonguePart(place) * smoothstep(0.06, 0.08, place.z);

const SINGLE: Record<string, Shape> = {
  jawForward: (place) => move(0, 0, 6, place.jaw),
  jawOpen: (place) => sum(openJaw(place, place.jaw), rounded(place, 1.5, 0)),
  // As in ARKit, it shuts the lips over a jaw that is open by as much.
  mouthClose: (place) => openJaw(place, (place.lip ?? 0) * (0.3 - place.jaw)),
  mouthFunnel: (place) =>
    sum(rounded(place, 7, 5), move(0, 3.5, 1.5, upperLip(place)), move(0, -4, 1.5, lowerLip(place))),
  mouthPucker: (place) => sum(rounded(place, 11, 6), move(0, 0, 2, lipMiddle(place))),
  mouthRollLower: (place) => move(0, 500 * (MOUTH_UP - place.up) + 0.5, -2.6, lowerLip(place)),
  mouthRollUpper: (place) => move(0, 500 * (MOUTH_UP - place.up), -2.6, upperLip(place)),
  mouthShrugLower: (place) =>
    sum(move(0, 2.5, 2.5, lowerLip(place)), move(0, 2, 1.5, near(place, 0, -0.084, 0.028, 0.018))),
  mouthShrugUpper: (place) => move(0, 2.5, 1.5, upperLip(place)),
  browInnerUp: (place) => sum(browBy(0, 8, 1)(place), mirrored(browBy(0, 8, 1))(place)),
  cheekPuff: (place) =>
    move(10 * Math.sign(place.x), 0, 8, near({ ...place, x: Math.abs(place.x) }, 0.048, -0.056, 0.036)),
  tongueOut: (place) =>
    sum(
      move(0, 6, 14, tonguePart(place)),
      move(0, -7, 12, tongueTip(place)),
      move(0, -5, 0, lowerLip(place)),
    ),
};

const ARKIT: Record<string, Shape> = { ...SINGLE };
for (const [name, shape] of Object.entries(PAIRED)) {
  ARKIT[`${name}Left`] = shape;
  ARKIT[`${name}Right`] = mirrored(shape);
}

const MIXABLE: Record<string, Shape> = {
  ...SINGLE,
  ...Object.fromEntries(
    Object.entries(PAIRED).map(([name, shape]) => [
      name,
      (place: Place) => shape(place).add(mirrored(shape)(place)),
    ]),
  ),
  tongueUp: (place) => move(0, 7, 2, tongueTip(place)),
};

/** Each viseme as a mix. A paired shape stands for both its sides. Silence is the face at rest. */
const VISEMES: Record<string, Record<string, number>> = {
  sil: {},
  PP: { mouthPress: 0.8, mouthRollLower: 0.4, mouthRollUpper: 0.4 },
  FF: { mouthRollLower: 0.9, mouthUpperUp: 0.7, mouthStretch: 0.15 },
  TH: { jawOpen: 0.25, mouthUpperUp: 0.4, tongueOut: 0.45, tongueUp: 0.4 },
  DD: { jawOpen: 0.25, mouthUpperUp: 0.35, mouthStretch: 0.2, tongueUp: 1 },
  kk: { jawOpen: 0.33, mouthUpperUp: 0.3, mouthStretch: 0.3 },
  CH: { jawOpen: 0.08, mouthFunnel: 0.75, mouthUpperUp: 0.3 },
  SS: { jawOpen: 0.04, mouthUpperUp: 0.5, mouthLowerDown: 0.6, mouthDimple: 0.7 },
  nn: { jawOpen: 0.18, mouthUpperUp: 0.3, mouthLowerDown: 0.2, tongueUp: 0.9 },
  RR: { jawOpen: 0.15, mouthFunnel: 0.45, mouthPucker: 0.25 },
  aa: { jawOpen: 0.75, mouthUpperUp: 0.35 },
  E: { jawOpen: 0.36, mouthUpperUp: 0.45, mouthDimple: 0.7, mouthLowerDown: 0.2 },
  ih: { jawOpen: 0.18, mouthUpperUp: 0.4, mouthDimple: 0.9, mouthLowerDown: 0.4 },
  oh: { jawOpen: 0.5, mouthFunnel: 0.6, mouthPucker: 0.3 },
  ou: { jawOpen: 0.24, mouthFunnel: 0.25, mouthPucker: 0.9 },
};

function mixOf(weights: Record<string, number>): Shape {
  return (place) =>
    sum(...Object.entries(weights).map(([name, weight]) => MIXABLE[name](place).multiplyScalar(weight)));
}

function forVertices(shape: Shape) {
  return ({ position: { x, y, z }, feature }: FaceVertex) =>
    feature ? shape({ ...feature, x, up: y - EYES.y, z }) : new Vector3();
}

export const EXPRESSIONS = new Map([
  ...FACE_CHANNELS.arkit.map((name) => [name, forVertices(ARKIT[name])] as const),
  ...FACE_CHANNELS.visemes.map((name) => [`viseme_${name}`, forVertices(mixOf(VISEMES[name]))] as const),
]);
