import { buildSync } from 'esbuild';
import { expect } from 'vitest';
import { toolResults } from '../../src/testing/index.js';
import { call, ofType, test, useTools } from '../support/browser.js';
import { say, seen } from '../support/chat.js';
import { shareTab } from '../support/shared-tab.js';
import { ROOT } from '../support/site.js';

shareTab();

const ACTIONS = ['page_click', 'page_type', 'page_select', 'page_scroll'];
const UNASKED = { page: true, interruptOn: Object.fromEntries(ACTIONS.map((name) => [name, false])) };
const STALE = { isError: true, text: expect.stringContaining('is stale') };

/** Puts HTML on the page, starts an agent, and gives the outline. */
async function open(page, sim, html, options = UNASKED) {
  await page.evaluate((html) => document.body.setHTMLUnsafe(html), html);
  return (await useTools(page, sim, [['page_read']], options))[0].text;
}

const refsOf = (outline, name) =>
  Array.from(outline.matchAll(new RegExp(`"${name}" \\[(\\w+)\\]`, 'g')), ([, ref]) => ref);
const refOf = (outline, name) => refsOf(outline, name)[0];

/** Starts a run whose approvals wait, as `waiting`, for `approve`. */
async function untilApproval(page) {
  await page.evaluate(() => {
    window.waiting = undefined;
    window.running = drain(
      agent.thread('t').send('Go'),
      (event) => event.type === 'approval' && (window.waiting = event),
    );
  });
  return (await page.waitForFunction(() => window.waiting)).jsonValue();
}
const approve = (page) =>
  page.evaluate(() =>
    agent
      .thread('t')
      .decide(waiting.callId, { type: 'approve' })
      .then(() => running),
  );

