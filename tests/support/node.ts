import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { execute, UNASKED } from './shell.js';

/** Prints a command's output and exit code. What it says on stderr is worded differently by each release of Node. */
const framed = (command) => `{ ${command}\n} 2>/dev/null; echo "[exit $?]"`;

/** Runs a command line on these files in a scratch folder, with the real Bash and Node. */
export function inNode(command, files) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'deeptab-node-')));
  try {
    for (const [path, data] of Object.entries(files)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), data);
    }
    const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: root };
    const { stdout } = spawnSync('bash', ['-c', framed(command)], {
      cwd: root,
      env,
      encoding: 'utf8',
      timeout: 30_000,
    });
    const left = readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [relative(root, path), readFileSync(path, 'base64')]);
    return { output: stdout.replaceAll(root, '.'), files: Object.fromEntries(left) };
  } finally {
    rmSync(root, { recursive: true });
  }
}

let runs = 0;

/** The same through `execute`. */
export async function inSandbox(page, sim, command, files) {
  const root = `/workspace/run${++runs}`;
  const encoded = Object.entries(files).map(([path, data]) => [
    `${root}/${path}`,
    Buffer.from(data).toString('base64'),
  ]);
  await page.evaluate(
    async ([encoded, options]) => {
      if (!window.agent) await start(options);
      await agent.files.writeAll(
        Object.fromEntries(encoded.map(([path, data]) => [path, Uint8Array.fromBase64(data)])),
      );
    },
    [encoded, UNASKED],
  );
  const [output] = await execute(page, sim, [`mkdir -p ${root}; cd ${root}; ${framed(command)}`]);
  const left = await page.evaluate(async (root) => {
    const found = (await agent.files.glob(`${root}/**`)).map((entry) => entry.path ?? entry);
    return Promise.all(
      found.map(async (path) => [path.slice(root.length + 1), (await agent.files.read(path)).toBase64()]),
    );
  }, root);
  return { output: output.replaceAll(root, '.'), files: Object.fromEntries(left) };
}
