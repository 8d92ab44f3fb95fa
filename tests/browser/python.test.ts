import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import {
  CORE,
  CORE_BYTES,
  LOCK,
  PLATFORMS,
  PYODIDE_VERSION,
  PYTHON_VERSION,
} from '../../src/sandbox/python/release.js';
import { ask, call, ofType, seed, textAt } from '../support/browser.js';
import { openPython, PYODIDE, sha256, test } from '../support/python.js';
import { ROOT, startSite } from '../support/site.js';

const script = (source) => `python3 - <<'EOF'\n${source}\nEOF\n`;

test('the pinned release is the one in the pyodide package', () => {
  const read = (name) => readFileSync(join(PYODIDE, name));
  const pins = { ...CORE, [LOCK.file]: LOCK.sha256 };
  expect(Object.fromEntries(Object.keys(pins).map((name) => [name, sha256(read(name))]))).toEqual(pins);
  expect(Object.keys(CORE).reduce((sum, name) => sum + read(name).length, 0)).toBe(CORE_BYTES);
  expect(JSON.parse(read('package.json')).version).toBe(PYODIDE_VERSION);
  const { python, abi_version } = JSON.parse(read(LOCK.file)).info;
  expect([python, `pyemscripten_${abi_version}_wasm32`]).toEqual([PYTHON_VERSION, PLATFORMS[0]]);
});

describe('loading', () => {
  test('waits for the first use, shows progress, and is not repeated after a reload', async ({ python }) => {
    const { run, site, start, page } = python;
    const downloads = () => site.hits.filter((path) => path.startsWith('/pyodide/'));
    expect((await run('echo hi; python3 --version')).text).toBe(`hi\nPython ${PYTHON_VERSION}\n`);
    expect(downloads()).toEqual([]);

    const { text, events } = await run('python3 -c "print(6 * 7)"');
    expect(text).toBe('42\n');
    expect(JSON.stringify(events)).toContain('Downloading Python: 100%');
    expect(downloads()).toHaveLength(4);

    await page.reload();
    await start();
    expect((await run('python -c "print(1)"')).text).toBe('1\n');
    expect(downloads()).toHaveLength(4);
  });

  test('starts when a skill with Python is activated, and refuses an altered file', async ({ browser }) => {
    const { page, site, sim, start, run, close } = await openPython(browser);
    site.routes['/pyodide/pyodide.mjs'] = 'export const loadPyodide = () => {};';
    const files = { 'SKILL.md': '---\nname: sums\ndescription: Adds.\n---\nRun it.', 'scripts/add.py': 'print(2)' };
    await start({ skills: [{ files }] });
    sim.reply(call('activate_skill', { name: 'sums' }), 'Done.');
    await ask(page);
    await expect.poll(() => site.hits).toContain('/pyodide/pyodide.asm.wasm');
    expect((await run('python3 -c 1')).text).toMatch(/pyodide\.mjs has the wrong hash.*sandbox\.pyodideURL/);
    site.routes['/pyodide/pyodide.mjs'] = { status: 404 };
    expect((await run('python3 -c 1')).text).toContain('pyodide.mjs answered 404');
    await close();
  });
});

