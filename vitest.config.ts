import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

let groupOrder = 0;
const project = (test: TestProjectInlineConfiguration['test']): TestProjectInlineConfiguration => ({
  extends: true,
  test: { ...test, sequence: { groupOrder: ++groupOrder } },
});

export default defineConfig({
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 20_000 } },
    // Node runs the source itself. Vite's runner turns each use of an import into a lookup, which slows the maths.
    experimental: { viteModuleRunner: false },
    projects: [
      project({
        name: 'unit',
        include: ['packages/*/src/**/*.test.ts', 'tests/integration/**/*.test.ts'],
        isolate: false,
        // It may get only the time that other tests leave.
        testTimeout: 400_000,
        hookTimeout: 400_000,
      }),
      // Real servers and sockets with no browser. They mostly wait, so many share the machine.
      project({ name: 'server', include: ['tests/server/**/*.test.ts'], maxWorkers: 5 }),
      // In Chromium, at whatever pace it manages.
      project({ name: 'browser', include: ['tests/browser/**/*.test.ts'], maxWorkers: 2 }),
      // In real time, so one at a time.
      project({ name: 'realtime', include: ['tests/realtime/**/*.test.ts'], fileParallelism: false }),
      // Each benchmark's command, at a small size.
      project({ name: 'bench', include: ['tests/bench/**/*.test.ts'], maxWorkers: 2, maxConcurrency: 3 }),
      // Firefox and WebKitGTK. `npm run test-engines` installs them and runs these, and `npm test` does neither.
      ...(process.env.KINROOM_ENGINES
        ? [project({ name: 'engines', include: ['tests/engines/**/*.test.ts'], fileParallelism: false })]
        : []),
      // The package as it is installed. It is packed from dist/, so build first.
      project({
        name: 'package',
        include: ['tests/package/**/*.test.ts'],
        globalSetup: 'tests/package/setup.ts',
        maxWorkers: 3,
        // As with `unit`.
        testTimeout: 400_000,
        hookTimeout: 400_000,
      }),
    ],
  },
});
