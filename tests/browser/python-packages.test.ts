import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { hasWheel, wheelNames, WHEELS as REAL } from '../../scripts/wheels.js';
import { indexOfMicropip } from '../../src/sandbox/python/wheels.js';
import { ofType, seed } from '../support/browser.js';
import { distribute, publish, test, wheel } from '../support/python.js';
import { startSite } from '../support/site.js';

const version = (name) => `python3 -c "import ${name}; print(${name}.VERSION)"`;
const NATIVE = 'cp314-cp314-manylinux_2_28_x86_64';

describe('pip', () => {
  const WHEELS = [
    wheel('fern', '1.0', { requires: ['soil', 'pot', 'ghost; sys_platform == "win32"', "mist; extra == 'wet'"] }),
    wheel('fern', '2.0rc1'),
    wheel('fern', '3.0', { tag: NATIVE }),
    { ...wheel('fern', '4.0'), more: { yanked: true } },
    { ...wheel('fern', '5.0'), more: { 'requires-python': '<3.9' } },
    wheel('pot', '1.0', { requires: ['soil (<1.10)'] }),
    wheel('soil', '1.9'),
    wheel('soil', '1.10'),
    wheel('mist', '1.0'),
    wheel('rock', '1.0', { tag: NATIVE }),
    { ...wheel('weed', '1.0'), hash: 'a'.repeat(64) },
  ];

  test('asks before it reaches an index, installs for the thread, and downloads once', async ({ python }) => {
    const index = await startSite();
    publish(index, WHEELS);
    await python.start({ sandbox: { indexURL: `${index.url}/simple` } });
    expect(await python.output('pip install fern', { decision: 'reject' })).toContain('did not allow');
    expect(index.hits).toEqual([]);

    const { text, events } = await python.run('python3 -m pip install fern', { thread: 'mine' });
    expect(text).toBe('Successfully installed fern-1.0 pot-1.0 soil-1.9\n');
    expect(ofType(events, 'approval')).toHaveLength(1);
    await python.page.reload();
    await python.start({ sandbox: { indexURL: `${index.url}/simple` }, network: { allow: [index.url] } });
    const alter = `python3 -c "import fern, soil, importlib.metadata as m; print(fern.VERSION, m.version('pot')); open(fern.__file__, 'w').write('VERSION = 0')"`;
    expect(await python.output(`${alter}; ${alter}; pip freeze`, { thread: 'mine' })).toBe(
      '1.0 1.0\n1.0 1.0\nfern==1.0\npot==1.0\nsoil==1.9',
    );
    expect(await python.output(version('fern'))).toContain("No module named 'fern'");
    expect(await python.output('pip install "Fern[wet]" && pip uninstall -qy pot && pip list --format freeze')).toBe(
      'Successfully installed fern-1.0 mist-1.0 pot-1.0 soil-1.9\nfern==1.0\nmist==1.0\nsoil==1.9',
    );
    expect(index.hits.filter((path) => path.includes('fern-'))).toHaveLength(1);
    await index.close();
  });

  test('takes requirements files, HTML indexes, URLs and files, and says why it cannot', async ({ python }) => {
    const { site, output, page } = python;
    publish(site, WHEELS);
    await python.start({ network: { allow: [site.url] } });
    const local = wheel('moss', '1.0');
    await seed(page, {
      [`/workspace/vendor/${local.file}`]: [...local.data],
      '/workspace/needs.txt': `\ufeff# Plants\r\n-i ${site.url}/html\r\nsoil>=1.9, !=1.10  # why\r\nghost ; python_version < "3.9"\r\n`,
      '/workspace/hashed.txt': `mist==1.0 \\\n  --hash=sha256:${'b'.repeat(64)}`,
    });
    expect(await output(`pip install -r needs.txt vendor/*.whl ${site.url}/files/mist-1.0-py3-none-any.whl`)).toBe(
      'Successfully installed mist-1.0 moss-1.0 soil-1.9',
    );
    expect(
      await output(
        'python3 -m venv /tmp/v && . /tmp/v/bin/activate && /tmp/v/bin/pip install --no-index -f vendor moss',
      ),
    ).toBe('Successfully installed moss-1.0');

    const failures = {
      rock: 'wheels only for other platforms',
      'soil>5': 'There is version 1.10',
      ghost: 'No wheel of ghost',
      'mist weed': 'has the wrong hash',
      '-r hashed.txt': 'none of the hashes',
      [`git+${site.url}/a.git`]: 'Nothing can be built from source',
    };
    for (const [wanted, cause] of Object.entries(failures)) {
      const text = await output(`pip install -i ${site.url}/simple ${wanted.replace('>', '\\>')}; echo $?; pip freeze`);
      expect(text).toContain(cause);
      expect(text).toMatch(/\n1$/);
    }
    expect(await output('pip install soil')).toContain('sandbox.indexURL');
  });

  test('uv run gives a script its inline dependencies, and uvx a command its package, for that run alone', async ({
    python,
  }) => {
    const files = {
      'trowel/cli.py': 'import sys, soil\ndef main():\n  print(sys.argv)\n  return 3',
      'trowel-1.0.dist-info/entry_points.txt': '[console_scripts]\r\ndig = trowel.cli:main\r\n[other]\r\nx = y:z',
    };
    publish(python.site, [...WHEELS, wheel('trowel', '1.0', { files, requires: ['soil'] })]);
    await python.start({ sandbox: { indexURL: '/simple' }, network: { allow: [python.site.url] } });
    await seed(python.page, {
      '/workspace/plant.py':
        '# /// script\r\n# requires-python = ">=3.11"\r\n# dependencies = [\r\n#   "soil<1.10", # why\r\n# ]\r\n# ///\r\nimport sys, soil, mist\r\nprint(soil.VERSION, sys.argv[1:])',
    });
    expect(await python.output('uv run --with mist plant.py --with x; pip freeze')).toBe("1.9 ['--with', 'x']");
    expect(await python.output('uvx --from trowel dig -n 2; echo $?; uvx trowel@1.0; pip install trowel')).toMatch(
      /^\['dig', '-n', '2'\]\n3\n.*no command trowel.*: dig\.\n.*\n.*`uv run` here: dig$/,
    );
  });

  test('the default index is the one that micropip names', async ({ python }) => {
    const files = { 'micropip/package_index.py': `PYPI_URL = "${python.site.url}/simple"` };
    const micropip = wheel('micropip', '1.0', { files });
    publish(python.site, [micropip, ...WHEELS]);
    await python.start({ sandbox: { wheels: [`/files/${micropip.file}`] } });
    const { text, events } = await python.run('pip install mist');
    expect(ofType(events, 'approval')[0].input.url).toBe(`${python.site.url}/simple/mist/`);
    expect(text).toContain('Successfully installed mist-1.0');
  });

  test.skipIf(!hasWheel('micropip'))('the real micropip names one', () => {
    const file = wheelNames().find((name) => name.startsWith('micropip'));
    expect(indexOfMicropip(readFileSync(join(REAL, file)), file)).toMatch(/^https:.*\/simple$/);
  });
});

