/** Far beyond any scene, and small enough that distances between such points stay finite. */
const MAX_COORDINATE = 1e9;

/** Whether a client has sent a list of `count` numbers that the relay can work with. */
export function areCoordinates(value: unknown, count: number): boolean {
  return (
    Array.isArray(value) &&
    value.length === count &&
    value.every((each) => Number.isFinite(each) && Math.abs(each) < MAX_COORDINATE)
  );
}