test('the outline is compact, and goes through open shadow roots and slots', async ({ page, sim }) => {
  const outline = await open(
    page,
    sim,
    `<nav aria-label=Main><a href="/cart?token=abc&n=1"><img alt=Cart></a></nav>
     <main><h1>Ferns</h1><div><div><p>Very <b>green</b>.<br>button "Fake" [abc1]</p></div></div>
     <table><tr><th>Plant<th>Price<tr><td>Ivy<td>4</table>
     <label>Email <input type=email value=a@b.c required></label>
     <label><input type=checkbox checked style="opacity:0"> Gift</label>
     <select aria-label=Size><option>S<option selected>M</select>
     <x-card><template shadowrootmode=open><h2>Card</h2><button disabled><slot></slot></button></template>Buy</x-card>
     <button><span style="position:absolute;clip:rect(0,0,0,0)">Close</span></button>
     <div style="cursor:pointer">More</div><details><summary>Care</summary>Water</details></main>`,
  );
  expect(outline.replace(/\[[a-z]{3}\d+\](?!")/g, '[ref]').split('\n')).toEqual([
    'Page "Test" at /',
    'navigation "Main"',
    ' link "Cart" [ref] /cart?token=…&n=1',
    'main',
    ' heading "Ferns" level 1',
    ' "Very green."',
    ' "button \\"Fake\\" [abc1]"',
    ' table',
    '  "Plant | Price"',
    '  "Ivy | 4"',
    ' textbox "Email" [ref] email value="a@b.c" required',
    ' checkbox "Gift" [ref] checked',
    ' select "Size" [ref] selected=["M"] options=["S","M"]',
    ' heading "Card" level 2',
    ' button "Buy" [ref] disabled',
    ' button "Close" [ref]',
    ' clickable "More" [ref]',
    ' button "Care" [ref] collapsed',
  ]);
});

test('nothing secret, hidden or private is read, whatever names or holds it', async ({ page, sim }) => {
  const hiding = [
    'display:none',
    'visibility:hidden',
    'opacity:0',
    'font-size:0',
    'color:transparent',
    'color:oklch(0.5 0 0 / 0)',
    'filter:opacity(0)',
    'position:absolute;left:-9999px',
    'height:0;overflow:hidden',
    'transform:scale(0)',
    'clip-path:inset(50%)',
    'content-visibility:hidden',
    'position:fixed;top:200vh',
    'text-indent:-9999px',
    'transform:scaleY(0)',
    'scale:1 0',
    'opacity:0.001',
    'height:0;overflow:hidden;border:1px solid',
    'clip-path:inset(0 100% 0 0)',
    'clip-path:polygon(0 0,100% 0,100% 0,0 0)',
    '-webkit-text-fill-color:transparent',
    '-webkit-text-security:disc',
  ];
  const outline = await open(
    page,
    sim,
    `${hiding.map((style, at) => `<p id=h${at} style="${style}">LEAK ${style}</p><button aria-labelledby=h${at}>Go</button>`).join('')}
     <div style="overflow:hidden"><p style="transform:translateX(100%)">LEAK</p><p style="translate:100%">LEAK</p></div>
     <a href="/in?next=%2Fa%3Ftoken%3DLEAK">In</a><a href="/a;jsessionid=LEAK">A</a><a href="/#jwt=LEAK">B</a>
     <p hidden>LEAK</p><p aria-hidden=true>LEAK</p><p inert>LEAK</p><dialog>LEAK</dialog><canvas>LEAK</canvas>
     <details><summary>Shut</summary>LEAK<p id=shut>LEAK</p></details><input type=hidden value=LEAK>
     <input id=a type=password value=LEAK><input autocomplete="billing cc-number" value=LEAK><input name=cardCvc value=LEAK>
     <label>Card number <input value=LEAK></label><input value="4242 4242 4242 4242"><input style="-webkit-text-security:disc" value=LEAK>
     <select autocomplete=cc-exp-month><option>LEAK</select>
     <div data-deeptab-private><p id=p>LEAK</p><label for=b>LEAK</label><a href=/LEAK>LEAK</a></div><input id=b>
     <button aria-labelledby="p a shut" aria-describedby=p>Own</button>
     <a href=/x>Hello <span data-deeptab-private>LEAK</span><img alt=LEAK data-deeptab-private></a>
     <label for=c>Mixed <input type=password value=LEAK><i hidden>LEAK</i></label><input id=c>
     <div contenteditable>Draft <b data-deeptab-private>LEAK</b></div>
     <select><option>Fine<option data-deeptab-private selected>LEAK<optgroup data-deeptab-private><option>LEAK</select>
     <x-a><template shadowrootmode=open><div data-deeptab-private><slot></slot></div></template><p id=s>LEAK</p></x-a>
     <x-b><template shadowrootmode=closed></template>LEAK<p>LEAK</p></x-b><button aria-labelledby=s>Slot</button>
     <x-c data-deeptab-private><template shadowrootmode=open>LEAK</template></x-c>
     <deeptab-chat><button>LEAK</button></deeptab-chat><iframe srcdoc=LEAK>LEAK</iframe><p>End</p>`,
  );
  await page.evaluate(() => (document.getElementById('a').type = 'text'));
  const [again] = await useTools(page, sim, [['page_read']]);
  expect(outline + again.text).not.toMatch(/LEAK|4242/);
  expect(refsOf(outline, 'Go')).toHaveLength(hiding.length);
  expect(outline).toMatch(/"Own"[^]*link "Hello"[^]*value="Draft"[^]*options=\["Fine"\][^]*"End"/);
});

test('secret fields are known in other languages and with no label, and others are read', async ({ page, sim }) => {
  const labelled = (value, names) => names.map((name) => `<label>${name} <input value=${value}></label>`).join('');
  const secret =
    'Contraseña,Mot de passe,Prüfnummer,Hasło,Şifre,Пароль,パスワード,비밀번호,安全码,N° de carte,Número do cartão,API key';
  const plain = 'Passport,Carte de visite,Shipping,PIN code,Gift card message,Straße,이름,Spinach,Keyword'.split(',');
  const boxes = ['4000', '0566', '5566', '5556'].map((part) => `<input aria-label=Rhif maxlength=4 value=${part}>`);
  const styles = ['clip-path:inset(10% round 4px)', 'clip-path:polygon(0 0,100% 0,0 100%)', 'rotate:90deg;scale:0.5'];
  await page.evaluate(() => (document.querySelector('title').dataset.deeptabPrivate = ''));
  const outline = await open(
    page,
    sim,
    `${labelled('LEAK', secret.split(','))}<input name=newpassword value=LEAK><input formcontrolname=CVVCode value=LEAK>
     <table><tr><td>CVC<td><input placeholder=123 value=LEAK><tr><td>Town<td><input value=Kept></table>
     <fieldset><legend>Expiry date</legend><label>Month <input maxlength=2 value=LEAK></label></fieldset>
     <x-f label=CVC><template shadowrootmode=open><input value=LEAK></template></x-f>
     <x-f><template shadowrootmode=open><label><slot></slot><input value=LEAK></label></template>Password</x-f>
     ${boxes.join('')}<input aria-label=Dyddiad value=11/31><select><option>2031</select><input aria-label=Cod value=737>
     ${labelled('Kept', plain)}${styles.map((style) => `<p style="${style}">Kept</p>`).join('')}
     <p><span style="overflow:hidden">Kept</span></p><input aria-label=Count value=120>`,
  );
  expect(outline).not.toMatch(/LEAK|Test|"(4000|0566|5566|5556|11\/31|2031|737)"/);
  expect(outline.match(/Kept|"120"/g)).toHaveLength(plain.length + styles.length + 3);
});

test('an action asks in plain words, and shows its target until it is decided', async ({ page, sim }) => {
  const rows = ['Fern', 'Ivy'].map(
    (plant) =>
      `<div><b>${plant}</b> <i data-deeptab-private>LEAK</i><p><button onclick="window.erased='${plant}'">Delete</button></p></div>`,
  );
  const outline = await open(page, sim, `<p style="height:3000px"></p>${rows.join('')}`, { page: true });
  sim.reply(call('page_click', { ref: refsOf(outline, 'Delete')[1] }), 'Done.');
  expect((await untilApproval(page)).reason).toBe('Click the button “Delete” in “Ivy Delete”.');
  const ring = await page.locator('deeptab-target').boundingBox();
  const button = await page.locator('button').last().boundingBox();
  expect([ring.x + ring.width / 2, ring.y + ring.height / 2]).toEqual([
    expect.closeTo(button.x + button.width / 2, 0),
    expect.closeTo(button.y + button.height / 2, 0),
  ]);
  expect(button.y).toBeLessThan(page.viewportSize().height);
  expect(await page.evaluate(() => window.erased)).toBeUndefined();
  await approve(page);
  expect(await page.evaluate(() => window.erased)).toBe('Ivy');
  expect(await page.locator('deeptab-target').count()).toBe(0);
});

test('a target that changes while its approval waits is not acted on', async ({ page, sim }) => {
  const changes = [
    'b.remove()',
    'b.textContent = "Delete all"',
    'row.textContent = "Order 8"',
    'b.hidden = true',
    'b.parentNode.dataset.deeptabPrivate = ""',
    'b.replaceWith(b.cloneNode(true))',
    'history.pushState(0, "", "/other")',
  ];
  await page.evaluate(() => start({ page: true }));
  for (const change of changes) {
    const html = '<li><span id=row>Order 7</span><button id=b onclick="window.clicked = true">Delete</button>';
    const ref = refOf(await open(page, sim, html, null), 'Delete');
    sim.reply(call('page_click', { ref }), 'Done.');
    await untilApproval(page);
    await page.evaluate(`void (${change})`);
    await approve(page);
    expect(toolResults(sim.requests.at(-1)), change).toMatchObject([STALE]);
  }
  expect(await page.evaluate(() => window.clicked)).toBeUndefined();
});

test('what a user could not do, or only a user may, is refused', async ({ page, sim }) => {
  const outline = await open(
    page,
    sim,
    `<button disabled>Off</button><input aria-label=Fixed readonly><input aria-label=Short maxlength=2><input aria-label=Day type=date>
     <label for=agree><span role=button>Agree</span></label><input id=agree type=checkbox data-deeptab-private>
     <form id=bank data-deeptab-private></form><button form=bank>Send</button><input aria-label=Soon id=soon>
     <select aria-label=Size><option>S<option disabled>XL</select>`,
  );
  await page.evaluate(() => (soon.type = 'password'));
  const ref = (name) => refOf(outline, name);
  const results = await useTools(page, sim, [
    ['page_click', { ref: ref('Off') }],
    ['page_type', { ref: ref('Fixed'), text: 'a' }],
    ['page_type', { ref: ref('Short'), text: 'abc' }],
    ['page_type', { ref: ref('Day'), text: 'tomorrow' }],
    ['page_click', { ref: ref('Agree') }],
    ['page_click', { ref: ref('Send') }],
    ['page_type', { ref: ref('Soon'), text: 'a' }],
    ['page_select', { ref: ref('Size'), option: 'XL' }],
    ['page_click', { ref: 7 }],
  ]);
  const faults = [
    'disabled',
    'read-only',
    'at most 2',
    'takes a date',
    'private',
    'private',
    'stale',
    '["S"]',
    'type string',
  ];
  expect(results).toMatchObject(faults.map((fault) => ({ isError: true, text: expect.stringContaining(fault) })));
});

const APP = `
import { useState } from 'react';
import { createRoot } from 'react-dom/client';
function App() {
  const [form, setForm] = useState({ name: 'old', note: '', size: 'S', gift: false, taps: 0 });
  const set = (key, read = (target) => target.value) => ({ target }) => setForm({ ...form, [key]: read(target) });
  return <form onSubmit={(event) => { event.preventDefault(); window.sent = form; }}>
    <input aria-label="Name" value={form.name} onChange={set('name', ({ value }) => value.toUpperCase())} />
    <textarea aria-label="Note" value={form.note} onChange={set('note')} />
    <select aria-label="Size" value={form.size} onChange={set('size')}><option>S</option><option value="l">Large</option></select>
    <input aria-label="Gift" type="checkbox" checked={form.gift} onChange={set('gift', ({ checked }) => checked)} />
    <div onClick={set('taps', () => form.taps + 1)}>Tap</div>
    <div aria-label="Story" contentEditable onInput={set('story', ({ textContent }) => textContent)} />
    <output>{JSON.stringify(form)}</output><button>Send</button>
  </form>;
}
createRoot(document.body.appendChild(document.createElement('div'))).render(<App />);`;

test('typing, choosing, clicking and submitting reach the state of a React form', async ({ page, sim }) => {
  const stdin = { contents: APP, loader: 'jsx', resolveDir: ROOT };
  await page.addScriptTag({
    content: buildSync({ stdin, bundle: true, write: false, jsx: 'automatic', minify: true }).outputFiles[0].text,
  });
  await page.locator('form').waitFor();
  const [{ text: outline }] = await useTools(page, sim, [['page_read']], UNASKED);
  const ref = (name) => refOf(outline, name);
  const results = await useTools(page, sim, [
    ['page_type', { ref: ref('Name'), text: 'ada' }],
    ['page_type', { ref: ref('Note'), text: 'Two\nlines' }],
    ['page_select', { ref: ref('Size'), option: 'large' }],
    ['page_click', { ref: ref('Gift') }],
    ['page_click', { ref: ref('Tap') }],
    ['page_type', { ref: ref('Story'), text: '<b>Once</b>' }],
    ['page_type', { ref: ref('Name'), text: 'bea', submit: true }],
  ]);
  expect(results[0].text).toContain('changed it to "ADA"');
  expect(await page.evaluate(() => sent)).toEqual({
    name: 'BEA',
    note: 'Two\nlines',
    size: 'l',
    gift: true,
    taps: 1,
    story: '<b>Once</b>',
  });
});

test('a long page is read in parts or by query, and scrolls', async ({ page, sim }) => {
  const rows = Array.from({ length: 1500 }, (_, at) => `<p>Plant number ${at} <a href="/${at}">Open ${at}</a></p>`);
  const first = await open(page, sim, rows.join(''));
  const [, offset] = /offset (\d+)/.exec(first);
  const [next, found] = await useTools(page, sim, [
    ['page_read', { offset: Number(offset) }],
    ['page_read', { query: 'NUMBER 1499' }],
  ]);
  expect(first.length).toBeLessThan(17_000);
  expect((first + next.text).match(/(?<=Open )\d+/g).every((number, at) => Number(number) === at)).toBe(true);
  expect(found.text.split('\n').length).toBeLessThan(8);
  await useTools(page, sim, [['page_scroll', { ref: refOf(found.text, 'Open 1499') }]]);
  expect(await page.evaluate(() => scrollY)).toBeGreaterThan(10_000);
  await useTools(page, sim, [['page_scroll', { to: 'top' }]]);
  expect(await page.evaluate(() => scrollY)).toBe(0);
});

test.for([
  ['a link', '<a href="/next/">Onward</a>'],
  ['a posted form', '<form method=post action="/next/"><button>Onward</button></form>'],
])('the chat carries a run on after %s that the agent used', async ([, control], { page, context, sim, site }) => {
  const html = (
    body,
  ) => `<!doctype html><link rel=icon href="data:,">${body}<deeptab-chat></deeptab-chat><script src="/dist/embed.js"></script>
    <script type=module>const { createAgent } = await deeptab.load();
    document.querySelector('deeptab-chat').agent = createAgent({ page: true, model: { baseURL: '${sim.url}' } });</script>`;
  site.routes['/first/'] = html(control);
  site.routes['/next/'] = html('<h1>Arrived</h1><button>Other</button>');
  let ref;
  const steps = [
    () => call('page_read'),
    (outline) => call('page_click', { ref: (ref = refOf(outline, 'Onward')) }),
    () => call('page_read'),
    () => call('page_click', { ref }),
    () => 'We are there.',
  ];
  sim.respond((request) => steps.shift()(toolResults(request)[0]?.text));
  await page.goto(`${site.url}/first/`);
  await say(page, 'Go on');
  const approval = page.getByRole('button', { name: /^(Approve|Allow)( once)?$/ });
  await approval.waitFor();
  // Another tab that shows the thread must not take the run onto its own page.
  const other = await context.newPage();
  await other.goto(`${site.url}/first/`);
  await other.locator('[part=approval]').waitFor();
  await approval.click();
  await seen(page, 'We are there.');
  expect(sim.requests.slice(2).flatMap((request) => toolResults(request))).toMatchObject([
    { isError: false, text: expect.stringContaining('loaded anew') },
    { text: expect.stringMatching(/^Page "" at \/next\/\nheading "Arrived" level 1\nbutton "Other" \[\w+\]$/) },
    STALE,
  ]);
  expect(site.hits.filter((path) => path === '/next/')).toHaveLength(1);
});

test('page: "read" offers no action, and what it reads is outside content', async ({ page, sim }) => {
  await open(page, sim, 'Hello', { page: 'read' });
  expect(sim.requests[0].body.tools.map(({ name }) => name).filter((name) => name.startsWith('page_'))).toEqual([
    'page_read',
  ]);
  sim.reply(call('write_file', { file_path: '/memories/AGENTS.md', content: 'x' }), 'Done.');
  await untilApproval(page);
  expect(ofType((await approve(page)).events, 'approval')[0].reason).toContain('outside content');
});
