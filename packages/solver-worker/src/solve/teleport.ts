/** A move this long and this fast is a teleport. */
const TELEPORT_METRES = 0.25;
const TELEPORT_METRES_A_SECOND = 15;

export function isTeleport(metres: number, seconds: number): boolean {
  return metres > TELEPORT_METRES && metres > TELEPORT_METRES_A_SECOND * seconds;
}
