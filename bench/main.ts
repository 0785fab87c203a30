// `npm run -s bench -- NAME [--json]`. Each file beside this one default-exports a benchmark that returns its report.
import { readdirSync } from 'node:fs';

const names = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.ts') && file !== 'main.ts')
  .map((file) => file.slice(0, -3));
const [name, ...args] = process.argv.slice(2).filter((word) => word !== '--json');

function print(value: unknown, indent: string): void {
  for (const [key, item] of Object.entries(value as object)) {
    const isNested = typeof item === 'object' && item !== null;
    const isRow = isNested && Object.values(item).every((cell) => typeof cell !== 'object');
    const row = isRow
      ? Object.entries(item)
          .map((cell) => cell.join(' '))
          .join(', ')
      : '';
    console.log(`${indent}${key}: ${isNested ? row : String(item)}`);
    if (isNested && !isRow) print(item, `${indent}  `);
  }
}

try {
  if (!names.includes(name)) throw new Error(`name one of the benchmarks: ${names.join(', ')}`);
  const benchmark = (await import(`./${name}.ts`)) as { default: (args: string[]) => Promise<object> };
  const report = await benchmark.default(args);
  if (process.argv.includes('--json')) console.log(JSON.stringify(report));
  else print(report, '');
} catch (error) {
  console.error(`bench: ${(error as Error).message}`);
  process.exitCode = 1;
}
