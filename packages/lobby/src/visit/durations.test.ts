import { expect, test } from 'vitest';
import { durationText } from './durations.ts';

test.for([
  [0.2, '1 second'],
  [90, '90 seconds'],
  [599, '10 minutes'],
  [3595, '1 hour'],
  [5400, '90 minutes'],
  [86_400, '1 day'],
  [130_000, '36 hours'],
  [604_800, '7 days'],
])('%s s is %s', ([seconds, text]) => expect(durationText(seconds)).toBe(text));