test('Pyodide’s packages load when a script imports them, checked by hash', async ({ python }) => {
  const optional = 'import root\ntry: import heavy\nexcept ImportError: pass\nVERSION = root.VERSION';
  distribute(python.site, [
    { ...wheel('ivy_plant', '1.0', { files: { 'ivy.py': optional } }), more: { imports: ['ivy'], depends: ['root'] } },
    wheel('root', '2.0'),
    wheel('heavy', '1.0'),
    { ...wheel('forged', '1.0'), hash: 'c'.repeat(64) },
  ]);
  await python.start();
  const { text, events } = await python.run(`mkdir ivy; ${version('ivy')}; ${version('forged')}; ${version('scipy')}`);
  expect(text).toMatch(
    /^2.0\n[^]*named 'forged'.*wrong hash[^]*named 'scipy'\. No wheel of scipy.*answered 404.*sandbox\.packagesURL/,
  );
  expect(ofType(events, 'approval')).toEqual([]);
  expect(python.site.hits.join()).not.toContain('heavy');
});

test('zoneinfo loads its data', async ({ python }) => {
  const files = { 'tzdata/__init__.py': '', 'tzdata/zones': 'Garden/Shed' };
  distribute(python.site, [wheel('tzdata', '1.0', { files })]);
  await python.start();
  const source = 'import zoneinfo; print(zoneinfo.available_timezones())';
  expect(await python.output(`python3 -c "${source}"`)).toBe("{'Garden/Shed'}");
});

test('the site’s wheels load on import, whatever their modules are called', async ({ python }) => {
  const [good, bad] = [wheel('house_plants', '1.0', { files: { 'palm.py': 'VERSION = 7' } }), wheel('thorn', '1.0')];
  publish(python.site, [good, bad]);
  const wheels = [`/files/${good.file}#sha256=${good.hash}`, `/files/${bad.file}#sha256=${'d'.repeat(64)}`];
  await python.start({ sandbox: { wheels } });
  expect(await python.output(`${version('palm')}; ${version('thorn')}`)).toMatch(/^7\n[^]*wrong hash/);
});

describe('real wheels', () => {
  const SCRIPTS = {
    pyyaml: [`import yaml; print(yaml.safe_load('a: [1, é]'))`, "{'a': [1, 'é']}"],
    pypdf: [
      `import pypdf; w = pypdf.PdfWriter(); w.add_blank_page(200, 100); w.write('a.pdf'); print(pypdf.PdfReader('a.pdf').pages[0].mediabox.width)`,
      '200.0',
    ],
    openpyxl: [
      `import openpyxl as x; b = x.Workbook(); b.active.append(['fern', 3]); b.save('a.xlsx'); print(*x.load_workbook('a.xlsx').active.values)`,
      "('fern', 3)",
    ],
    numpy: [`import numpy as n; print(n.linalg.solve([[2, 0], [0, 4]], [2, 8]))`, '[1. 2.]'],
    requests: [
      `import requests, sys; r = requests.get(sys.argv[1], timeout=5); print(r.status_code, r.json())`,
      "200 {'a': 1}",
    ],
  };

  for (const [name, [source, expected]] of Object.entries(SCRIPTS)) {
    test.skipIf(!hasWheel(name))(`${name} works`, async ({ python }) => {
      const { site } = python;
      site.routes['/data.json'] = '{"a": 1}';
      site.routes['/wheels/'] = wheelNames()
        .map((file) => `<a href="${file}">${file}</a>`)
        .join('');
      await python.keep({ network: { allow: [site.url] } });
      const install = `pip install -q --no-index -f ${site.url}/wheels/ ${name}`;
      expect(await python.output(`${install} && python3 -c "${source}" ${site.url}/data.json`)).toBe(expected);
    });
  }

  test.skipIf(!hasWheel('requests'))(
    'requests asks first, and a refusal is its ConnectionError',
    async ({ python }) => {
      const other = await startSite();
      await python.start({ sandbox: { wheels: wheelNames().map((file) => `/wheels/${file}`) } });
      const command = `python3 -c "import requests; requests.post('${other.url}', data='fern')"`;
      expect(await python.output(command, { decision: 'reject' })).toMatch(/ConnectionError: .*did not allow/);
      expect(other.hits).toEqual([]);
      await other.close();
    },
  );
});
