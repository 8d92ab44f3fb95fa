// Takes docs/chat.png: the built chat, twice, on a real agent whose model is scripted.
import { join } from 'node:path';
import { chromium } from 'playwright';
import { runnerImport } from 'vite';
import { startSimulator } from '../dist/node/testing.js';
import { findChromium } from './find-browser.js';

const root = join(import.meta.dirname, '..');
const PAGE = `<!doctype html><meta charset="utf-8"><script src="/dist/embed.js"></script>
<style>
  body { display: flex; gap: 24px; margin: 0; padding: 24px; background: #e8efed; }
  deeptab-chat { height: 680px; --deeptab-font: Helvetica, Arial, sans-serif; }
</style>
<deeptab-chat id="wide" theme="light" heading="Plant shop" style="flex: 1"></deeptab-chat>
<deeptab-chat id="narrow" theme="dark" heading="Plant shop" style="width: 375px"></deeptab-chat>`;
const SKILL = '---\nname: sales-report\ndescription: Totals the orders of a month.\n---\nTotal them by plant.';
const TOTALS = `awk -F, '{ n[$1] += $2 } END { for (p in n) print p "," n[p] }' orders.csv > march.csv`;
const call = (name, input, text) => ({ text, calls: [{ name, input }] });

const { startSite } = (await runnerImport(join(root, 'tests/support/site.ts'))).module;
const sim = await startSimulator();
const site = await startSite({ routes: { '/': PAGE } });
const browser = await chromium.launch({ executablePath: findChromium() });

try {
  const page = await browser.newPage({ viewport: { width: 1100, height: 728 }, deviceScaleFactor: 1.5 });
  await page.goto(site.url);
  await page.evaluate(
    async ([baseURL, skill]) => {
      const { createAgent } = await deeptab.load();
      const tool = (name, readOnly) => ({
        name,
        readOnly,
        description: name,
        input: { type: 'object' },
        run: () => 'Done',
      });
      for (const chat of document.querySelectorAll('deeptab-chat')) {
        chat.agent = createAgent({
          name: chat.id,
          model: { baseURL },
          skills: [{ files: { 'sales-report/SKILL.md': skill } }],
          tools: [tool('find_order', true), tool('refund', false)],
          interruptOn: { execute: false },
        });
        await chat.agent.files.write('orders.csv', 'Fern,80\nMonstera,91\nFern,44\nIvy,37\n');
      }
    },
    [sim.url, SKILL],
  );
  const ask = (id, text) => page.locator(id).evaluate((chat, text) => chat.send(text), text);

  sim.reply(
    call('activate_skill', { name: 'sales-report' }),
    call('execute', { command: TOTALS }),
    '**Ferns led March**, with nearly half of the 252 plants sold.\n\n| Plant | Sold | Share |\n|---|--:|--:|\n' +
      '| Fern | 124 | 49% |\n| Monstera | 91 | 36% |\n| Ivy | 37 | 15% |\n\nThe totals are in [march.csv](/workspace/march.csv).',
  );
  await ask('#wide', 'What sold best in March?');
  await page.getByRole('button', { name: 'Regenerate' }).waitFor();

  sim.reply(
    call('find_order', { id: '1042' }),
    call('refund', { order: '1042', amount: '€24.00' }, 'I’m sorry about that. I can refund it in full.'),
  );
  await ask('#narrow', 'My fern arrived broken. Order 1042.');
  await page.getByRole('button', { name: 'Deny' }).waitFor();
  await page.screenshot({ path: join(root, 'docs/chat.png') });
} finally {
  await Promise.all([browser.close(), sim.close(), site.close()]);
}
