import { createAgent } from './page/agent.js';
import type { AgentFiles } from './page/api.js';
import type { Mount } from './page/mounts.js';
import type { AgentOptions } from './page/options.js';
import { messageOf, toFailure } from './protocol/errors.js';
import { randomId } from './protocol/text.js';

/** The outcome of one check. `error` says what went wrong, if anything did. */
export interface Check {
  name: string;
  error?: string;
}

function same(found: unknown, expected: unknown): void {
  const [a, b] = [JSON.stringify(found), JSON.stringify(expected)];
  if (a !== b) throw new Error(`Expected ${b}, but got ${a}.`);
}

const codeOf = (work: Promise<unknown>) =>
  work.then(
    () => 'no error',
    (error) => toFailure(error).code,
  );

/** Each check has a directory of its own. */
const CHECKS: Record<string, (files: AgentFiles, at: string) => Promise<void>> = {
  async 'keeps text exactly, and replaces a file whole'(files, at) {
    await files.write(`${at}/a.txt`, 'a longer first version');
    await files.write(`${at}/a.txt`, '물 🌱\r\n');
    same(await files.readText(`${at}/a.txt`), '물 🌱\r\n');
  },
  async 'keeps every byte of an empty, a small and a large file'(files, at) {
    for (const length of [0, 256, 1_500_000]) {
      await files.write(
        `${at}/${length}`,
        Uint8Array.from({ length }, (_, index) => index % 256),
      );
      const bytes = await files.read(`${at}/${length}`);
      same([bytes.length, bytes.every((byte, index) => byte === index % 256)], [length, true]);
    }
  },
  async 'lists files with their sizes, and directories'(files, at) {
    await files.writeAll({ [`${at}/b`]: '물', [`${at}/a/deep/c`]: '', [`${at}-other/d`]: '' });
    same(
      (await files.list(at)).map(({ path, type, size }) => [path, type, size]),
      [
        [`${at}/a`, 'directory', 0],
        [`${at}/b`, 'file', 3],
      ],
    );
  },
  async 'takes odd names'(files, at) {
    const paths = ['#1 100%.txt', '.hidden', '__proto__', 'é/화분.md'].map((name) => `${at}/${name}`);
    await files.writeAll(Object.fromEntries(paths.map((path) => [path, path])));
    same(await files.glob('**', at), paths);
    same(await Promise.all(paths.map((path) => files.readText(path))), paths);
  },
  async 'can be searched'(files, at) {
    await files.writeAll({ [`${at}/a.md`]: 'one\nneedle', [`${at}/sub/b.md`]: 'needle', [`${at}/c.txt`]: 'needle' });
    const found = await files.grep('needle', { path: at, glob: '*.md' });
    same(
      found.map(({ path, line }) => [path, line]),
      [
        [`${at}/a.md`, 2],
        [`${at}/sub/b.md`, 1],
      ],
    );
  },
  async 'removes a file or a directory, and nothing that only starts alike'(files, at) {
    await files.writeAll(Object.fromEntries(['a/1', 'a/b/2', 'ab', 'c', 'c.txt'].map((name) => [`${at}/${name}`, ''])));
    await files.remove(`${at}/a`);
    await files.remove(`${at}/c`);
    same(await files.glob('**', at), [`${at}/ab`, `${at}/c.txt`]);
  },
  async 'says when something does not exist'(files, at) {
    same(await Promise.all([files.read(at), files.list(at), files.remove(at)].map(codeOf)), Array(3).fill('not_found'));
  },
  async 'does not confuse files and directories'(files, at) {
    await files.write(`${at}/dir/file`, 'kept');
    const misuses = [files.read(`${at}/dir`), files.write(`${at}/dir`, ''), files.write(`${at}/dir/file/x`, '')];
    same(await Promise.all(misuses.map(codeOf)), Array(3).fill('invalid_path'));
    same(await files.readText(`${at}/dir/file`), 'kept');
  },
};

/**
 * Checks, in a browser, that a mount behaves as the file tools expect. With no mount it checks the built-in store.
 * It works in a new directory of the mount, and removes that at the end.
 */
export async function checkBackend(mount?: Mount, { assets }: Pick<AgentOptions, 'assets'> = {}): Promise<Check[]> {
  const agent = createAgent({ name: 'deeptab-conformance', assets, mounts: mount && { '/checked': mount } });
  const root = `/checked/conformance-${randomId()}`;
  const checks: Check[] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    const outcome = check(agent.files, `${root}/${checks.length}`);
    checks.push(
      await outcome.then(
        () => ({ name }),
        (error) => ({ name, error: messageOf(error) }),
      ),
    );
  }
  await codeOf(agent.files.remove(root));
  await agent.close();
  return checks;
}
