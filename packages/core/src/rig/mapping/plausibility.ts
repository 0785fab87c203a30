import * as vec3 from '../../math/vec3.ts';
import { pointing, type Body } from './body.ts';
import { along, centre, direction } from './geometry.ts';

/** Below this, the best reading of a skeleton is still no person. */
const LOWEST_SCORE = 2;

/** Why the body cannot be a person's, if it cannot. */
export function implausibility(body: Body): string | undefined {
  const { arms, legs, up } = body;
  if (body.score < LOWEST_SCORE) return 'found no pair of arms or legs on a spine';
  if (!legs) {
    const areLegs = arms!.limbs.every(({ root }) => root.parts.includes('upperLeg'));
    return areLegs ? 'found no arms, and no legs that extend from the spine' : undefined;
  }
  const [one, other] = legs.limbs.map((leg) => direction(leg.root.position, leg.endPosition));
  if (vec3.dot(one, other) < 0) return 'found no legs that extend from the spine';
  if (!arms?.limbs[0].upper || pointing(legs, up) < -0.55) return undefined;

  const [hands, feet] = [arms, legs].map(({ limbs }) => centre(limbs.map((limb) => limb.endPosition)));
  const toGround = direction(body.pelvis!, feet);
  const handsAboveGround = along(toGround, hands, feet) / legs.limbs[0].length;
  if (pointing(arms, toGround) > 0.7 && handsAboveGround < 0.45) {
    return 'it stands on four legs, with no upright spine and no arms';
  }
  // Someone sitting on the floor has legs like this, but only names can tell that from an animal.
  const areNamed = legs.limbs.every(({ root }) => root.parts.includes('upperLeg'));
  return areNamed ? undefined : 'found no legs that extend from the spine';
}
