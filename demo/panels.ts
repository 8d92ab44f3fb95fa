import type { Agent, Skill, Thread } from 'deeptab';
import { html, render } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import { disclosurePanel } from './disclosure.js';

const PREVIEW_BYTES = 100_000;
const WORKSPACE = '/workspace/';
const MOST_MESSAGES = 1000;
const viewer = document.querySelector<HTMLDialogElement>('#viewer')!;
const turns = new Map<string, number>();

/** Draws a view once it is made, unless a newer one for that panel was begun. */
async function show(id: string, making: Promise<unknown>): Promise<void> {
  const turn = (turns.get(id) ?? 0) + 1;
  turns.set(id, turn);
  const made = await making.catch((error: Error) => html`<p role="alert">${error.message}</p>`);
  if (turns.get(id) === turn) render(made, document.getElementById(id)!);
}

/** Draws the agent's skills and workspace files as they are now, and what the chat's thread has read of the skills. */
export function showPanels(agent: Agent, chat: { thread?: Thread }): void {
  const listing = agent.skills.list();
  const read = async (skills: Skill[]) =>
    disclosurePanel(agent, skills, (await chat.thread?.messages({ limit: MOST_MESSAGES })) ?? []);
  void show('disclosure', listing.then(read));
  void show(
    'skills',
    listing.then((skills) => skillsPanel(agent, skills)),
  );
  void show(
    'files',
    agent.files.glob('**/*').then((paths) => filesPanel(agent, paths)),
  );
}

function skillsPanel(agent: Agent, skills: Skill[]) {
  return html`<h2>Skills <small>${skills.length}</small></h2>
    ${repeat(
      skills,
      (skill) => skill.name,
      ({ name, description, resources }) =>
        html`<details>
          <summary>${name} <small>${resources.length + 1} ${resources.length ? 'files' : 'file'}</small></summary>
          <p>${description}</p>
          <ul>
            ${['SKILL.md', ...resources].map((path) => html`<li>${fileLink(agent, `/skills/${name}/${path}`, path)}</li>`)}
          </ul>
        </details>`,
    )}`;
}

function filesPanel(agent: Agent, paths: string[]) {
  return html`<h2>Files <small>${paths.length}</small></h2>
    <p>What the agent writes stays in this browser.</p>
    <ul>
      ${paths.map((path) => html`<li>${fileLink(agent, path, path.slice(WORKSPACE.length))}</li>`)}
    </ul>`;
}

function fileLink(agent: Agent, path: string, label: string) {
  return html`<button class="link" @click=${() => view(agent, path)}>${label}</button>`;
}

async function view(agent: Agent, path: string): Promise<void> {
  const bytes = await agent.files.read(path).catch((error: Error) => error);
  render(
    html`<form method="dialog">
      <h2>${path}</h2>
      <pre tabindex="0">${bytes instanceof Error ? bytes.message : preview(bytes)}</pre>
      <footer>
        <button class="primary">Close</button>
        ${bytes instanceof Error ? '' : html`<button type="button" @click=${() => download(path, bytes)}>Download</button>`}
      </footer>
    </form>`,
    viewer,
  );
  viewer.showModal();
}

function preview(bytes: Uint8Array): string {
  const start = bytes.subarray(0, PREVIEW_BYTES);
  if (start.includes(0)) return 'This is not a text file. Download it to open it.';
  return new TextDecoder().decode(start) + (bytes.length > start.length ? '\n\n… Download the file for the rest.' : '');
}

function download(path: string, bytes: Uint8Array<ArrayBuffer>): void {
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: path.split('/').pop() }).click();
  URL.revokeObjectURL(href);
}
