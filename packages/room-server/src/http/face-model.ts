import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { isModelBundle } from '@kinroom/core';
import type { RequestHandler } from 'express';
import { OptionError } from './options.ts';

/** Checks the webcam's face model, and gives what serves it. Throws an `OptionError` that names the fault. */
export function faceModelRoute(file: string): RequestHandler {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new OptionError('faceModel', `cannot be read: ${(error as Error).message}`);
  }
  if (!isModelBundle(bytes)) throw new OptionError('faceModel', `is not a MediaPipe .task file: ${file}`);
  const path = resolve(file);
  return (_, response) =>
    response.set('Access-Control-Allow-Origin', '*').type('bin').sendFile(path, { dotfiles: 'allow' });
}
