import { defineTool, spec, STRING } from '../agent/tool.js';

/** `search_tools`, over the tools that come and go. Their descriptions count as outside content. */
export const searchTools = defineTool<{ query: string }>({
  spec: spec('search_tools', 'Find tools by keywords. Use only if told of more tools.', { query: STRING }, 'query'),
  kind: 'read',
  async run({ query }, { session }) {
    const found = await (await session.profile.late())?.search(query);
    return found ? { content: found, outside: true } : 'There are no tools besides yours.';
  },
});

/** The gate puts the named tool in its place, so only a malformed call gets this far. */
export const callTool = defineTool({
  spec: spec(
    'call_tool',
    'Use only for a tool that a search, notice or skill described.',
    { name: STRING, input: { type: 'object' } },
    'name',
  ),
  kind: 'read',
  run: () => Promise.reject(new Error('Give name as text and input as an object.')),
});
