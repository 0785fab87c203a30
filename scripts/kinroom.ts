// The `kinroom` command in a checkout: it runs from source, and builds the lobby first if that is to be served.
import { enableCompileCache } from 'node:module';
import { buildLobbyIfStale } from './build-lobby.ts';

enableCompileCache();
const isServing = process.argv[2] === 'serve' && !process.argv.includes('--help');
if (isServing && !process.env.SKIP_LOBBY_BUILD) await buildLobbyIfStale();
// The data folder of `npm start` is only a default, and gives way to a store that the user names.
const hasOwnStore =
  process.env.KINROOM_S3 || process.env.KINROOM_DATA || process.argv.some((word) => /^--s3(=|$)/.test(word));
if (process.env.npm_lifecycle_event === 'start' && hasOwnStore && process.argv.includes('--data'))
  process.argv.splice(process.argv.indexOf('--data'), 2);
// npm runs scripts in the project's root; paths on the command line are relative to where it was typed.
if (process.env.npm_lifecycle_event === 'kinroom' && process.env.INIT_CWD)
  process.chdir(process.env.INIT_CWD);
// A signal to npm ends its shell but not this process, which would go on holding its port.
const parent = process.ppid;
const watch = setInterval(() => {
  if (process.ppid === parent || !process.env.npm_lifecycle_event) return;
  clearInterval(watch);
  process.kill(process.pid, 'SIGTERM');
}, 200).unref();
await import('../packages/cli/src/main.ts');
