// oxlint-disable import/namespace -- The table of languages is looked up by name.
import * as grammars from '@speed-highlight/core/languages';
import { tokenizeWith, type ShjLanguageData } from '@speed-highlight/core/tokenize';
import { css, html } from 'lit';
import { growing } from '../growing.js';

/** Longer code stays plain, as colouring it would hold up the page. */
const MOST_CHARS = 20_000;

const languages: Record<string, ShjLanguageData> = { ...grammars };
const ALIASES = {
  bash: 'sh shell zsh console',
  c: 'h cpp c++ cc hpp',
  css: 'scss less',
  docker: 'dockerfile',
  go: 'golang',
  html: 'htm vue svelte',
  java: 'kotlin kt cs csharp',
  js: 'javascript jsx mjs cjs',
  json: 'jsonc jsonl',
  make: 'makefile',
  md: 'markdown',
  pl: 'perl',
  py: 'python python3',
  rs: 'rust',
  ts: 'typescript tsx mts',
  xml: 'svg',
  yaml: 'yml',
};
for (const [name, others] of Object.entries(ALIASES)) {
  for (const other of others.split(' ')) languages[other] = languages[name]!;
}

/** Code as coloured spans, or nothing if the language is unknown. `language` is a fence's label or a file's extension. */
export function highlight(code: string, language: string): unknown[] | undefined {
  const name = language.toLowerCase().split(/[\s:,{]/)[0]!;
  if (code.length > MOST_CHARS || !Object.hasOwn(languages, name)) return undefined;
  const spans: unknown[] = [];
  const add = (text: string, kind = '') => text && spans.push(html`<span class="t-${kind}">${growing(text)}</span>`);
  tokenizeWith(code, languages[name]!, add, { languages });
  return spans;
}

/** Token colours, light and dark. The chat adopts them when this part has loaded. */
export const styles = [
  css`
    .t-kwd,
    .t-deleted,
    .t-err {
      color: light-dark(#b3204a, #ff93a8);
    }
    .t-str,
    .t-insert {
      color: light-dark(#166534, #8fdba3);
    }
    .t-num,
    .t-bool,
    .t-esc,
    .t-var {
      color: light-dark(#0550ae, #86c1ff);
    }
    .t-func,
    .t-section {
      color: light-dark(#6d28d9, #cdb0ff);
    }
    .t-class,
    .t-type {
      color: light-dark(#92400e, #f5bd7a);
    }
    .t-cmnt {
      color: var(--_muted);
    }
  `,
];
