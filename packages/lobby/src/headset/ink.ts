import { COLOURS } from '../world/plan.ts';

/** The page's colours, and two that stand out against the room. */
export const INK = { ...COLOURS, go: 0x19d3c5, stop: 0xff3b45 };
