import { readFileSync } from 'node:fs';
import { checkAppearance } from '@kinroom/core/public';
import { afterEach, expect, test, vi } from 'vitest';
import { manifestOfAvatars } from '../../../../tests/support/manifests.ts';
import { invitationAdvice, linkTo, readPageUrl } from './page-url.ts';
import { fitOutfit, outfitChoices } from './outfit.ts';
import { Visitor } from './visitor.ts';

afterEach(() => vi.unstubAllGlobals());

function openAt(address) {
  vi.stubGlobal('location', new URL(address));
  vi.stubGlobal('history', { replaceState: (_state, _title, url) => (location.href = url) });
}

test('a token leaves the address even where storage is forbidden', () => {
  openAt('https://example.com/?room=den&token=secret');
  vi.stubGlobal('sessionStorage', {
    setItem() {
      throw new DOMException('forbidden', 'SecurityError');
    },
  });
  expect(readPageUrl()).toEqual({ room: 'den', token: 'secret' });
  expect([location.href, linkTo('den')]).toEqual(Array(2).fill('https://example.com/?room=den'));
});

test.for([
  [{ name: 'Zoë ~~~ 🌸???' }, 'Zoë ~~~ 🌸???'],
  [{ name: '' }, ''],
  [{ name: null }, undefined],
  [null, undefined],
])('a token with the claims %j fixes the name as %j', ([claims, name]) => {
  openAt(
    `https://example.com/?name=Ann&token=e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.x`,
  );
  vi.stubGlobal('sessionStorage', undefined);
  expect(readPageUrl().tokenName).toBe(name);
});

test.for([
  ['http://127.0.0.1:2567', 'only on this computer'],
  ['https://localhost:2567', 'only on this computer'],
  ['https://192.168.1.5:2567', 'whoever should come'],
])('an invitation from %s says "%s"', ([address, advice]) => {
  openAt(address);
  expect(invitationAdvice({ room: 'den' })).toContain(advice);
});

test('with whole avatars on offer, one is remembered, and any choice about the outfit takes it off', () => {
  const avatars = ['fox', 'robot'].map((id) => ({ id, file: `${id}.vrm` }));
  const manifest = manifestOfAvatars(avatars);
  const current = fitOutfit(manifest, {});
  expect(current.avatar).toBeOneOf(['fox', 'robot']);
  expect(fitOutfit(manifest, current)).toEqual(current);
  for (const choice of outfitChoices(manifest)) {
    const worn = checkAppearance(manifest, choice.wish(choice.options[0].value), { current });
    expect(worn.avatar, choice.key).toBeUndefined();
    expect(fitOutfit(manifest, worn)).toEqual(worn);
  }
});

test('a hosted wardrobe that did not open says why, and opens at the next try', async () => {
  openAt('https://example.com/');
  let isDown = true;
  const folder = new URL('../../../web-client/src/wardrobe/default/', import.meta.url);
  vi.stubGlobal('fetch', async (url) => {
    const name = new URL(url.url ?? url, location.href).pathname.replace('/wardrobe/', '');
    return isDown ? new Response('', { status: 502 }) : new Response(readFileSync(new URL(name, folder)));
  });
  const visitor = new Visitor({ renderer: { xr: new EventTarget() } }, { room: 'den' });
  await expect.poll(() => visitor.wardrobeError).toContain('502');
  isDown = false;
  await visitor.wear({ parts: { top: 'hoodie' } });
  expect([visitor.wardrobeError, visitor.notice]).toEqual(['', '']);
  expect(visitor.settings.outfit.parts.top).toBe('hoodie');
});
