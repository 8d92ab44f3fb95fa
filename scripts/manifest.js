import { readFileSync, writeFileSync } from 'node:fs';
import { create, ts } from '@custom-elements-manifest/analyzer';
import { litPlugin } from '@custom-elements-manifest/analyzer/src/features/framework-plugins/lit/lit.js';

/** Writes `dist/custom-elements.json`, which tells editors and frameworks of `<deeptab-chat>`, from the class's comments. */
export function writeManifest() {
  const source = ts.createSourceFile(
    'dist/chat.js',
    readFileSync('src/chat/chat.ts', 'utf8'),
    ts.ScriptTarget.Latest,
    true,
    ts.ScriptKind.TS,
  );
  const manifest = create({ modules: [source], plugins: litPlugin() });
  const [module] = manifest.modules;
  const element = module.declarations.find(({ name }) => name === 'DeeptabChat');
  module.declarations = [element];
  element.members = element.members.filter(({ name, privacy }) => !name.startsWith('#') && privacy !== 'protected');
  // The analyser takes the parameter of a shared dispatchEvent for the name of an event.
  element.events = element.events.filter(({ description }) => description);
  module.exports.push({
    kind: 'custom-element-definition',
    name: 'deeptab-chat',
    declaration: { name: element.name, module: module.path },
  });
  writeFileSync('dist/custom-elements.json', `${JSON.stringify(manifest, null, 2)}\n`);
}