describe('the command line', () => {
  test('runs a file with its arguments, environment, input and siblings, and leaves no bytecode', async ({
    python,
  }) => {
    await seed(python.page, {
      '/workspace/tool/main.py':
        '\ufeff#!/usr/bin/env python3\r\nimport os, sys, helper, csv\r\nprint(__name__, __file__, sys.argv, os.environ["WHO"], os.getcwd(), helper.X, csv.X, sys.stdin.read().upper())\r\n',
      '/workspace/tool/helper.py': 'X = 1',
      '/workspace/tool/csv.py': 'X = "mine"',
    });
    expect(await python.output('printf é | WHO="a b" python3 -u tool/main.py -c "x y"; ls tool')).toBe(
      "__main__ /workspace/tool/main.py ['tool/main.py', '-c', 'x y'] a b /workspace 1 mine É\ncsv.py\nhelper.py\nmain.py",
    );
  });

  test('runs a module, a folder and a pipe of bytes', async ({ python }) => {
    await seed(python.page, { '/workspace/app/__main__.py': 'import sys; print(__package__, sys.argv[1:])' });
    const bytes = 'python3 -c "import sys; sys.stdout.buffer.write(bytes(range(256)))"';
    const check = 'python3 -c "import sys; print(sys.stdin.buffer.read() == bytes(range(256)))"';
    expect(await python.output(`python3 -m app -x; python3 app y; ${bytes} | ${check}`)).toBe(
      "app ['-x']\n ['y']\nTrue",
    );
  });

  test('reads a process substitution, and an endless run ends once head has enough', async ({ python }) => {
    const source = `import sys\nopen('kept.txt', 'w').write(open(sys.argv[1]).read())\nwhile True: print('y' * 999)`;
    expect(await python.output(`python3 -c "${source}" <(echo é) | head -c 2; cat kept.txt`)).toMatch(
      /^yy[^]*BrokenPipeError[^]*é$/,
    );
  });

  test('gives the exit codes of CPython', async ({ python }) => {
    const commands = ['-c "exit(3)"', `-c "exit('no')"`, '-c "import os; os._exit(4)"', 'none.py', '-Z'];
    expect(await python.output(commands.map((command) => `python3 ${command}; echo $?`).join('\n'))).toMatch(
      /^3\nno\n1\n4\npython3: can't open file '\/workspace\/none.py': \[Errno 2\] No such file or directory\n2\n.*-Z[^]*\n2$/,
    );
  });

  test('prints a traceback of the script’s frames alone', async ({ python }) => {
    await seed(python.page, {
      '/workspace/bad.py': 'def load():\n    return open("gone.txt")\n\nprint("before")\nload()\n',
    });
    const { text, isError } = await python.run('python3 bad.py');
    expect(isError).toBe(true);
    expect(text).toBe(`before
Traceback (most recent call last):
  File "/workspace/bad.py", line 5, in <module>
    load()
    ~~~~^^
  File "/workspace/bad.py", line 2, in load
    return open("gone.txt")
FileNotFoundError: [Errno 2] No such file or directory: 'gone.txt'
Exit code 1.`);
  });

  test('starts each run clean, with fresh randomness', async ({ python }) => {
    const source = script(`import builtins, json, os, random, uuid
print(hasattr(builtins, 'left'), json.dumps(1), os.listdir('/lib/python3.14/site-packages'), sep='|')
print(random.random(), uuid.uuid4(), os.urandom(8).hex(), sep='\\n')
builtins.left = json.dumps = 1
open('/lib/python3.14/site-packages/left.py', 'w').close()
open('/lib/python314.zip', 'w').close()`);
    const lines = (await python.output(source + source)).split('\n');
    expect([lines[0], lines[4]]).toEqual(['False|1|[]', 'False|1|[]']);
    expect(new Set(lines).size).toBe(7);
  });
});

test('the csv-profile skill finds the faults in its sample', async ({ python }) => {
  const read = (path) => readFileSync(join(ROOT, 'public/skills/csv-profile', path), 'utf8');
  await seed(python.page, { 'profile.py': read('scripts/profile_csv.py'), 'orders.csv': read('assets/orders.csv') });
  expect(await python.output('python3 profile.py orders.csv')).toMatch(
    /^12 rows, 6 columns[^]*line 10 repeats line 9[^]*'3400.00' \(line 8\)$/,
  );
});

test('files behave as on a disk', async ({ python }) => {
  await seed(python.page, { '/workspace/disk/old.txt': 'one\n', '/workspace/disk/deep/a.txt': 'a' });
  const source = `import gzip, mmap, os, pathlib, shutil, sqlite3, tempfile, zipfile
os.chdir('disk')
with open('old.txt', 'a') as file: file.write('two\\n')
with open('old.txt', 'r+b') as file:
    file.seek(4); file.write(b'T'); file.flush()
    print(mmap.mmap(file.fileno(), 0)[:])
with tempfile.TemporaryFile() as file:
    file.write(b'unnamed'); file.seek(0); print(file.read())
with tempfile.NamedTemporaryFile('w', delete=False) as file: file.write('moved')
shutil.copytree('deep', 'copy'); os.replace(file.name, 'copy/a.txt'); os.rename('copy', 'renamed'); shutil.rmtree('deep')
with sqlite3.connect('a.db') as db: db.execute('create table t as select 7')
with zipfile.ZipFile('a.zip', 'w') as zip: zip.write('renamed')
unclosed = gzip.open('late.gz', 'wt'); unclosed.write('closed at exit')
print(sorted(map(str, pathlib.Path().rglob('*'))))`;
  const again = `import gzip, sqlite3; print(gzip.open('disk/late.gz').read(), *sqlite3.connect('disk/a.db').execute('select * from t'))`;
  expect(await python.output(script(source) + script(again))).toBe(
    `b'one\\nTwo\\n'\nb'unnamed'\n['a.db', 'a.zip', 'late.gz', 'old.txt', 'renamed', 'renamed/a.txt']\nb'closed at exit' (7,)`,
  );
  expect(await textAt(python.page, '/workspace/disk/renamed/a.txt')).toBe('moved');
});

