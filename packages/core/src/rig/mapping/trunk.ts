import * as vec3 from '../../math/vec3.ts';
import type { Body } from './body.ts';
import { along } from './geometry.ts';
import { best } from './scoring.ts';
import { ancestors, between, commonAncestor, isPlain, isWithin, span, type Bone } from './skeleton.ts';

export type Trunk = Partial<Record<'hips' | 'spine' | 'chest' | 'upperChest' | 'neck', Bone>>;

const isNamed = (bone: Bone, part: string): boolean => bone.parts[0] === part && isPlain(bone);

/** The bones from the hips up to, but without, the head. */
export function findTrunk(body: Body, head: Bone): Trunk {
  const hips = body.legs ? findHips(body, head) : findLeglessHips(body, head);
  if (!hips) return {};
  const heightOf = (bone: Bone): number => along(body.up, hips.position, bone.position) / body.torso;
  const top = isWithin(head, hips) ? hips : commonAncestor(hips, head);
  const path = between(top, head).filter(
    (bone) => heightOf(bone) > -0.04 && !isNamed(bone, 'hips') && !bone.isTip,
  );

  const { back, neck } = splitAtNeck(body, head, path);
  const middle = back.length > 2 ? back[back.length >> 1] : back[1];
  return { hips, spine: back[0], chest: middle, upperChest: back.length > 2 ? back.at(-1) : undefined, neck };
}

function findHips({ legs, pelvis, torso, bones }: Body, head: Bone): Bone | undefined {
  const [{ root: thigh, length }, { root: otherThigh }] = legs!.limbs;
  const distanceOf = (bone: Bone): number => vec3.distance(bone.position, pelvis!);
  const isNear = (bone: Bone): boolean => distanceOf(bone) < Math.max(0.5 * length, 0.4 * torso);
  const legFork = commonAncestor(thigh, otherThigh);
  const fork = legFork && commonAncestor(legFork, head);

  if (fork && isNear(fork)) {
    // 3ds Max hangs the thighs from the first spine bone, whose parent is the pelvis.
    const { parent } = fork;
    if (!parent || isNamed(fork, 'hips') || !isNear(parent) || parent.kind) return fork;
    const parentIsNearer = distanceOf(fork) > 0.1 * torso && distanceOf(parent) < 0.4 * distanceOf(fork);
    const parentIsNamed = isNamed(parent, 'hips') && isNamed(fork, 'spine');
    return parentIsNamed || (parentIsNearer && (parent.weighted || !fork.weighted)) ? parent : fork;
  }

  // The legs and the spine meet only at a root on the floor, or nowhere.
  const candidates = [
    ...ancestors(head),
    ...ancestors(thigh),
    ...bones.filter((bone) => isNamed(bone, 'hips')),
  ];
  return best(
    candidates.filter((bone) => isNear(bone) && !bone.side),
    (bone) =>
      Number(isNamed(bone, 'hips')) +
      2 * Number(bone.weighted) +
      Number(isWithin(head, bone)) / 2 -
      distanceOf(bone) / torso,
  );
}

function findLeglessHips(body: Body, head: Bone): Bone | undefined {
  const path = ancestors(head).reverse();
  const named = path.find((bone) => isNamed(bone, 'hips'));
  if (named) return named;
  const firstWeighted = path.find((bone) => bone.weighted);
  if (body.shoulders && firstWeighted) return firstWeighted;
  // A root on the floor is farther from the hips than they are from the head.
  const next = path
    .slice(0, body.shoulders ? -1 : -2)
    .find((bone) => span(path[0], bone) > 0.01 * body.torso);
  return next && span(path[0], next) > span(next, head) ? next : path.at(0);
}

function splitAtNeck(body: Body, head: Bone, path: Bone[]): { back: Bone[]; neck?: Bone } {
  const { arms, shoulders, up, torso } = body;
  const namedNeck = path.find((bone) => isNamed(bone, 'neck'));
  const upTo = (neck: Bone | undefined): Bone[] => (neck ? path.slice(0, path.indexOf(neck)) : path);
  if (!arms || !shoulders) {
    const last = path.length > 1 ? path.at(-1) : undefined;
    const neck = namedNeck ?? (last?.parts[0] === 'spine' ? undefined : last);
    return { back: upTo(neck), neck };
  }

  const heightOf = (bone: Bone): number => along(up, shoulders, bone.position) / torso;
  const fork = commonAncestor(arms.limbs[0].root, head);
  const carrier = fork && path.includes(fork) ? fork : path.findLast((bone) => heightOf(bone) < -0.02);
  const above = path.slice(carrier ? path.indexOf(carrier) + 1 : 0);
  // 3ds Max hangs the clavicles from the neck.
  const carrierIsNeck =
    carrier &&
    carrier !== path[0] &&
    !isNamed(carrier, 'spine') &&
    heightOf(carrier) > (above.length > 0 ? 0.12 : 0);
  const neck = namedNeck ?? (carrierIsNeck ? carrier : above.find((bone) => heightOf(bone) > -0.3));
  return { back: upTo(neck).filter((bone) => !above.includes(bone)), neck };
}
