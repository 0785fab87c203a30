// The `kinroom` command in a checkout: it runs from source, and builds the lobby first if that is to be served.
import { enableCompileCache } from 'node:module';
import { buildLobbyIfStale } from './build-lobby.ts';

enableCompileCache();
if (process.argv[2] === 'serve' && !process.argv.includes('--help')) await buildLobbyIfStale();
// npm runs scripts in the project's root; paths on the command line are relative to where it was typed.
if (process.env.npm_lifecycle_event === 'kinroom' && process.env.INIT_CWD)
  process.chdir(process.env.INIT_CWD);
await import('../packages/cli/src/main.ts');
