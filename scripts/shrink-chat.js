import { transformSync } from 'esbuild';

/** Takes out of the chat's bundle what a minifier cannot: the rest of marked, and the layout of its styles. */
export const shrinkChat = {
  name: 'shrink-chat',
  transform(code, id) {
    if (id.endsWith('/marked.esm.js')) return lexerOnly(code);
    if (!id.endsWith('.styles.ts')) return;
    return code.replace(/css`([^`]*)`/, (_, text) => {
      return `css\`${transformSync(text, { loader: 'css', minifyWhitespace: true }).code.trim()}\``;
    });
  },
};

/** marked builds its HTML renderer as it loads, so no bundler drops it. All that the lexer needs comes before that. */
function lexerOnly(code) {
  const local = (name) => new RegExp(`([\\w$]+) as ${name}\\b`).exec(code)?.[1];
  const [lexer, renderer] = ['Lexer', 'Renderer'].map((name) => code.indexOf(`var ${local(name)}=class`));
  if (lexer < 0 || renderer < lexer) throw new Error('marked is laid out differently now: update lexerOnly.');
  return `${code.slice(0, renderer)};export{${local('Lexer')} as Lexer}`;
}
