import { Ray, Triangle, Vector3 } from 'three';
import { mix } from './rig.ts';
import { across, around, sheet, tube, type Surface, type Vertex } from './surface.ts';

/** Gives the place of a surface that lies at `x` and `y` of a view, `lift` metres toward the viewer. */
export type Projector = (x: number, y: number, lift: number) => Vertex;
export type Point = readonly [x: number, y: number];

/** The view is from the front, turned by `turn` toward the left side. What is laid on takes the surface's weights. */
export function projector(surface: Surface, turn = 0): Projector {
  const toViewer = new Vector3(Math.sin(turn), 0, Math.cos(turn));
  const right = new Vector3(toViewer.z, 0, -toViewer.x);
  const triangles = surface.flatMap(({ corners }) =>
    corners.slice(2).map((corner, index) => [corners[0], corners[index + 1], corner]),
  );
  return (x, y, lift) => {
    const ray = new Ray(
      toViewer
        .clone()
        .addScaledVector(right, x + 1e-7)
        .setY(y),
      toViewer.clone().negate(),
    );
    const [nearest] = triangles
      .flatMap(([a, b, c]) => {
        const point = ray.intersectTriangle(a.position, b.position, c.position, true, new Vector3());
        return point ? [{ a, b, c, point }] : [];
      })
      .toSorted((one, other) => other.point.dot(toViewer) - one.point.dot(toViewer));
    if (!nearest) throw new Error(`A detail at ${x}, ${y} lies off its garment.`);
    const { a, b, c, point } = nearest;
    const shares = Triangle.getBarycoord(point, a.position, b.position, c.position, new Vector3())!;
    return {
      position: point.addScaledVector(toViewer, lift).addScaledVector(right, -1e-7),
      weights: mix(mix(a.weights, b.weights, shares.y / (shares.x + shares.y || 1)), c.weights, shares.z),
    };
  };
}

/** A raised patch with an anticlockwise outline and a bevelled edge. */
export function patch(
  project: Projector,
  outline: readonly Point[],
  lift: number,
  colour: number,
  edge = colour,
): Surface {
  const [midX, midY] = [0, 1].map(
    (axis) => outline.reduce((sum, point) => sum + point[axis], 0) / outline.length,
  );
  const ring = (inset: number, height: number) =>
    outline.map(([x, y]) => {
      const size = 1 - inset / Math.hypot(x - midX, y - midY);
      return project(midX + (x - midX) * size, midY + (y - midY) * size, height);
    });
  return [
    ...tube([ring(0, 0), ring(0.006, lift)], edge),
    ...tube([ring(0.006, lift), [project(midX, midY, lift)]], colour),
  ];
}

export function disc(
  project: Projector,
  [x, y]: Point,
  radius: number,
  lift: number,
  colour: number,
  sides = 7,
): Surface {
  const rim = around(sides, (angle) =>
    project(x + radius * Math.cos(angle), y + radius * Math.sin(angle), lift),
  );
  return tube([rim, [project(x, y, lift + 0.001)]], colour);
}

/** A ridge along a straight line of the view. */
export function cord(
  project: Projector,
  from: Point,
  to: Point,
  halfWidth: number,
  steps: number,
  colour: number,
): Surface {
  const [alongX, alongY] = [to[0] - from[0], to[1] - from[1]];
  const scale = halfWidth / Math.hypot(alongX, alongY);
  const rows = across(steps, (fraction) =>
    [-1, 0, 1].map((side) =>
      project(
        from[0] + alongX * fraction + side * alongY * scale,
        from[1] + alongY * fraction - side * alongX * scale,
        side === 0 ? 0.005 : 0.0012,
      ),
    ),
  );
  return sheet(rows, colour);
}
