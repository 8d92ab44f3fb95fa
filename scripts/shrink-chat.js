import { transformSync } from 'esbuild';

/** Takes out of the chat's bundle what a minifier cannot: the rest of marked, and the layout of its styles and templates. */
export const shrinkChat = {
  name: 'shrink-chat',
  transform(code, id) {
    if (id.endsWith('/marked.esm.js')) return lexerOnly(code);
    if (!id.includes('/src/chat/')) return;
    if (!id.endsWith('.styles.ts'))
      return code.includes('html`') ? unindented(code, this.parse(code, { lang: 'ts' })) : undefined;
    return code.replace(/css`([^`]*)`/, (_, text) => {
      return `css\`${transformSync(text, { loader: 'css', minifyWhitespace: true }).code.trim()}\``;
    });
  },
};

/** In markup, a line break with its indent means what a space does. */
function unindented(code, tree) {
  const spans = [];
  JSON.stringify(tree, (_, node) => {
    if (node?.type === 'TaggedTemplateExpression' && node.tag.name === 'html') spans.push(...node.quasi.quasis);
    return node;
  });
  for (const { start, end } of spans.sort((a, b) => b.start - a.start)) {
    code = code.slice(0, start) + code.slice(start, end).replace(/\s*\n\s*/g, ' ') + code.slice(end);
  }
  return code;
}

/** marked builds its HTML renderer as it loads, so no bundler drops it. All that the lexer needs comes before that. */
function lexerOnly(code) {
  const local = (name) => new RegExp(`([\\w$]+) as ${name}\\b`).exec(code)?.[1];
  const [lexer, renderer] = ['Lexer', 'Renderer'].map((name) => code.indexOf(`var ${local(name)}=class`));
  if (lexer < 0 || renderer < lexer) throw new Error('marked is laid out differently now: update lexerOnly.');
  return `${code.slice(0, renderer)};export{${local('Lexer')} as Lexer,${local('Tokenizer')} as Tokenizer}`;
}
