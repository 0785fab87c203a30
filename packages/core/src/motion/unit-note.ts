import type { UnitGuess } from '../rig/unit-guess.ts';

const SURE = 0.8;

const tall = (metres: number): string => `about ${metres.toFixed(2)} m`;

/** Says which unit was guessed for a motion, and what follows from it. */
export function guessedUnitNote({ name, height, confidence, runnerUp }: UnitGuess): string {
  const other = Number(runnerUp.metresPerUnit.toPrecision(4));
  const doubt = `; that is doubtful, as in ${runnerUp.name} (a scale of ${other}) it would be ${tall(runnerUp.height)}`;
  const guess = `its unit was guessed to be ${name}, which makes the figure ${tall(height)} tall`;
  return confidence < SURE ? guess + doubt : guess;
}
