import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

let groupOrder = 0;
const project = (test: TestProjectInlineConfiguration['test']): TestProjectInlineConfiguration => ({
  extends: true,
  test: { ...test, sequence: { groupOrder: ++groupOrder } },
});

/** Its time limits are those of `unit`. */
const ON_THE_PACKAGE = { globalSetup: 'tests/package/setup.ts', testTimeout: 400_000, hookTimeout: 400_000 };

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
      // The package as it is installed. It is packed from dist/, so build first.
      project({ name: 'package', include: ['tests/package/**/*.test.ts'], maxWorkers: 3, ...ON_THE_PACKAGE }),
      // Only `npm run test-slow` installs what these need.
      ...(process.env.KINROOM_SLOW
        ? [
            project({
              name: 'interop',
              include: ['tests/interop/**/*.test.ts'],
              fileParallelism: false,
              ...ON_THE_PACKAGE,
            }),
          ]
        : []),
    ],
  },
});
