import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

export type Library = typeof import('rwebtransport');

/** Loads the optional `rwebtransport`, or throws an error that says why it cannot run here. */
export function loadWebTransport(): Library {
  const require = createRequire(import.meta.url);
  let entry;
  try {
    entry = require.resolve('rwebtransport');
  } catch (cause) {
    throw new Error('the optional package rwebtransport is not installed; it needs Node 24 or 26', { cause });
  }
  if (!/^2[46]\./.test(process.versions.node))
    throw new Error(`rwebtransport needs Node 24 or 26, not ${process.versions.node}`);
  // Without its binary it would start a Rust build, and block the process for minutes.
  const platform = `${process.platform}-${process.arch}`;
  const binary = join(dirname(entry), '../prebuilds', platform, 'rwebtransport.node');
  if (!existsSync(binary)) throw new Error(`rwebtransport has no binary for ${platform}`);
  require(binary);
  return require(entry) as Library;
}
