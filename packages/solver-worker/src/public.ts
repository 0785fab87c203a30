// `kinroom/solver`. Whatever is here must keep working; the other workspaces import index.ts.

export type { BodySettings } from './calibration/settings.ts';
export { createEngine, type Engine, type EngineKind } from './learned/engine.ts';
export { loadWeights, type Weights } from './learned/weights.ts';
export type { SolverOptions } from './solver/body-solver.ts';
export { TrackingSolver, solveTracking } from './solver/solve-tracking.ts';
