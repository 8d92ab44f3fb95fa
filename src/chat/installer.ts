import { html, nothing } from 'lit';
import type { Agent } from '../page/api.js';
import type { SkillSource } from '../page/skills.js';
import { messageOf } from '../protocol/errors.js';
import type { SkillInstall, SkillProgress } from '../protocol/skills.js';
import { icon, iconButton } from './icons.js';
import type { ChatStrings } from './strings.js';

/** The least time between two counts. */
const REDRAW_MS = 100;
/** The most problems, and the most names, that are listed. Thousands would freeze the page. */
const ROWS = 200;

/** Installs skills, and shows how far that has come and how it went. */
export class Installer {
  #shown?: SkillProgress | SkillInstall | string;
  readonly #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  /** Call it during the `drop` event. Gives nothing if the install failed. */
  async install(agent: Agent, source: SkillSource): Promise<SkillInstall | undefined> {
    this.show({ done: 0, total: 0 });
    let found = 0;
    let due = 0;
    const onProgress = ({ done, total }: SkillProgress) => {
      // Until the total is known, each stage counts from zero.
      found = Math.max(found, done);
      if (Date.now() < due && !(total && done === total)) return;
      due = Date.now() + REDRAW_MS;
      if (isRunning) this.show({ done: total ? done : found, total });
    };
    let isRunning = true;
    try {
      const install = await agent.skills.add(source, { onProgress });
      this.show(install);
      return install;
    } catch (error) {
      this.show(messageOf(error));
    } finally {
      isRunning = false;
    }
  }

  show(shown?: SkillProgress | SkillInstall | string): void {
    this.#shown = shown;
    this.#changed();
  }

  render(strings: ChatStrings) {
    const shown = this.#shown;
    if (!shown) return nothing;
    return html`<div class="tray notice" part="notice" role="status">
      ${
        typeof shown === 'string'
          ? shown
          : 'added' in shown
            ? outcome(shown, strings)
            : strings.installing(shown.done, shown.total)
      }
      ${iconButton('close', strings.dismiss, () => this.show())}
    </div>`;
  }
}

function rows<Item>(items: Item[], row: (item: Item) => unknown) {
  return [...items.slice(0, ROWS).map(row), items.length > ROWS ? html`<li>+${items.length - ROWS}</li>` : nothing];
}

function outcome({ added, diagnostics }: SkillInstall, strings: ChatStrings) {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const warnings = diagnostics.filter(({ severity }) => severity !== 'error');
  return html`<details ?open=${errors.length > 0}>
    <summary>
      <strong>${strings.installed(added.length)}</strong>
      ${diagnostics.length ? strings.problems(diagnostics.length) : ''}${icon('chevron')}
    </summary>
    <ul tabindex="0">
      ${rows([...errors, ...warnings], ({ path, message }) => html`<li>${icon('failed')}${path && `${path}: `}${message}</li>`)}
      ${rows(added, ({ name }) => html`<li>${icon('completed')}${name}</li>`)}
    </ul>
  </details>`;
}
