/** Each unit's metres, and how common it is among avatars and among motion captures. */
const UNITS = {
  metres: [1, 4, 1],
  centimetres: [0.01, 0.6, 1],
  millimetres: [0.001, 0.15, 0.3],
  inches: [0.0254, 0.1, 0.5],
  decimetres: [0.1, 0.08, 0.2],
  'MMD units': [0.08, 0.08, 0.1],
  'CMU units': [0.0254 / 0.45, 0.01, 0.5],
  feet: [0.3048, 0, 0.1],
  // A conversion between metres and centimetres that was made twice, or the wrong way.
  'hundreds of metres': [100, 0.05, 0.02],
  'tenths of a millimetre': [0.0001, 0.05, 0.02],
} as const;
type UnitName = keyof typeof UNITS;

/** How many figures of each kind are not of an adult's size. */
const ODD_SHARES = { capture: 0.04, avatar: 0.15, cartoon: 0.85 };

export interface UnitGuess {
  metresPerUnit: number;
  /** In the plural, for a sentence. */
  name: UnitName;
  /** The figure's height in metres, in that unit. */
  height: number;
  /** From 0 to 1. It is low if another unit fits too, or if none fits well. */
  confidence: number;
  runnerUp: { name: UnitName; metresPerUnit: number; height: number };
}

export interface UnitClues {
  /** A `capture` is of a real person, and a `cartoon` is an avatar with a big head. */
  figure?: keyof typeof ODD_SHARES;
  /** A unit that something else in the file points to. */
  likely?: UnitName | undefined;
}

/** The likeliest unit for a figure that is this many units tall. */
export function guessUnit(height: number, { figure = 'avatar', likely }: UnitClues = {}): UnitGuess {
  const odd = ODD_SHARES[figure];
  const bell = (metres: number, middle: number, spread: number): number =>
    Math.exp(-0.5 * (Math.log(metres / middle) / spread) ** 2) / spread;
  const ranked = (Object.keys(UNITS) as UnitName[])
    .map((name) => {
      const [metresPerUnit, amongAvatars, amongCaptures] = UNITS[name];
      const metres = height * metresPerUnit;
      const fit = (1 - odd) * bell(metres, 1.7, 0.1) + odd * bell(metres, 1.35, 0.5) || 0;
      const common = (figure === 'capture' ? amongCaptures : amongAvatars) * (name === likely ? 30 : 1);
      return { name, metresPerUnit, height: metres, odds: fit * common };
    })
    .sort((a, b) => b.odds - a.odds);
  const [{ odds, ...best }, { odds: _, ...runnerUp }] = ranked;
  const share = odds / ranked.reduce((total, unit) => total + unit.odds, 0) || 0;
  const isOutsize = !(best.height > 0.4 && best.height < 3);
  return { ...best, confidence: isOutsize ? share / 2 : share, runnerUp };
}
