import { flag, mapOf, oneOf, record, rule, type Check } from '../util/json-checks.ts';
import { expressionNamed } from './names.ts';
import { EYE_DRIVES, type ExpressionModifier } from './profile.ts';

const upTo = (most: number): Check =>
  rule(`a number from 0 to ${most}`, (value) => typeof value === 'number' && value >= 0 && value <= most);
const byExpression = (check: Check): Check => mapOf((key) => (expressionNamed(key) ? check : undefined));

const modifierFields = record({ min: upTo(1), max: upTo(1), multiplier: upTo(10) });
const modifier: Check = (value, path) => {
  modifierFields(value, path);
  const { min = 0, max = 1 } = value as ExpressionModifier;
  rule(`at most its max, ${max}`, () => min <= max)(min, `${path}.min`);
};

export const faceFields = record({
  shapes: byExpression(
    rule(
      "a morph target's name, a list of names or null",
      (value) => value === null || [value].flat().every((name) => typeof name === 'string'),
    ),
  ),
  automatic: flag,
  modifiers: byExpression(modifier),
  jawAngle: upTo(60),
});

export const eyesFields = record({
  drive: oneOf(EYE_DRIVES),
  limits: record({ in: upTo(90), out: upTo(90), up: upTo(90), down: upTo(90) }),
  multiplier: upTo(10),
});
