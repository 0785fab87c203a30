import * as core from '@kinroom/core';
import { expect } from 'vitest';
import { eventfulStream } from './streams.ts';

/** In a page it uses that page's `core`. JSON is how every driver passes the tables. */
function decodeAll(stream, { Codebook, Pose, StreamDecoder } = globalThis.core) {
  const { tables, frames } = JSON.parse(stream);
  const decoder = new StreamDecoder(new Codebook(tables));
  return frames.map(({ isKeyframe, bytes }) => {
    const accepted = decoder.decode(isKeyframe, Uint8Array.from(bytes));
    const pose = decoder.state.toPose(new Pose());
    return [accepted, decoder.state.numbers, pose.data, pose.shape.data].join();
  });
}

/** The page is tests/pages/app. */
export async function expectSameBitsAsNode(page) {
  for (const book of [core.NEAR, core.MID, core.FAR]) {
    const frames = eventfulStream(book).map(({ isKeyframe, bytes }) => ({ isKeyframe, bytes: [...bytes] }));
    const stream = JSON.stringify({ tables: book.tables, frames });
    const inNode = decodeAll(stream, core);
    expect(inNode.every((frame) => frame.startsWith('true'))).toBe(true);
    expect(await page.evaluate(decodeAll, stream)).toEqual(inNode);
  }
}
