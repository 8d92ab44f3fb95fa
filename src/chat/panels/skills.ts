import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { live } from 'lit/directives/live.js';
import type { Diagnostic, Skill } from '../../index.js';
import { onSubmit, save, submitButton } from '../extras/forms.js';
import { problems } from '../extras/notice.js';
import { CHEVRON, icon, picker, textButton } from '../icons.js';
import { confirmation, list, searchable, type PageView } from './state.js';

/** The skills, with what is wrong with them, and ways to add more if the site allows that. */
export function skills(view: PageView) {
  const { page, strings, visit, has } = view;
  const { field, found } = searchable(view, visit.skills, ({ name, description }) => `${name} ${description}`);
  const faults = (all: Diagnostic[]) =>
    html`<details class="tray" ?hidden=${!all.length} ?open=${all.some(({ severity }) => severity === 'error')}>
      <summary><strong>${strings.problems(all.length)}</strong>${icon(CHEVRON, 'chevron')}</summary>
      <ul tabindex="0">
        ${problems(all)}
      </ul>
    </details>`;
  return html`${has('skill-install') ? adder(view) : nothing}
  ${page.read('diagnostics', () => visit.agent.skills.diagnostics(), faults)}${field}
  ${list(view, found, visit.skills.length ? '' : strings.noSkills, (skill) => keyed(skill.name, row(skill, view)))}`;
}

function adder({ strings, visit }: PageView) {
  const add = onSubmit(async (field, form) => (await visit.install(field('address').trim())) && form.reset());
  const pick = (label: string, folder: boolean) =>
    picker(
      (open) => textButton(label, open),
      (files) => visit.install(files),
      folder,
    );
  // prettier-ignore
  return html`<form @submit=${add}>
    <div class="actions">
      <input class="entry" name="address" inputmode="url" dir="ltr" autocomplete="off" required aria-label=${strings.skillAddress} placeholder=${strings.skillAddress} />
      ${submitButton(strings.add)}
    </div>
    <div class="actions">${pick(strings.pickFolder, true)}${pick(strings.pickArchive, false)}</div>
    <small>${strings.trustSkills}</small>
  </form>`;
}

function row(skill: Skill, view: PageView) {
  const { page, strings, visit, has } = view;
  const { skills } = visit.agent;
  const { name, description, origin, source, enabled, hasScripts, pinned, restorable, directory } = skill;
  const toggle = (event: Event) => page.act(() => skills.setEnabled(name, (event.target as HTMLInputElement).checked));
  const exportIt = () => page.act(() => skills.export(name).then((file) => save(file, file.name)));
  // The site's skills are turned off rather than removed, since nothing here would bring them back.
  const isOwn = origin === 'user' || origin === 'agent';
  const facts = [strings.origins[origin], hasScripts && strings.hasScripts, pinned && strings.pinned].filter(Boolean);
  const buttons = html`<div class="actions">
    ${textButton(strings.source, () => visit.showFile(`${directory}/SKILL.md`))}
    ${isOwn || has('skill-install') ? textButton(strings.export, exportIt) : nothing}
    ${isOwn ? textButton(restorable ? strings.restore : strings.removeSkill, () => page.set({ confirming: name }), 'danger') : nothing}
  </div>`;
  // prettier-ignore
  return html`<li class="skill-row">
    <details>
      <summary>
        <span class="lines"><strong class="name"><span class="cut">${name}</span>${icon(CHEVRON, 'chevron')}</strong><small class="cut brief" dir="auto">${description.slice(0, 200)}</small><small class="cut">${facts.join(' · ')}</small></span>
      </summary>
      <p dir="auto">${description}</p>
      ${/^(built-in|agent|inline)$/.test(source) ? nothing : html`<p><small>${source}</small></p>`}
      ${page.confirming === name ? confirmation(view, strings.confirmDelete(name), strings.delete, () => (restorable ? skills.restore(name) : skills.remove(name))) : buttons}
    </details>
    <input type="checkbox" role="switch" aria-label=${strings.about(strings.enable, name)} .checked=${page.fault ? live(enabled) : enabled} ?disabled=${pinned} @change=${toggle} />
  </li>`;
}
