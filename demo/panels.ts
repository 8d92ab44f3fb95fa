import type { Agent, Skill } from 'deeptab';
import { html, render } from 'lit';
import { repeat } from 'lit/directives/repeat.js';

const PREVIEW_BYTES = 100_000;
const WORKSPACE = '/workspace/';
const panels = document.querySelector<HTMLElement>('#panels')!;
const viewer = document.querySelector<HTMLDialogElement>('#viewer')!;
let latest = 0;

/** Draws the agent's skills and workspace files as they are now. */
export async function showPanels(agent: Agent): Promise<void> {
  const turn = ++latest;
  const view = await Promise.all([agent.skills.list(), agent.files.glob('**/*')]).then(
    ([skills, paths]) => [skillsPanel(agent, skills), filesPanel(agent, paths)],
    (error: Error) => html`<section role="alert">${error.message}</section>`,
  );
  if (turn === latest) render(view, panels);
}

function skillsPanel(agent: Agent, skills: Skill[]) {
  return html`<section id="skills" aria-label="Skills">
    <h2>Skills <small>${skills.length}</small></h2>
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
    )}
  </section>`;
}

function filesPanel(agent: Agent, paths: string[]) {
  return html`<section id="files" aria-label="Files">
    <h2>Files <small>${paths.length}</small></h2>
    <p ?hidden=${paths.length > 0}>What the agent writes appears here, and stays in this browser.</p>
    <ul>
      ${paths.map((path) => html`<li>${fileLink(agent, path, path.slice(WORKSPACE.length))}</li>`)}
    </ul>
  </section>`;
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
