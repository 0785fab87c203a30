import { expect, test } from 'vitest';
import { checkedFalloff } from './falloff.ts';
import { voiceGain } from './voice-gain.ts';

test.for([
  [{}, [1, 0.5, 0.05]],
  [{ refDistance: 1, rolloffFactor: 2 }, [1, 0.2, 1 / 59]],
  [{ model: 'exponential', rolloffFactor: 2 }, [1, 0.25, 0.0025]],
  [{ model: 'linear', refDistance: 2, maxDistance: 6 }, [1, 0.75, 0]],
  [(metres) => (metres > 5 ? NaN : 2 / metres), [1, 2 / 3, 0]],
])(
  'the falloff %j gives these levels at 1, 3 and 30 m, and spares hosts and the group',
  ([given, levels]) => {
    const at = (speaker) => [1, 3, 30].map((metres) => voiceGain(checkedFalloff(given), metres, speaker));
    expect(at({ voiceReach: 'near' })).toEqual(levels.map((level) => expect.closeTo(level, 6)));
    expect([...at({ voiceReach: 'room' }), ...at({ voiceGroup: 'red' })]).toEqual(Array(6).fill(1));
  },
);

test.for([
  'linear',
  { model: 'loud' },
  { refDistance: 0 },
  { rolloff: 2 },
  { rolloffFactor: NaN },
  { model: 'linear', refDistance: 30 },
])('the falloff %j is refused', (given) => expect(() => checkedFalloff(given)).toThrow('a falloff is'));
