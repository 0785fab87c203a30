import { Codebook } from './codebook.ts';
import { FAR_TABLES, MID_TABLES, NEAR_TABLES } from './tables.generated.ts';

export const NEAR = new Codebook(NEAR_TABLES);
export const MID = new Codebook(MID_TABLES);
export const FAR = new Codebook(FAR_TABLES);
