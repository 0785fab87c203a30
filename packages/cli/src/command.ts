import { parseArgs } from 'node:util';

export interface Flag {
  /** What the help shows for its value. A switch has none. */
  value?: string;
  help: string;
  required?: boolean;
  /** Whether it may be given more than once. */
  repeats?: boolean;
  /** Whether its variable, like KINROOM_PORT for --port, stands in when it is not given. */
  environment?: boolean;
}

export const variableOf = (flag: string): string => `KINROOM_${flag.toUpperCase().replaceAll('-', '_')}`;

const SWITCH_WORDS = new Map([
  ['1', true],
  ['true', true],
  ['0', undefined],
  ['false', undefined],
]);

function readVariable(name: string, flag: Flag, text: string): string | boolean | string[] | undefined {
  if (text.trim() === '') throw new Error(`${name} is empty; give it a value or unset it`);
  if (flag.repeats) return text.split(',').map((item) => item.trim());
  if (flag.value) return text;
  if (!SWITCH_WORDS.has(text.toLowerCase())) throw new Error(`${name} must be 1, true, 0 or false`);
  return SWITCH_WORDS.get(text.toLowerCase());
}

export interface Command {
  summary: string;
  /** The names of its positional arguments, all required. A last one that ends in `...` may repeat. */
  operands?: readonly string[];
  flags: Record<string, Flag>;
  /** Whether it must keep pace with a room. Its output is then given up, rather than waited for at its end. */
  isLive?: boolean;
  run(args: Args): Promise<void>;
}

/** One command's parsed arguments. Each getter throws an error that names the flag or variable. */
export class Args {
  readonly operands: readonly string[];
  private readonly values: Record<string, string | boolean | (string | boolean)[] | undefined>;
  private readonly fromEnvironment = new Set<string>();

  constructor(command: Command, argv: string[], environment = process.env) {
    const options = Object.fromEntries(
      Object.entries(command.flags).map(([name, flag]) => [
        name,
        { type: flag.value ? 'string' : 'boolean', multiple: flag.repeats ?? false } as const,
      ]),
    );
    const { values, positionals, tokens } = parseArgs({ args: argv, options, strict: false, tokens: true });
    for (const token of tokens) {
      if (token.kind !== 'option') continue;
      if (!Object.hasOwn(options, token.name))
        throw new Error(`there is no option ${token.rawName}; see --help`);
      const hasValue = token.value !== undefined && (token.inlineValue || !token.value.startsWith('--'));
      if (hasValue !== (options[token.name].type === 'string')) {
        throw new Error(`${token.rawName} ${hasValue ? 'takes no value' : 'needs a value'}`);
      }
    }
    const { operands = [] } = command;
    if (positionals.length < operands.length)
      throw new Error(`${operands[positionals.length].replace('...', '')} is missing; see --help`);
    if (positionals.length > operands.length && !operands.at(-1)?.endsWith('...')) {
      throw new Error(`${JSON.stringify(positionals[operands.length])} is one argument too many; see --help`);
    }
    for (const [name, flag] of Object.entries(command.flags)) {
      const text = flag.environment ? environment[variableOf(name)] : undefined;
      if (text !== undefined && values[name] === undefined) {
        values[name] = readVariable(variableOf(name), flag, text) as string;
        this.fromEnvironment.add(name);
      }
      if (flag.required && values[name] === undefined) throw new Error(`--${name} is missing; see --help`);
    }
    this.values = values;
    this.operands = positionals;
  }

  has(name: string): boolean {
    return this.values[name] !== undefined;
  }

  /** The flag or the variable, whichever gave the value. */
  source(name: string): string {
    return this.fromEnvironment.has(name) ? variableOf(name) : `--${name}`;
  }

  text(name: string): string | undefined {
    return this.values[name] as string | undefined;
  }

  /** Every value of a flag that repeats. */
  texts(name: string): string[] {
    return (this.values[name] ?? []) as string[];
  }

  /** A number above 0. */
  positive(name: string, max = Infinity): number | undefined {
    const wanted = `a number above 0${max === Infinity ? '' : ` and at most ${max}`}`;
    return this.number(name, wanted, (value) => value > 0 && value <= max);
  }

  between(name: string, min: number, max: number): number | undefined {
    return this.number(name, `a number from ${min} to ${max}`, (value) => value >= min && value <= max);
  }

  whole(name: string, min: number, max: number): number | undefined {
    const valid = (value: number): boolean => Number.isInteger(value) && value >= min && value <= max;
    return this.number(name, `a whole number from ${min} to ${max}`, valid);
  }

  choice<Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    const text = this.text(name);
    const choice = choices.find((candidate) => candidate === text?.toLowerCase());
    if (text !== undefined && !choice) throw this.invalid(name, `one of ${choices.join(', ')}`);
    return choice;
  }

  private number(name: string, wanted: string, valid: (value: number) => boolean): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const value = text.trim() === '' ? NaN : Number(text);
    if (!Number.isFinite(value) || !valid(value)) throw this.invalid(name, wanted);
    return value;
  }

  private invalid(name: string, wanted: string): Error {
    return new Error(`${this.source(name)} must be ${wanted}, not ${JSON.stringify(this.text(name))}`);
  }
}

export function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`.trimEnd()).join('\n');
}

const MAX_FLAGS_IN_USAGE = 20;

export function helpFor(name: string, { summary, operands = [], flags }: Command): string {
  const spelt = Object.entries(flags).map(([flag, { value, help, required, environment }]) => ({
    text: value ? `--${flag} ${value}` : `--${flag}`,
    help: environment ? `${help} [${variableOf(flag)}]` : help,
    required,
  }));
  const shown = spelt.map(({ text, required }) => (required ? text : `[${text}]`));
  const usage = [name, ...operands, ...(shown.length > MAX_FLAGS_IN_USAGE ? ['[FLAGS]'] : shown)];
  return `Usage: kinroom ${usage.join(' ')}\n\n${summary}\n\n${columns(spelt.map(({ text, help }) => [text, help]))}`;
}
