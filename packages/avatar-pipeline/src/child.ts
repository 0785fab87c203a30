// The process in which a server has strangers' files opened. It does one job, and its parent then ends it.
import { buffer } from 'node:stream/consumers';
import type { OptimizerJob, OptimizerMessage, UploadFiles } from '@kinroom/core';
import { confine } from './confine.ts';
import { AvatarFileError } from './job.ts';
import { compressLevel, optimizeAvatar } from './optimize.ts';

let lastStep = 'Opening the file';
const send = (message: OptimizerMessage): void => void process.send!(message);
const onProgress = (share: number, step: string): void =>
  send({ kind: 'progress', share, step: (lastStep = step) });

/** The job's `bytes` come on stdin. */
async function work(job: OptimizerJob): Promise<UploadFiles> {
  const bytes = await buffer(process.stdin);
  const options = { profile: job.profile, onProgress };
  const { manifest, files } = await optimizeAvatar(bytes, options);
  if (job.kind === 'optimize') return { manifest, files };
  // All is made again, as the stored manifest may be another version's, whose skeleton the new level would not fit.
  for (const { file } of job.manifest.levels) files.delete(file);
  const { compressed, file } = await compressLevel(bytes, options);
  const { levels } = manifest;
  return {
    manifest: { ...manifest, levels: levels.with(-1, { ...levels.at(-1)!, compressed }) },
    files: files.set(compressed.file, file),
  };
}

function refusalOf(error: unknown): string {
  if (error instanceof AvatarFileError) return error.message;
  // One that names a system call or a module is the installation's fault, and may hold the server's paths.
  if (
    !(error instanceof Error) ||
    'syscall' in error ||
    /ACCESS_DENIED|MODULE|DLOPEN/.test(String(Reflect.get(error, 'code')))
  )
    throw error;
  return `this avatar could not be optimised, at the step "${lastStep}": ${error.message}`;
}

confine(Number(process.argv[2]));
// The listener stays, and keeps the process alive until its parent has the answer.
process.on('message', (job: OptimizerJob) => {
  work(job).then(
    (result) => send({ kind: 'done', ...result }),
    (error: unknown) => send({ kind: 'refused', message: refusalOf(error) }),
  );
});
