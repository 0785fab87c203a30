import { Vector3, type BufferGeometry } from 'three';
import { EYES, onHead } from '../head/skull.ts';
import { fixed } from '../modelling/colours.ts';
import { toGeometry } from '../modelling/geometry.ts';
import { around, squared, tube, withRightSide, type Surface } from '../modelling/surface.ts';

const FRAME = fixed(0x3a2a28);

/** A three-sided wire through `points`. `flat` is a direction that the wire never takes. */
function wire(points: readonly Vector3[], flat: Vector3, radius: number, isClosed = false): Surface {
  const rings = points.map((point, index) => {
    const neighbour = (step: number) =>
      isClosed ? points.at((index + step) % points.length)! : (points[index + step] ?? point);
    const sideways = neighbour(1).clone().sub(neighbour(-1)).cross(flat).normalize();
    return around(3, (angle) =>
      onHead(
        point
          .clone()
          .addScaledVector(flat, radius * Math.cos(angle))
          .addScaledVector(sideways, radius * Math.sin(angle)),
      ),
    );
  });
  return tube(isClosed ? [...rings, rings[0]] : rings, FRAME);
}

export function createGlasses(level: number): BufferGeometry {
  const at = (x: number, y: number, z: number) => new Vector3(x, y, z).add(EYES);
  const inFront = (x: number, y: number) => at(x, y, 0.033 - 2.6 * x * x);
  const radius = 0.0021 + 0.0005 * level;
  const forward = new Vector3(0, 0, 1);
  const rim = around([14, 8, 5][level], (angle) =>
    inFront(0.035 + 0.026 * squared(Math.cos(angle), 2.3), -0.002 + 0.022 * squared(Math.sin(angle), 2.3)),
  );
  const bridge = wire([inFront(0, 0.005), inFront(0.01, 0.003)], forward, radius);
  const arm = wire(
    [inFront(0.06, 0.004), at(0.077, 0.005, 0.01), at(0.092, 0.006, -0.035), at(0.093, 0.004, -0.085)],
    new Vector3(0, 1, 0),
    radius,
  );
  return toGeometry(
    withRightSide([...wire(rim, forward, radius, true), ...(level < 2 ? [...bridge, ...arm] : [])]),
  );
}
