import { Args, columns, helpFor, type Command } from './command.ts';
import { oneLine } from './terminal.ts';

/** Loaded on use, so that converting a file does not wait for the server's code. */
const COMMANDS: Record<string, () => Promise<Command>> = {
  serve: async () => (await import('./commands/serve.ts')).serve,
  token: async () => (await import('./commands/token.ts')).token,
  play: async () => (await import('./commands/play.ts')).play,
  record: async () => (await import('./commands/record.ts')).record,
  bridge: async () => (await import('./commands/bridge.ts')).bridge,
  convert: async () => (await import('./commands/convert.ts')).convert,
  inspect: async () => (await import('./commands/inspect.ts')).inspect,
  pack: async () => (await import('./commands/pack.ts')).pack,
  optimize: async () => (await import('./commands/optimize.ts')).optimize,
  upload: async () => (await import('./commands/upload.ts')).upload,
  delete: async () => (await import('./commands/delete.ts')).delete,
  loadtest: async () => (await import('./commands/loadtest.ts')).loadtest,
};

/** How long a live command waits at its end for its output to be read. */
const FLUSH_MS = 1000;

const asksForHelp = (word: string): boolean => word === '--help' || word === '-h';

async function overview(): Promise<string> {
  const rows = Object.entries(COMMANDS).map(async ([name, load]) => [name, (await load()).summary] as const);
  return `Usage: kinroom COMMAND [--help]\n\n${columns(await Promise.all(rows))}`;
}

async function main([name = '', ...argv]: string[]): Promise<void> {
  if (asksForHelp(name) || name === 'help') return console.log(await overview());
  if (!Object.hasOwn(COMMANDS, name)) {
    const problem = name ? `there is no command ${JSON.stringify(name)}` : 'a command is missing';
    throw new Error(`${problem}; the commands are ${Object.keys(COMMANDS).join(', ')}`);
  }
  const command = await COMMANDS[name]();
  if (argv.some(asksForHelp)) return console.log(helpFor(name, command));
  try {
    await command.run(new Args(command, argv));
  } finally {
    if (command.isLive) setTimeout(() => process.exit(), FLUSH_MS);
  }
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  console.error(`kinroom: ${oneLine(error instanceof Error ? error.message : String(error))}`);
  process.exitCode = 1;
}
// A request to a server that never answers would otherwise keep the process alive.
process.stdout.write('', () => process.stderr.write('', () => process.exit()));
