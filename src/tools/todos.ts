import { defineTool, spec, STRING } from '../agent/tool.js';
import type { Todo } from '../protocol/thread.js';

const TODO = {
  type: 'object',
  properties: { content: STRING, status: { enum: ['pending', 'in_progress', 'completed'] } },
  required: ['content', 'status'],
};

/** `write_todos`. The plan is stored with the result and touches nothing else, so the call counts as a read. */
export const writeTodos = defineTool<{ todos: Todo[] }>({
  spec: spec(
    'write_todos',
    'Replace your plan, which the user sees. Send the whole list.',
    { todos: { type: 'array', items: TODO } },
    'todos',
  ),
  kind: 'read',
  async run({ todos }) {
    const done = todos.filter(({ status }) => status === 'completed').length;
    return {
      content: `Plan saved: ${done} of ${todos.length} done.`,
      todos: todos.map(({ content, status }) => ({ content, status })),
    };
  },
});
