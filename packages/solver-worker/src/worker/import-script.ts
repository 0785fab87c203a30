import { loadOwnFile } from '@kinroom/core';

/** Runs one of the scripts that are built apart from the worker. */
export async function importScript(url: string): Promise<void> {
  await loadOwnFile(url, () => import(/* @vite-ignore */ /* webpackIgnore: true */ url));
}
