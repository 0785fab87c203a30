import { UPLOAD_ID, uploadIdOf } from '@kinroom/core';
import { guestKeysOf } from './guest-keys.ts';
import { ask, identified, type Access } from './requests.ts';

export async function deleteUpload(reference: string, access: Access): Promise<void> {
  const id = uploadIdOf(String(reference)) ?? '';
  if (!UPLOAD_ID.test(id)) throw new TypeError('deleteAvatar needs the reference of an upload');
  const deleteAs = async (guestKey: string | undefined): Promise<void> => {
    const { url, headers } = await identified({ ...access, guestKey }, `/${id}`);
    await ask(url, { method: 'DELETE', headers, credentials: 'include' });
  };
  const keys = guestKeysOf(access.url, id);
  if (access.pass || access.token || access.guestKey || keys.size === 0) return deleteAs(access.guestKey);
  // Each upload of the file made another owner. A key from before an earlier deletion is refused.
  const outcomes = await Promise.allSettled(
    [...keys].map((key) => deleteAs(key).then(() => keys.delete(key))),
  );
  if (outcomes.every((outcome) => outcome.status === 'rejected')) throw outcomes[0].reason;
}
