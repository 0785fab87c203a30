import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SavedSettings, readSettings } from './settings.ts';

const [FIXTURE, WITH_UPLOADS] = ['lobby-settings-v1.json', 'lobby-uploads-v1.json'].map((name) =>
  readFileSync(new URL(`../../../../tests/fixtures/${name}`, import.meta.url), 'utf8'),
);

function storageWith(text) {
  const storage = { text, getItem: () => storage.text, setItem: (_, value) => (storage.text = value) };
  return storage;
}

describe('saved settings', () => {
  test('version 1 is read whole, and written back the same', () => {
    const storage = storageWith(FIXTURE);
    const saved = new SavedSettings(() => storage);
    expect({ version: 1, ...saved.current }).toEqual(JSON.parse(FIXTURE));
    saved.change({ name: 'Zo' });
    expect(JSON.parse(storage.text)).toEqual({ ...JSON.parse(FIXTURE), name: 'Zo' });
  });

  test.each([null, '', '{"name":', '7', 'null', '[]'])('%j gives the defaults and a new key', (text) => {
    const { guestKey, ...rest } = readSettings(text);
    expect(guestKey).toMatch(/^\w{32}$/);
    expect(rest).toMatchObject({ name: '', blocks: [], volume: 1, comfort: { personalSpace: true } });
  });

  test('uploads and hidden avatars are read whole, and a damaged one costs only itself', () => {
    const saved = JSON.parse(WITH_UPLOADS);
    const uploads = [null, { reference: 'upload:../limits' }, ...saved.uploads];
    const text = JSON.stringify({ ...saved, uploads, hiddenAvatars: [7, ...saved.hiddenAvatars] });
    expect({ version: 1, ...readSettings(text) }).toEqual(saved);
  });

  test('a damaged field costs only itself', () => {
    const damage = {
      name: 5,
      blocks: [null, { identity: 'a' }],
      calibration: { height: 90, seated: true },
      outfit: 'x',
    };
    expect(readSettings(JSON.stringify({ ...JSON.parse(FIXTURE), ...damage }))).toEqual({
      ...readSettings(FIXTURE),
      name: '',
      blocks: [{ identity: 'a', name: '' }],
      calibration: { seated: true },
      outfit: { parts: {}, tints: {} },
    });
  });

  test('they last as long as the page where storage is forbidden', () => {
    const saved = new SavedSettings(() => {
      throw new DOMException('no', 'SecurityError');
    });
    saved.change({ name: 'Ann' });
    expect(saved.current.name).toBe('Ann');
  });

  test("a change to a list or an object builds on another tab's, and each tab is told of the other's", () => {
    const storage = storageWith(FIXTURE);
    const tabs = [new SavedSettings(() => storage), new SavedSettings(() => storage)];
    const told = [[], []];
    tabs.forEach((tab, at) => (tab.onOtherTab = (fields) => told[at].push(...fields)));
    const block =
      (identity) =>
      ({ blocks }) => ({ blocks: [...blocks, { identity, name: '' }] });
    tabs[0].change(block('a'));
    tabs[0].change({ hideUploads: true });
    tabs[1].change(block('b'));
    tabs[1].change({ hideUploads: false });
    for (const tab of [...tabs, ...tabs]) tab.refresh();
    expect(told).toEqual([
      ['blocks', 'hideUploads'],
      ['blocks', 'hideUploads'],
    ]);
    for (const { blocks, hideUploads } of [tabs[0].current, tabs[1].current, readSettings(storage.text)]) {
      expect(blocks.map(({ identity }) => identity)).toEqual(['guest:0123456789abcdef', 'a', 'b']);
      expect(hideUploads).toBeFalsy();
    }
  });

  test('neither cleared storage nor another tab undoes what a tab has set', () => {
    const storage = storageWith(FIXTURE);
    const full = {
      getItem: storage.getItem,
      setItem() {
        throw new DOMException('full', 'QuotaExceededError');
      },
    };
    const tabs = [new SavedSettings(() => full), new SavedSettings(() => storage)];
    tabs[0].change({ name: 'Ann' });
    tabs[1].change({ volume: 2 });
    tabs[0].refresh();
    storage.text = null;
    tabs[0].refresh();
    expect(tabs[0].current).toEqual({ ...readSettings(FIXTURE), name: 'Ann', volume: 2 });
  });

  test("neither another tab's change nor a later version is overwritten", () => {
    const storage = storageWith(FIXTURE);
    const tabs = [new SavedSettings(() => storage), new SavedSettings(() => storage)];
    tabs[0].change({ name: 'Ann' });
    tabs[1].change({ volume: 2 });
    expect(JSON.parse(storage.text)).toMatchObject({ name: 'Ann', volume: 2 });
    storage.text = '{"version":2}';
    tabs[0].change({ name: 'Bo' });
    expect(storage.text).toBe('{"version":2}');
  });
});
