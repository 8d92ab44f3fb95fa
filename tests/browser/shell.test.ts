import { expect } from 'vitest';
import { call, seed, textAt } from '../support/browser.js';
import { test } from '../support/shared.js';
import { approving, execute, UNASKED } from '../support/shell.js';

test('the directory and environment last for the thread, through a reload, and no further', async ({ page, sim }) => {
  const commands = ['mkdir -p out/é empty; cd out; export A=1; B=2', 'echo "é $A$B" > é/a.txt; pwd; cat é/*; exit 3'];
  expect(await execute(page, sim, commands)).toEqual(['(no output)', '/workspace/out\né 1\nExit code 3.']);
  expect(await textAt(page, 'out/é/a.txt')).toBe('é 1\n');

  await page.reload();
  const where = 'echo "$PWD [$A]"';
  expect(await execute(page, sim, [`${where}; ls ..`])).toEqual(['/workspace/out [1]\nempty\nout\n']);
  sim.reply(call('execute', { command: where }), 'Done.');
  await page.evaluate(() => agent.thread('other').send('Go').result);
  expect(JSON.stringify(sim.requests.at(-1).body.messages)).toContain('/workspace []');
});

test('output arrives while the command still runs', async ({ page, sim, site }) => {
  // The command can end only once the page has seen its output, and has said so.
  const seen = new Promise((resolve) => (site.routes['/seen'] = (_, response) => resolve(response.end())));
  site.routes['/wait'] = (_, response) => seen.then(() => response.end('three'));
  const script = `console.error("two"); fetch("${site.url}/wait").then((answer) => answer.text()).then(console.log)`;
  sim.reply(call('execute', { command: `for word in one; do echo $word; node -e '${script}' 2>&1; done` }), 'Done.');
  const shown = await page.evaluate(
    async (options) => {
      await start(options);
      let text = '';
      await drain(agent.thread('t').send('Go'), ({ type, delta }) => {
        if (type === 'tool_output' && (text += delta) === 'one\ntwo\n') return fetch('/seen');
      });
      return text;
    },
    { ...UNASKED, network: { allow: [site.url] } },
  );
  expect(shown).toBe('one\ntwo\nthree\n');
});

test('a native program fails at once and says so', async ({ page, sim }) => {
  await page.evaluate((options) => start(options), UNASKED);
  await seed(page, {
    elf: [127, 69, 76, 70, 0, 1],
    'a.rb': '#!/usr/bin/ruby\nputs 1',
    'a.sh': '\ufefftrue\r\ngit log\r\n',
  });
  const results = await execute(page, sim, ['ffmpeg -i a', './elf', './a.rb', 'bash a.sh', 'command -v git']);
  expect(results.slice(0, 4)).toEqual(Array(4).fill(expect.stringMatching(/native programs\.\nExit code 12[67]\.$/)));
  expect(results[3]).toMatch(/^a\.sh: line 2: git: command not found/);
  expect(results[4]).toBe('Exit code 1.');
});

test('curl and wget carry bytes under the network policy, with no cookie', async ({ page, sim, site }) => {
  site.routes['/echo'] = (request, response) => {
    response.setHeader('x-cookie', request.headers.cookie ?? 'none');
    request.pipe(response);
  };
  site.routes['/never'] = () => {};
  await page.evaluate((options) => ((document.cookie = 'id=1'), start(options)), UNASKED);
  await seed(page, { bin: [255, 0, 200, 10, 13] });
  const refused = await approving(page, sim, [`curl ${site.url}/echo`], 'reject');
  expect(refused.texts[0]).toContain('did not allow');
  expect(site.hits).not.toContain('/echo');

  const { texts, asked } = await approving(page, sim, [
    `curl -sSL --retry 2 --data-binary @bin -D head ${site.url}/echo | cmp - bin && grep -i x-cookie head`,
    `curl -s --json '{"a":"é"}' ${site.url}/echo | jq -r .a`,
    `curl -fs ${site.url}/missing`,
    `curl -s -m 1 ${site.url}/never`,
    `wget -q ${site.url}/load.js && head -c 6 load.js`,
  ]);
  expect(texts).toEqual(['x-cookie: none\r\n', 'é\n', 'Exit code 22.', 'Exit code 28.', 'import']);
  expect(asked).toHaveLength(5);
});
