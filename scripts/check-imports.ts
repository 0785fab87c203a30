import { globSync, readFileSync } from 'node:fs';
import { forbiddenImports } from './import-rules.ts';

for (const file of globSync('packages/*/src/**/*.ts')) {
  for (const target of forbiddenImports(file.replaceAll('\\', '/'), readFileSync(file, 'utf8'))) {
    console.error(`${file} may not import ${target}; see docs/architecture.md`);
    process.exitCode = 1;
  }
}
