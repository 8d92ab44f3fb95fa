// Many files, a large file, and backups. Functions that take `{ size }` run in the page.
import { atTwoSizes, inTabs } from './sizes.js';

async function storeFiles({ load, time, files }, { size }) {
  const agent = (await load()).createAgent();
  await agent.warm();
  const contents = files(size);
  return { store: (await time(() => agent.files.writeAll(contents)))[0] };
}

async function searchFiles({ time, check }, { size }) {
  const { agent, call } = await (await import('/helpers/scripted.js')).scripted({ interruptOn: { execute: false } });
  await agent.warm();
  const [grep, plain] = await time(() => agent.files.grep('id777;'));
  const [regex, matched] = await time(() => agent.files.grep('id7{3};'));
  check(
    [...plain, ...matched].map(({ path }) => path).join(),
    Array(2).fill('/workspace/d27/777.txt').join(),
    'matches',
  );
  const [glob, paths] = await time(() => agent.files.glob('**/*.txt'));
  check(paths.length, size, 'number of files');
  const [ls, listing] = await call('ls', { path: '/workspace' });
  check(listing.includes('d49'), true, 'listing');
  const [shell, output] = await call('execute', { command: 'tail -n 1 d27/777.txt' });
  check(output.trim(), 'id777;', 'output');
  const [remove] = await time(() => agent.files.remove('d27'));
  check((await agent.files.glob('**/*.txt')).length, size - size / 50, 'number of files left');
  return { grep, regex, glob, ls, shell, remove };
}

async function writeLarge({ load, time }, { size }) {
  const agent = (await load()).createAgent();
  await agent.warm();
  const megabyte = `${'word '.repeat(19)}last\n`.repeat(10_000);
  const file = new Blob([...Array(size - 1).fill(new Blob([megabyte])), megabyte.replace(/last\n$/, 'ends\n')]);
  return { write: (await time(() => agent.files.write('large.txt', file)))[0] };
}

async function writeBytes({ load, time, check }, { size }) {
  const agent = (await load()).createAgent();
  await agent.warm();
  const bytes = new Uint8Array(size * 1e6).fill(7);
  const [write] = await time(() => agent.files.write('bytes', bytes));
  const stored = await agent.files.read('bytes');
  check(`${stored.length} ${stored.at(-1)}`, `${bytes.length} 7`, 'size and end');
  return { write };
}

async function readLarge({ time, check }, { size }) {
  const { agent, call } = await (await import('/helpers/scripted.js')).scripted();
  await agent.warm();
  const [read, bytes] = await time(() => agent.files.read('large.txt'));
  check(`${bytes.length} ${new TextDecoder().decode(bytes.subarray(-5))}`, `${size * 1e6} ends\n`, 'size and end');
  const [head, lines] = await call('read_file', { file_path: 'large.txt', limit: 10 });
  check(lines.split('word last').length - 1, 10, 'number of lines');
  const [grep, matches] = await time(() => agent.files.grep('ends'));
  check(matches.length, 1, 'number of matches');
  return { read, head, grep };
}

async function backUp({ time, check, files }, { size }) {
  const { scripted } = await import('/helpers/scripted.js');
  const [{ agent: from }, { agent: to }] = [await scripted({ name: 'from' }), await scripted({ name: 'to' })];
  await from.files.writeAll(files(size));
  for (let n = 0; n < size / 25; n++) await from.thread().send(`Hi ${n}`).result;
  await to.warm();
  const [save, zip] = await time(() => from.export());
  const [restore] = await time(() => to.import(zip));
  check((await to.threads()).length, size / 25, 'number of threads');
  check((await to.files.grep('id', { maxCount: size })).length, size, 'number of files');
  return { save, restore };
}

/** The rows of this file. */
export const storageRows = {
  files: atTwoSizes(
    5000,
    'files',
    {
      store: 'Store files of 2 kB',
      grep: 'Grep them, in a new tab',
      regex: 'Grep with a regular expression',
      glob: 'Glob them all',
      ls: 'A run with `ls`',
      shell: 'A run with a first shell command',
      remove: 'Remove one of their 50 folders',
    },
    inTabs(storeFiles, searchFiles),
  ),
  large: atTwoSizes(
    50,
    'MB',
    {
      write: 'Write a large text file from a `Blob`',
      read: 'Read it, in a new tab',
      head: 'A run with `read_file` of ten lines',
      grep: 'Grep it',
    },
    inTabs(writeLarge, readLarge),
  ),
  bytes: atTwoSizes(10, 'MB', { write: 'Write a `Uint8Array`' }, inTabs(writeBytes)),
  backup: atTwoSizes(
    500,
    'files',
    { save: 'Export, with a thread for each 25 files', restore: 'Import' },
    inTabs(backUp),
  ),
};