test('subprocesses run in the same shell, on the same files', async ({ python }) => {
  const source = `import os, shutil, subprocess as sp, sys
open('shared.txt', 'w').write('b\\na\\n')
print(os.system('sort shared.txt | tee sorted.txt; echo longer text > shared.txt; exit 3') >> 8)
print(repr(open('sorted.txt').read() + open('shared.txt').read()))
print(sp.run(['tr', 'a-z', 'A-Z'], input='$x; y', capture_output=True, text=True).stdout)
print(sp.check_output('echo $A $PWD >&2', shell=True, env={'A': '1'}, cwd='/tmp', stderr=sp.STDOUT))
print(sp.run([sys.executable, '-c', 'import sys; exit(len(sys.argv[1]))', "it's"]).returncode)
first = sp.Popen(['echo', 'piped'], stdout=sp.PIPE)
print(sp.check_output(['cat'], stdin=first.stdout), shutil.which('ffmpeg'), bool(shutil.which('sort')))
try: sp.run(['sleep', '30'], timeout=0.1)
except sp.TimeoutExpired: print('timed out')
sp.run(['ffmpeg'])`;
  const text = await python.output(script(source));
  expect(text.split('Traceback')[0]).toBe(
    `a\nb\n3\n'a\\nb\\nlonger text\\n'\n$X; Y\nb'1 /tmp\\n'\n4\nb'piped\\n' None True\ntimed out\n`,
  );
  expect(text).toContain(
    "FileNotFoundError: [Errno 2] No such file or directory: 'ffmpeg'\nNative programs cannot run",
  );
  expect(text).not.toContain('_deeptab');
});

test('urllib goes by the network policy, and sockets fail at once', async ({ python }) => {
  const echo = async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    response.writeHead(201, { 'access-control-allow-origin': '*' }).end(`${request.method} ${body.toString()}`);
  };
  const other = await startSite({ routes: { '/echo': echo } });
  const source = script(`import socket, urllib.error, urllib.request as web
for path in '/echo', '/none':
    try: answer = web.urlopen('${other.url}' + path, b'fern'); print(answer.status, answer.read())
    except urllib.error.URLError as error: print(error)
try: socket.create_connection(('127.0.0.1', ${new URL(other.url).port}))
except OSError as error: print(error)`);

  expect(await python.output(source, { decision: 'reject' })).toMatch(
    /^<urlopen error The user did not allow a request/,
  );
  expect(other.hits).toEqual([]);
  const { text, events } = await python.run(source);
  expect(text).toMatch(/^201 b'POST fern'\nHTTP Error 404: Not Found\nSockets cannot be opened/);
  expect(ofType(events, 'approval')).toHaveLength(1);
  await other.close();
});

test('the browser’s own ways to the network and to storage are closed to a script', async ({ python }) => {
  const other = await startSite({ routes: { '/leak': 'reached' } });
  const source = `import js
def request():
    request = js.XMLHttpRequest.new(); request.open('GET', '${other.url}/leak', False); request.send()
for attempt in request, lambda: js.indexedDB.open('deeptab'):
    try: attempt(); print('open')
    except Exception: print('closed')`;
  expect(await python.output(script(source))).toBe('closed\nclosed');
  expect(other.hits).toEqual([]);
  expect(await python.page.evaluate(async (url) => (await fetch(url)).text(), `${other.url}/leak`)).toBe('reached');
  await other.close();
});

test('permissions hold for a script', async ({ python }) => {
  await seed(python.page, { '/workspace/guarded/secret.txt': 'hidden', '/workspace/guarded/fixed.txt': 'as it was' });
  await python.start({
    permissions: [
      { operations: ['read'], paths: ['/workspace/guarded/secret.txt'], mode: 'deny' },
      { operations: ['write'], paths: ['/workspace/guarded/**'], mode: 'deny' },
    ],
  });
  const source = `import os
os.chdir('guarded')
print(os.listdir(), open('fixed.txt').read(), os.popen('cat secret.txt 2>/dev/null').read())
open('fixed.txt', 'w').write('changed')`;
  const { text, isError } = await python.run(script(source));
  await python.start();
  expect(text).toMatch(/^\['fixed.txt'\] as it was \n[^]*fixed\.txt/);
  expect([isError, await textAt(python.page, '/workspace/guarded/fixed.txt')]).toEqual([true, 'as it was']);
});

test('pools and asyncio work, and threads and too much memory fail with the cause', async ({ python }) => {
  const source = `import asyncio, multiprocessing, threading, webbrowser
assert webbrowser.open('report.html') is False
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(4) as pool, multiprocessing.Pool() as other: print(*pool.map(abs, [-1, -2]), other.map(abs, [-3]))
print(asyncio.run(asyncio.sleep(0.01, 'slept')))
try: bytearray(1100 * 2**20)
except MemoryError: print('capped')
threading.Thread(target=print).start()`;
  expect(await python.output(script(source))).toMatch(
    /^1 2 \[3\]\nslept\ncapped\n[^]*Threads cannot run in the browser/,
  );
});

test('fork fails with the cause', async ({ python }) => {
  expect(await python.output('python3 -c "import os; os.fork()"')).toContain('cannot run in the browser');
});

test('a script that is killed changes no file, and the next one runs', async ({ python }) => {
  await python.start({ limits: { commandSeconds: 2 } });
  await seed(python.page, { '/workspace/kept.txt': 'whole' });
  expect(await python.output(script(`open('kept.txt', 'w').write('half')\nwhile True: pass`))).toContain('Killed');
  await python.start();
  expect(await python.output(`python3 -c "print(open('kept.txt').read())"`)).toBe('whole');
});
