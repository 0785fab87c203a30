// The `kinroom` command of the package that has only the client.
import { runCommand } from './run-command.ts';

await runCommand({
  'copy-files': async () => (await import('./commands/copy-files.ts')).copyFiles,
});
