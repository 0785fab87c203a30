import type { Object3D } from 'three';

export interface Probe {
  copiesOfThree: number;
  scenes: Object3D[];
  /** Milliseconds from the start of navigation until someone else's avatar has been in two places. */
  movedAt?: number;
}

/** Runs in a page before its scripts. It needs nothing of the app: three.js tells its devtools of each scene. */
export function installProbe(): void {
  const probe: Probe = { copiesOfThree: 0, scenes: [] };
  const devtools = new EventTarget();
  Object.assign(window, { probe, __THREE_DEVTOOLS__: devtools });
  devtools.addEventListener('register', () => probe.copiesOfThree++);
  devtools.addEventListener('observe', (event) => {
    const { detail } = event as CustomEvent<Object3D>;
    if ('isScene' in detail) probe.scenes.push(detail);
  });
  const firstPlaces = new Map<Object3D, string>();
  (function look(): void {
    for (const child of probe.scenes.flatMap(({ children }) => children)) {
      if (!('firstPerson' in child) || child.firstPerson) continue;
      const place = child.position.toArray().join();
      if (!firstPlaces.has(child)) firstPlaces.set(child, place);
      else if (firstPlaces.get(child) !== place) probe.movedAt ??= performance.now();
    }
    if (!probe.movedAt) requestAnimationFrame(look);
  })();
}
