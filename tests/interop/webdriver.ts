// Debian's Firefox and WebKitGTK, which Playwright cannot drive, by WebDriver.
import { writeFileSync } from 'node:fs';
import { vi } from 'vitest';
import { FIREFOX, GECKODRIVER, WEBKIT_DRIVER } from '../../scripts/engines.ts';
import { findProgram } from '../../scripts/programs.ts';
import { freePort } from '../../scripts/redis.ts';
import { startProgram } from './desktop.ts';

const FIREFOX_PREFERENCES = {
  // It calls nobody. The tests' own addresses are numeric.
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'app.update.enabled': false,
  'app.normandy.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'datareporting.healthreport.uploadEnabled': false,
  'toolkit.telemetry.enabled': false,
  'dom.push.connection.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'media.navigator.permission.disabled': true,
  'webgl.force-enabled': true,
};

const DRIVERS = {
  Firefox: async () => ({
    driver: GECKODRIVER,
    flags: ['--websocket-port', String(await freePort())],
    capabilities: { 'moz:firefoxOptions': { binary: findProgram(FIREFOX), prefs: FIREFOX_PREFERENCES } },
  }),
  WebKitGTK: () => ({ driver: WEBKIT_DRIVER, flags: [], capabilities: {} }),
};

export const ENGINES = Object.keys(DRIVERS);

/** Gives the browser's one tab, with the methods of a Playwright page that the tests use. */
export async function openEngine(name, env) {
  const [{ driver, flags, capabilities }, port] = [await DRIVERS[name](), await freePort()];
  const running = startProgram(findProgram(driver), ['--host=127.0.0.1', `--port=${port}`, ...flags], env);
  running.stdout.resume();
  async function ask(path, body, method = body ? 'POST' : 'GET') {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${name}: ${value.error}: ${value.message}`);
    return value;
  }
  let session;
  try {
    await vi.waitFor(() => ask('/status'), { timeout: 30_000 });
    const alwaysMatch = { ...capabilities, timeouts: { script: 100_000 } };
    session = `/session/${(await ask('/session', { capabilities: { alwaysMatch } })).sessionId}`;
  } catch (error) {
    await running.stop();
    throw error;
  }
  return {
    goto: (url) => ask(`${session}/url`, { url }),
    evaluate: (call, argument = null) =>
      ask(`${session}/execute/sync`, { script: `return (${call})(arguments[0])`, args: [argument] }),
    async click(selector) {
      const found = await ask(`${session}/element`, { using: 'css selector', value: selector });
      await ask(`${session}/element/${String(Object.values(found)[0])}/click`, {});
    },
    screenshot: async ({ path }) => writeFileSync(path, await ask(`${session}/screenshot`), 'base64'),
    close: () => ask(session, undefined, 'DELETE').finally(running.stop),
  };
}
