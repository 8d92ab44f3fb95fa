import type { VariableDeclaration } from 'acorn';
import { ancestor } from 'acorn-walk';
import { applyEdits, boundNames, parseSource, type Edit } from '../node/modules/syntax.js';

const BOX = '$result';

/**
 * Turns a call's code into an async function whose top-level declarations are assignments to globals. So they outlast
 * the call, can be declared again, and are seen anew by the functions of earlier calls. The function takes an object, and
 * puts the last expression in its `value`.
 */
export function rewrite(code: string): { source: string; names: string[] } {
  const options = { allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true };
  const program = parseSource(code, 'eval', options);
  const edits: Edit[] = [];
  const names: string[] = [];
  const insert = (start: number, text: string) => edits.push({ start, end: start, text });
  let hoisted = '';

  function assign(node: VariableDeclaration, place: 'statement' | 'init' | 'target'): void {
    const { start, kind, declarations } = node;
    names.push(...declarations.flatMap(({ id }) => boundNames(id)));
    edits.push({ start, end: start + kind.length, text: place === 'target' ? '' : place === 'init' ? '(' : '{(' });
    if (place === 'target') return;
    for (const { init, end } of declarations) if (!init && kind !== 'var') insert(end, '=void 0');
    insert(declarations.at(-1)!.end, ')');
    if (place === 'statement') insert(node.end, '}');
  }

  ancestor(program, {
    VariableDeclaration(node, _state, ancestors) {
      const parent = ancestors.at(-2)!;
      const inner = ancestors.some(({ type }) => type.includes('Function') || type === 'StaticBlock');
      if (node.kind.endsWith('using') || (node.kind === 'var' ? inner : parent !== program)) return;
      const inHead = parent.type.startsWith('For') && (parent as { body?: unknown }).body !== node;
      assign(node, !inHead ? 'statement' : parent.type === 'ForStatement' ? 'init' : 'target');
    },
  });

  for (const node of program.body) {
    if (node.type !== 'FunctionDeclaration' && node.type !== 'ClassDeclaration') continue;
    const { name } = node.id;
    names.push(name);
    if (node.type === 'ClassDeclaration') {
      insert(node.start, `;${name}=`);
      insert(node.end, ';');
    } else {
      // Under another name, so that this call's code uses the global too.
      insert(node.id.end, `$${node.start}`);
      hoisted += `${name}=Object.defineProperty(${name}$${node.start},'name',{value:'${name}'});`;
    }
  }

  const last = program.body.findLast(({ type }) => type !== 'EmptyStatement');
  if (last?.type === 'ExpressionStatement') {
    insert(last.start, `;${BOX}.value=(`);
    insert(code[last.end - 1] === ';' ? last.end - 1 : last.end, ')');
  }
  return { source: `(async(${BOX})=>{${hoisted}${applyEdits(code.replace(/^#!/, '//'), edits)}\n})`, names };
}
