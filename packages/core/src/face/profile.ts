/** The weight becomes weight × `multiplier`, kept between `min` and `max`. */
export interface ExpressionModifier {
  /** The least weight, from 0 to 1. @default 0 */
  min?: number;
  /** The greatest weight, from 0 to 1. @default 1 */
  max?: number;
  /** From 0 to 10. @default 1 */
  multiplier?: number;
}

/**
 * Which of a model's shapes show which expressions, and how strongly. Expressions are named as in ARKit,
 * Meta's set, the visemes or VRM.
 */
export interface FaceProfile {
  /** By expression: the morph targets or VRM expressions that show it. Null leaves it undriven. */
  shapes?: Record<string, string | readonly string[] | null>;
  /** Whether the expressions that `shapes` leaves out are found by name. @default true */
  automatic?: boolean;
  /** By expression: makes it stronger or weaker, or limits it. */
  modifiers?: Record<string, ExpressionModifier>;
  /** Degrees that the jaw bone opens, on a face whose shapes do not open the mouth alone. @default 18 */
  jawAngle?: number;
}

export const EYE_DRIVES = ['auto', 'bones', 'morphs', 'none'] as const;

/** What shows a model's gaze, and how far its eyes turn. */
export interface EyesProfile {
  /** What shows the gaze. @default 'auto' */
  drive?: (typeof EYE_DRIVES)[number];
  /** Degrees from straight ahead. `in` is toward the nose. @default { in: 40, out: 45, up: 35, down: 45 } */
  limits?: { in?: number; out?: number; up?: number; down?: number };
  /** A factor on the gaze's angles, before the limits. @default 1 */
  multiplier?: number;
}

export const DEFAULT_JAW_ANGLE = 18;
export const DEFAULT_EYE_LIMITS = { in: 40, out: 45, up: 35, down: 45 } as const;
