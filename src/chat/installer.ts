import { html, nothing } from 'lit';
import type { Agent } from '../page/api.js';
import type { SkillSource } from '../page/skills.js';
import { messageOf } from '../protocol/errors.js';
import type { SkillInstall, SkillProgress } from '../protocol/skills.js';
import { icon, iconButton } from './icons.js';
import type { ChatStrings } from './strings.js';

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
    try {
      const install = await agent.skills.add(source, { onProgress: (progress) => this.show(progress) });
      this.show(install);
      return install;
    } catch (error) {
      this.show(messageOf(error));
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

function outcome({ added, diagnostics }: SkillInstall, strings: ChatStrings) {
  return html`<details ?open=${diagnostics.some(({ severity }) => severity === 'error')}>
    <summary>
      <strong>${strings.installed(added.length)}</strong>
      ${diagnostics.length ? strings.problems(diagnostics.length) : ''}${icon('chevron')}
    </summary>
    <ul tabindex="0">
      ${diagnostics.map(({ path, message }) => html`<li>${icon('failed')}${path && `${path}: `}${message}</li>`)}
      ${added.map(({ name }) => html`<li>${icon('completed')}${name}</li>`)}
    </ul>
  </details>`;
}
