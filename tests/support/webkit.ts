import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { onPath } from '../../scripts/find-browser.js';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A tab of WebKitGTK, over WebDriver, with the few methods of Playwright's page that the main job needs. */
export async function openWebKit() {
  const path = onPath('WebKitWebDriver');
  if (!path) throw new Error('No WebKitWebDriver was found. On Debian, install webkit2gtk-driver, xvfb and xauth.');
  const port = await freePort();
  const driver = spawn(path, ['--host=127.0.0.1', `--port=${port}`], { stdio: 'ignore' });
  onTestFinished(() => void driver.kill());

  async function command(method, route, body) {
    const response = await fetch(`http://127.0.0.1:${port}${route}`, { method, body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }

  await expect.poll(() => command('GET', '/status')).toMatchObject({ ready: true });
  const { sessionId } = await command('POST', '/session', {
    capabilities: { alwaysMatch: { timeouts: { script: 120_000 } } },
  });
  onTestFinished(() => command('DELETE', `/session/${sessionId}`));
  const post = (route, body = {}) => command('POST', `/session/${sessionId}/${route}`, body);
  const type = (text) => {
    const actions = [...text].flatMap((value) => ['keyDown', 'keyUp'].map((type) => ({ type, value })));
    return post('actions', { actions: [{ type: 'key', id: 'keyboard', actions }] });
  };

  return {
    goto: (url) => post('url', { url }),
    reload: () => post('refresh'),
    evaluate: (fn, arg = null) => post('execute/sync', { script: `return (${fn})(arguments[0])`, args: [arg] }),
    keyboard: { type: (text) => type(text.replaceAll('\n', '\uE007')) },
  };
}
