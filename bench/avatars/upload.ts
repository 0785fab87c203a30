// From choosing a file until it can be worn, through a real server whose room goes on meanwhile.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { rounded } from '@kinroom/core';
import { MovingMembers } from '../cluster/moving-members.ts';
import { serve } from '../cluster/processes.ts';
import type { Avatar } from './files.ts';

const COMMAND = join(import.meta.dirname, '../../scripts/kinroom.ts');

/** In a process of its own, so that reading the file does not hold up the listener. */
const upload = (file: string, url: string): Promise<unknown> =>
  promisify(execFile)(process.execPath, [COMMAND, 'upload', file, '--url', url, '--json']);

/** The longest gap is between two frames of one member at another, which are 33 ms apart when the room ticks on time. */
export async function measureUploads(avatars: Avatar[], quietMs: number): Promise<object> {
  const data = mkdtempSync(join(tmpdir(), 'kinroom-uploads-'));
  const server = await serve('--data', data);
  const room = new MovingMembers('uploads');
  try {
    const listener = await room.add(server.url);
    await room.add(server.url);
    let [last, longest] = [Infinity, 0];
    listener.onFrame = () => {
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
    };
    const during = async (work: () => Promise<unknown>): Promise<object> => {
      const start = performance.now();
      longest = 0;
      await work();
      return { seconds: rounded((performance.now() - start) / 1000), longestGapMs: Math.round(longest) };
    };
    await sleep(quietMs / 3);
    const report: Record<string, object> = { noUpload: await during(() => sleep(quietMs)) };
    for (const { name, folder, original } of avatars)
      report[name] = await during(() => upload(join(folder, original), server.url));
    return report;
  } finally {
    await room.close();
    await server.stop('SIGTERM');
    rmSync(data, { recursive: true, force: true });
  }
}
