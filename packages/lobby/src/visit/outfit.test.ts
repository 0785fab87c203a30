import { expect, test } from 'vitest';
import { DEFAULT_MANIFEST } from '../../../../tests/support/manifests.ts';
import { fitOutfit, outfitChoices } from './outfit.ts';

test('a remembered outfit keeps what the wardrobe still has', () => {
  const worn = fitOutfit(DEFAULT_MANIFEST, {
    parts: { top: 'hoodie', hair: 'mohawk', cape: 'red' },
    tints: { top: '#123456' },
    build: 'slim',
    avatar: 'robot',
  });
  expect(worn).toMatchObject({ parts: { top: 'hoodie' }, build: 'slim' });
  for (const choice of outfitChoices(DEFAULT_MANIFEST))
    expect(choice.options.map(({ value }) => value)).toContain(choice.valueIn(worn));
});

test('no two options of a choice share a name', () => {
  const tints = { ...DEFAULT_MANIFEST.tints, top: ['#ff0000', '#fe0101', '#0000ff'] };
  const names = outfitChoices({ ...DEFAULT_MANIFEST, tints }).map(({ options }) =>
    options.map(({ label }) => label),
  );
  expect(names).toContainEqual(['Red 1', 'Red 2', 'Blue']);
  for (const labels of names) expect(labels).toEqual([...new Set(labels)]);
});
