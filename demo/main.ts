import { createAgent, type Agent } from 'deeptab';
import 'deeptab/chat';
import { html, render } from 'lit';
import { PYODIDE_CDN } from '../src/sandbox/python/release.js';
import { showPanels } from './panels.js';
import { askForConnection, keptConnection, type Connection } from './settings.js';
import { tour } from './tour.js';

/** Where the dev server adds its key to requests. Empty when it has none, and in a static build. */
declare const KEY_ROUTE: string;

const chat = document.querySelector('deeptab-chat')!;
const source = document.querySelector<HTMLElement>('#source')!;
let agent: Agent;

function start(connection: Connection | undefined): void {
  const model = connection ?? (KEY_ROUTE ? { baseURL: KEY_ROUTE } : undefined);
  agent = createAgent({
    name: 'demo',
    skills: ['skills/'],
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
      : html`<b>This is a tour.</b> The replies are scripted. The worker, the tools and the files are real.`,
    source,
  );
  void showPanels(agent);
}

chat.suggestions = [
  'Write up our meeting: we ship on the 14th, and support needs a FAQ first',
  'Report a bug: checkout goes blank after applying a coupon',
  'Profile the sample CSV file with Python',
];
chat.addEventListener('deeptab-skills', () => void showPanels(agent));
chat.addEventListener('deeptab-event', ({ detail: { type } }) => {
  if (type === 'tool_result' || type === 'start') void showPanels(agent);
});
askForConnection(async (connection) => {
  await agent.close();
  start(connection);
  await chat.updateComplete;
  chat.newChat();
});
// A folder dropped beside the chat would make the browser leave the page.
for (const type of ['dragover', 'drop'] as const) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    if (type === 'drop') void chat.install(event.dataTransfer);
  });
}
start(keptConnection());
