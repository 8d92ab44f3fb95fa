import { createAgent, type Agent } from 'deeptab';
import 'deeptab/chat';
import { html, render } from 'lit';
import { PYODIDE_CDN } from '../src/sandbox/python/release.js';
import { forgetSizes } from './disclosure.js';
import { showPanels } from './panels.js';
import { askForConnection, keptConnection, type Connection } from './settings.js';
import { HELP_PAGES, SHOP_TOOLS, showShop } from './shop.js';
import { showSnippet } from './snippets.js';
import { tour } from './tour.js';

/** Where the dev server adds its key to requests. Empty when it has none, and in a static build. */
declare const KEY_ROUTE: string;

const chat = document.querySelector('deeptab-chat')!;
const source = document.querySelector<HTMLElement>('#source')!;
let agent: Agent;

const refresh = () => showPanels(agent, chat);

async function addHelpPages(): Promise<void> {
  if ((await agent.files.list()).length === 0) await agent.files.writeAll(HELP_PAGES);
}

function start(connection: Connection | undefined): void {
  const model = connection ?? (KEY_ROUTE ? { baseURL: KEY_ROUTE } : undefined);
  agent = createAgent({
    name: 'demo',
    systemPrompt:
      'You are the assistant of Fernery, a pretend plant shop in a demo. Its help pages are in /workspace/docs.',
    skills: ['skills/'],
    tools: SHOP_TOOLS,
    // Pyodide's npm package has no wheels, so a script that imports one gets it from Pyodide's makers.
    sandbox: { pyodideURL: 'pyodide/', packagesURL: PYODIDE_CDN },
    model: model ?? tour(() => agent.skills.list()),
  });
  chat.agent = agent;
  chat.heading = model ? 'Assistant' : 'Scripted tour';
  source.classList.toggle('tour', !model);
  render(
    model
      ? html`<b>Real model</b>, through ${connection ? (connection.baseURL ?? 'your key') : 'the dev server’s key'}.`
      : html`<b>This is a tour.</b> The replies are scripted. The tools, scripts and files are real.`,
    source,
  );
  // If storage fails, the panels say so.
  void addHelpPages().then(refresh, refresh);
}

chat.strings = {
  tools: { list_orders: 'Look up orders', refund_order: 'Refund order' },
  asks: { refund_order: ({ id }) => `Refund order ${Number(id)} in full?` },
};
chat.suggestions = [
  'My monstera arrived damaged. Can I have a refund?',
  'Profile the sample CSV file with Python',
  'Check our help pages for broken links',
  'Write up our meeting: we ship on the 14th',
];
chat.addEventListener('deeptab-thread', refresh);
chat.addEventListener('deeptab-skills', () => {
  forgetSizes();
  refresh();
});
chat.addEventListener('deeptab-event', ({ detail: { type } }) => {
  if (type === 'end') forgetSizes();
  if (type === 'tool_result' || type === 'start' || type === 'skill' || type === 'end') refresh();
});
askForConnection(async (connection) => {
  await agent.close();
  start(connection);
  await chat.updateComplete;
  chat.newChat();
});
// A folder dropped beside the chat would make the browser leave the page.
for (const type of ['dragenter', 'dragover', 'drop'] as const) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    if (type === 'drop') void chat.install(event.dataTransfer);
  });
}
showShop();
showSnippet();
start(keptConnection());
