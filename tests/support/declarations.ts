// The package's declarations, as a user's compiler would see them: with everything `@internal` stripped.
import { spawnSync } from 'node:child_process';
import { globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { parseSync } from 'vite';
import { ENTRIES } from '../../scripts/api/entries.ts';

const ROOT = resolve(import.meta.dirname, '../..');

const tsc = (...args) =>
  spawnSync(process.execPath, ['node_modules/typescript/bin/tsc', ...args], { cwd: ROOT, encoding: 'utf8' });

function emit(outDir) {
  const { status, stdout } = tsc('-p', 'tsconfig.types.json', '--noCheck', '--outDir', outDir);
  if (status !== 0) throw new Error(`the declarations were not written: ${stdout}`);
  return new Map(
    globSync('**/*.d.ts', { cwd: outDir }).map((file) => [
      file.replaceAll('\\', '/').replace(/\.d\.ts$/, ''),
      readFileSync(join(outDir, file), 'utf8'),
    ]),
  );
}

/** Undefined for another package's module. */
function moduleAt(from, specifier) {
  const [, workspace, entry = 'index'] = /^@kinroom\/([\w-]+)(?:\/(\w+))?$/.exec(specifier) ?? [];
  if (workspace) return `${workspace}/src/${entry}`;
  if (specifier.startsWith('.')) return posix.join(from, '..', specifier).replace(/\.[jt]s$/, '');
  return undefined;
}

function* walk(node) {
  if (typeof node !== 'object' || node === null) return;
  if (node.type) yield node;
  for (const child of Object.values(node)) yield* walk(child);
}

const isPublic = ({ accessibility, key }) =>
  !['private', 'protected'].includes(accessibility) && key?.type !== 'PrivateIdentifier';

export class Declarations {
  // Inside the checkout, where three's types are found.
  folder = join(ROOT, `.cache/declarations-${process.pid}`);
  texts = emit(this.folder);
  modules = new Map();

  /** What the compiler says of a folder's source, when kinroom is only these declarations. */
  errorsIn(source, ...exceptions) {
    const paths = {
      '@kinroom/*': ['./*/src/index.d.ts'],
      '@kinroom/core/public': ['./core/src/public.d.ts'],
      '@kinroom/web-client/webcam': ['./web-client/src/webcam.d.ts'],
    };
    const config = {
      extends: join(ROOT, 'tsconfig.json'),
      compilerOptions: { paths },
      include: [join(ROOT, source)],
      exclude: [join(ROOT, source, '**/*.test.ts'), ...exceptions.map((name) => join(ROOT, source, name))],
    };
    writeFileSync(join(this.folder, 'tsconfig.json'), JSON.stringify(config));
    const { stdout, stderr } = tsc('-p', this.folder);
    return stdout + stderr;
  }

  dispose() {
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** By name: `{ isValue, declarations }`. A declaration is `{ file, name, node }`. */
  exportsOf(entry) {
    const file = ENTRIES[entry];
    return new Map(
      [...this.module(file).links].map(([name, { isType }]) => {
        const declarations = this.find(file, name);
        const isValue = !isType && declarations.some(({ node }) => !/Interface|Alias/.test(node.type));
        return [name, { isValue, declarations }];
      }),
    );
  }

  /** Its fields and methods as declarations, with those that it inherits from kinroom's own types. */
  membersOf({ file, node }) {
    const literals = [node.typeAnnotation, ...(node.typeAnnotation?.types ?? [])];
    const own = node.body?.body ?? literals.flatMap((type) => type?.members ?? []);
    const parents = [node.superClass, ...(node.extends ?? []).map(({ expression }) => expression)];
    const inherited = parents
      .flatMap((parent) => (parent?.name ? this.find(file, parent.name) : []))
      .flatMap((parent) => this.membersOf(parent))
      .filter(({ name }) => name !== 'constructor');
    const named = own.filter((member) => member.key && isPublic(member));
    return [
      ...named.map((member) => ({ file, name: member.key.name ?? member.key.value, node: member })),
      ...inherited,
    ];
  }

  /** The strings of a union, or of a constant list. */
  choicesOf({ node }) {
    const type = node.id.typeAnnotation?.typeAnnotation?.typeAnnotation ?? node.typeAnnotation;
    const options = type?.types ?? type?.elementTypes ?? [];
    return options.map(({ literal }) => literal?.value).filter((value) => typeof value === 'string');
  }

  /** kinroom's own types that its signatures name. */
  mentionsOf(declaration) {
    const { file, node } = declaration;
    const heritage = [node.superTypeArguments, node.extends?.map(({ typeArguments }) => typeArguments)];
    const parts = node.body?.body
      ? [{ file, node: heritage }, ...this.membersOf(declaration)]
      : [declaration];
    return parts.flatMap((part) =>
      [...walk(part.node)].flatMap(({ type, typeName, source, qualifier }) => {
        if (type === 'TSTypeReference') return this.find(part.file, typeName.name);
        return type === 'TSImportType' ? this.find(moduleAt(part.file, source.value), qualifier?.name) : [];
      }),
    );
  }

  find(file, name) {
    if (!this.texts.has(file)) return [];
    const { own, links, stars } = this.module(file);
    const link = links.get(name);
    if (link) return this.find(link.file, link.name);
    const found = own.filter((declaration) => declaration.name === name);
    return found.length > 0 ? found : [...new Set(stars.flatMap((star) => this.find(star, name)))];
  }

  module(file) {
    if (this.modules.has(file)) return this.modules.get(file);
    const module = { own: [], links: new Map(), stars: [] };
    for (const statement of parseSync(`${file}.d.ts`, this.texts.get(file)).program.body) {
      const from = statement.source && moduleAt(file, statement.source.value);
      if (statement.type === 'ExportAllDeclaration' && !statement.exported) module.stars.push(from);
      for (const { local, imported, exported, exportKind } of statement.source
        ? (statement.specifiers ?? [])
        : []) {
        const isType = [statement.exportKind, exportKind].includes('type');
        module.links.set((exported ?? local).name, { file: from, name: (imported ?? local).name, isType });
      }
      const declared = statement.declaration ?? statement;
      for (const node of declared.declarations ?? [declared])
        if (node.id) module.own.push({ file, name: node.id.name, node });
    }
    this.modules.set(file, module);
    return module;
  }
}
