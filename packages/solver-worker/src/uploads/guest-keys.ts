// The keys that this page or process has uploaded with, so that a guest who named none can still delete.
import { uploadsUrl } from './requests.ts';

const keysByUpload = new Map<string, Set<string>>();

export function guestKeysOf(server: string, id: string): Set<string> {
  const { href } = uploadsUrl(server, `/${id}`);
  if (!keysByUpload.has(href)) keysByUpload.set(href, new Set());
  return keysByUpload.get(href)!;
}
