import { Codebook } from './codebook.ts';
import { FAR_TABLES, MID_TABLES, NEAR_TABLES } from './tables.generated.ts';

export const NEAR = new Codebook(NEAR_TABLES);
export const MID = new Codebook(MID_TABLES);
export const FAR = new Codebook(FAR_TABLES);

/** The tiers that are streams, and so can be written to a file. */
export type StreamTier = 'near' | 'mid' | 'far';

export const CODEBOOKS: Readonly<Record<StreamTier, Codebook>> = { near: NEAR, mid: MID, far: FAR };
