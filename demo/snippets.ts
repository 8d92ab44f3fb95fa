import htmlGrammar from '@speed-highlight/core/languages/html.js';
import js from '@speed-highlight/core/languages/js.js';
import { tokenizeWith } from '@speed-highlight/core/tokenize';
import { html, render, type TemplateResult } from 'lit';

const AGENT = `createAgent({
  model: { baseURL: '/api/claude' },
  skills: ['/skills/'],
  tools: [
    tool({
      name: 'list_orders',
      description: "List the customer's orders.",
      readOnly: true,
      run: () => fetch('/api/orders'),
    }),
    // Not read-only, so the visitor is asked first.
    tool({
      name: 'refund_order',
      description: 'Refund a delivered order in full.',
      input: { type: 'object', properties: { id: { type: 'integer' } }, required: ['id'] },
      run: ({ id }) => fetch('/api/refunds/' + id, { method: 'POST' }),
    }),
  ],
});`;

const SNIPPETS = {
  'This page': `<script src="/deeptab/embed.js"></script>
<deeptab-chat features="skill-install"></deeptab-chat>
<script type="module">
  const { createAgent, tool } = await deeptab.load();

  document.querySelector('deeptab-chat').agent = ${AGENT.replaceAll('\n', '\n  ')}
</script>`,
  'One tag': `<!-- A floating chat with your skills. The rest loads when a visitor reaches for it. -->
<script src="/deeptab/embed.js" data-endpoint="/api/claude" data-skills="/skills/"></script>`,
  Bundler: `import { createAgent, tool } from 'deeptab';
import 'deeptab/chat';

document.querySelector('deeptab-chat').agent = ${AGENT}`,
};

type Name = keyof typeof SNIPPETS;

function highlighted(code: string): TemplateResult[] {
  const parts: TemplateResult[] = [];
  const add = (text: string, kind = '') => void parts.push(html`<span class=${kind}>${text}</span>`);
  tokenizeWith(code, code.startsWith('<') ? htmlGrammar : js, add, { languages: { js } });
  return parts;
}

/** Draws one of the ways to embed the chat, with buttons for the others. */
export function showSnippet(shown: Name = 'This page', copyLabel = 'Copy'): void {
  async function copy() {
    try {
      await navigator.clipboard.writeText(SNIPPETS[shown]);
      showSnippet(shown, 'Copied');
    } catch {
      showSnippet(shown, 'Select it to copy');
    }
  }
  const choices = (Object.keys(SNIPPETS) as Name[]).map(
    (name) => html`<button aria-pressed=${name === shown} @click=${() => showSnippet(name)}>${name}</button>`,
  );
  render(
    html`<div class="choices">${choices} <button aria-live="polite" @click=${copy}>${copyLabel}</button></div>
      <pre tabindex="0">${highlighted(SNIPPETS[shown])}</pre>`,
    document.querySelector<HTMLElement>('#snippet')!,
  );
}
