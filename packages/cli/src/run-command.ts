import { Args, columns, helpFor, type Command } from './command.ts';
import { oneLine } from './terminal.ts';

/** Loaded on use, so that converting a file does not wait for the server's code. */
type Commands = Record<string, () => Promise<Command>>;

/** How long a live command waits at its end for its output to be read. */
const FLUSH_MS = 1000;

const asksForHelp = (word: string): boolean => word === '--help' || word === '-h';

async function overview(commands: Commands): Promise<string> {
  const rows = Object.entries(commands).map(async ([name, load]) => [name, (await load()).summary] as const);
  return `Usage: kinroom COMMAND [--help]\n\n${columns(await Promise.all(rows))}`;
}

async function main(commands: Commands, [name = '', ...argv]: string[]): Promise<void> {
  if (asksForHelp(name) || name === 'help') return console.log(await overview(commands));
  if (!Object.hasOwn(commands, name)) {
    const problem = name ? `there is no command ${JSON.stringify(name)}` : 'a command is missing';
    throw new Error(`${problem}; the commands are ${Object.keys(commands).join(', ')}`);
  }
  const command = await commands[name]();
  if (argv.some(asksForHelp)) return console.log(helpFor(name, command));
  try {
    await command.run(new Args(command, argv));
  } finally {
    if (command.isLive) setTimeout(() => process.exit(), FLUSH_MS);
  }
}

/** Runs the command that the process's arguments name, and ends the process. */
export async function runCommand(commands: Commands): Promise<void> {
  try {
    await main(commands, process.argv.slice(2));
  } catch (error) {
    console.error(`kinroom: ${oneLine(error instanceof Error ? error.message : String(error))}`);
    process.exitCode = 1;
  }
  // A request to a server that never answers would otherwise keep the process alive.
  process.stdout.write('', () => process.stderr.write('', () => process.exit()));
}
