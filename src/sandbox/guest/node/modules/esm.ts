import type { Identifier, Literal, Node, Program } from 'acorn';
import { base, recursive, simple } from 'acorn-walk';
import { applyEdits, boundNames, parseSource, type Edit } from './syntax.js';

/** Stands in for the `import` of `import()` and `import.meta`. It is as long, which keeps columns true. */
export const IMPORT = '$mport';
const DEFAULT = '$deflt';

/** A name taken from another module. `*` is its whole namespace. */
export interface Link {
  from: string;
  imported: string;
  name: string;
}

/** An ES module, rewritten as the body of a function. */
export interface Esm {
  body: string;
  /** The specifiers, in the order in which their modules run. */
  requests: string[];
  imports: Link[];
  reexports: Link[];
  /** The sources of `export * from`. */
  stars: string[];
  exports: [exported: string, local: string][];
  /** The top-level variables that cannot change once they are set. */
  constants: Set<string>;
  awaits: boolean;
}

const nameOf = (node: Identifier | Literal) => (node.type === 'Identifier' ? node.name : String(node.value));

function importEdits(program: Program): Edit[] {
  const edits: Edit[] = [];
  const replace = ({ start }: Node) => edits.push({ start, end: start + IMPORT.length, text: IMPORT });
  simple(program, { ImportExpression: replace, MetaProperty: (node) => node.meta.name === 'import' && replace(node) });
  return edits;
}

function awaitsAtTop(program: Program): boolean {
  let found = false;
  recursive(program, undefined, {
    Function() {},
    AwaitExpression: () => void (found = true),
    ForOfStatement(node, state, visit) {
      found ||= node.await;
      base.ForOfStatement!(node, state, visit);
    },
  });
  return found;
}

/** Sends a CommonJS module's `import()` calls to the loader. Throws if it has a syntax error. */
export function rewriteScript(source: string, file: string): string {
  return applyEdits(source, importEdits(parseSource(source, file, { allowReturnOutsideFunction: true })));
}

/**
 * Splits an ES module into a body with no `import` or `export`, and the lists that link it. Throws if it does not
 * parse.
 */
export function rewriteModule(source: string, file: string): Esm {
  const program = parseSource(source, file, { sourceType: 'module' });
  const edits = importEdits(program);
  const esm: Esm = {
    body: '',
    requests: [],
    imports: [],
    reexports: [],
    stars: [],
    exports: [],
    constants: new Set([DEFAULT]),
    awaits: awaitsAtTop(program),
  };
  const blank = (start: number, end: number) => edits.push({ start, end, text: ';' });

  function declare(node: Program['body'][number]): string[] {
    const variables = node.type === 'VariableDeclaration';
    const named = node.type === 'FunctionDeclaration' || node.type === 'ClassDeclaration';
    const names = variables ? node.declarations.flatMap(({ id }) => boundNames(id)) : named ? [node.id.name] : [];
    if (!variables || node.kind === 'const') for (const name of names) esm.constants.add(name);
    return names;
  }

  for (const node of program.body) {
    const from = 'source' in node && node.source ? String(node.source.value) : undefined;
    if (from !== undefined) {
      esm.requests.push(from);
      blank(node.start, node.end);
    }
    if (node.type === 'ImportDeclaration') {
      for (const item of node.specifiers) {
        const imported =
          item.type === 'ImportSpecifier'
            ? nameOf(item.imported)
            : item.type === 'ImportDefaultSpecifier'
              ? 'default'
              : '*';
        esm.imports.push({ from: from!, imported, name: item.local.name });
      }
    } else if (node.type === 'ExportAllDeclaration') {
      if (node.exported) esm.reexports.push({ from: from!, imported: '*', name: nameOf(node.exported) });
      else esm.stars.push(from!);
    } else if (node.type === 'ExportNamedDeclaration') {
      for (const { local, exported } of node.specifiers) {
        if (from === undefined) esm.exports.push([nameOf(exported), nameOf(local)]);
        else esm.reexports.push({ from, imported: nameOf(local), name: nameOf(exported) });
      }
      for (const name of node.declaration ? declare(node.declaration) : []) esm.exports.push([name, name]);
      if (from === undefined) blank(node.start, node.declaration?.start ?? node.end);
    } else if (node.type === 'ExportDefaultDeclaration') {
      const { declaration, start, end } = node;
      const name = declaration.type.endsWith('Declaration') && (declaration as { id?: Identifier }).id?.name;
      const keywords = /export(?:\s|\/\*.*?\*\/|\/\/[^\n]*)+default/sy;
      keywords.lastIndex = start;
      keywords.test(source);
      edits.push(
        { start, end: keywords.lastIndex, text: name ? ';' : `const ${DEFAULT} =` },
        { start: end, end, text: ';' },
      );
      esm.exports.push(['default', name || DEFAULT]);
      esm.constants.add(name || DEFAULT);
    } else declare(node);
  }
  esm.body = applyEdits(source, edits);
  return esm;
}
