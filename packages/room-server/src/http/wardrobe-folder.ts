import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { MANIFEST_FILE, filesOf, readManifest, type Manifest } from '@kinroom/core';
import express, { type RequestHandler } from 'express';
import type { HostedWardrobe } from '../config/room-settings.ts';

export const WARDROBE_PATH = '/wardrobe';

/** Checks a wardrobe's folder, and gives what serves it. Throws one line that names the file at fault. */
export function openWardrobeFolder(folder: string): { wardrobe: HostedWardrobe; serve: RequestHandler } {
  const path = join(folder, MANIFEST_FILE);
  if (!isFile(path))
    throw new Error(`${folder}: there is no ${MANIFEST_FILE} in it; make one with kinroom pack`);
  let manifest: Manifest;
  try {
    manifest = readManifest(textOf(readFileSync(path)));
  } catch (cause) {
    throw new Error(`${path}: ${(cause as Error).message}`, { cause });
  }
  const absent = filesOf(manifest).find((file) => !isFile(join(folder, file)));
  if (absent) throw new Error(`${path}: it names the file ${absent}, which is missing or empty`);

  const fileSizes = filesOf(manifest).map((file) => statSync(join(folder, file)).size);
  const files = express.static(resolve(folder), { index: false, redirect: false });
  return {
    wardrobe: { manifest, url: `.${WARDROBE_PATH}/${MANIFEST_FILE}`, fileSizes },
    serve(request, response, next) {
      response.set('Access-Control-Allow-Origin', '*');
      // Clients must see the manifest that rooms check against, even if the file has changed since.
      if (request.path === `/${MANIFEST_FILE}`) response.json(manifest);
      else void files(request, response, next);
    },
  };
}

function isFile(path: string): boolean {
  try {
    const info = statSync(path);
    return info.isFile() && info.size > 0;
  } catch {
    return false;
  }
}

/** Decodes UTF-8, or the UTF-16 that Windows tools save. JSON starts with ASCII, so a zero byte shows UTF-16. */
function textOf(bytes: Buffer): string {
  const zero = bytes.subarray(0, 4).indexOf(0);
  return new TextDecoder(zero < 0 ? 'utf-8' : zero % 2 ? 'utf-16le' : 'utf-16be').decode(bytes);
}
