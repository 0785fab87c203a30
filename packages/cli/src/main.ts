import { runCommand } from './run-command.ts';

await runCommand({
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
  'copy-files': async () => (await import('./commands/copy-files.ts')).copyFiles,
});
