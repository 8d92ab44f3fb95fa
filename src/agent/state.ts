import {
  addUsage,
  NO_USAGE,
  textBlock,
  textOf,
  totalTokens,
  type Block,
  type CallBlock,
  type Content,
  type ResultBlock,
  type ToolSpec,
  type Turn,
  type Usage,
} from '../protocol/content.js';
import type { Carried, Effects, Entry } from '../protocol/entries.js';
import type { Summary } from '../store/database.js';

/** A call of the latest reply. */
export interface OpenCall {
  block: CallBlock;
  /** Its id with the number of its reply, since a model may use an id again in a later epoch. */
  key: string;
  started?: { ifUnloaded?: string };
  result?: ResultBlock;
}

/** All that the loop knows. It is a pure function of the log: see `apply`. */
export interface State extends Carried {
  epoch?: { key: string; system: string; tools: ToolSpec[] };
  messages: Turn[];
  calls: OpenCall[];
  /** The latest reply, until a user turn follows it. `streak` counts the replies in a row that stopped this way. */
  reply?: { stop: string; text: string };
  streak: { stop: string; count: number };
  /** The text of this run's latest reply. */
  text: string;
  /** The provider's count of the context, and how many messages that covers. */
  measured: { tokens: number; messages: number };
}

const NEW_RUN = { steps: 0, usage: NO_USAGE, corrections: 0 };
const NO_STREAK = { stop: '', count: 0 };
const NOTHING_CARRIED: Carried = {
  inbox: [],
  waiting: [],
  sent: [],
  request: [],
  format: undefined,
  todos: [],
  skills: [],
  tasks: [],
  known: {},
  outside: false,
  refused: false,
  asks: [],
  granted: [],
  rejected: [],
  allowedTools: [],
  shell: undefined,
  interpreter: undefined,
  usage: NO_USAGE,
  run: NEW_RUN,
  ending: undefined,
};

/** What a log with no entries folds to. */
export function emptyState(): State {
  return {
    ...NOTHING_CARRIED,
    messages: [],
    calls: [],
    streak: NO_STREAK,
    text: '',
    measured: { tokens: 0, messages: 0 },
  };
}

/** The fields that outlast an epoch. Their values are shared with `state`, not copied. */
export function carriedOf(state: State): Carried {
  return Object.fromEntries(
    Object.keys(NOTHING_CARRIED).map((key) => [key, state[key as keyof Carried]]),
  ) as unknown as Carried;
}

/** Folds entry number `seq` into the state. */
export function apply(state: State, entry: Entry, seq: number): void {
  if ('nonce' in entry && entry.nonce) state.sent = [...state.sent.slice(-31), entry.nonce];
  switch (entry.type) {
    case 'epoch': {
      const { key, system, tools } = entry;
      Object.assign(state, emptyState(), entry.carried, {
        epoch: { key, system, tools },
        messages: [...entry.messages],
      });
      break;
    }
    case 'user':
      if (state.ending && state.ending.status !== 'limit' && state.ending.status !== 'failed') state.request = [];
      state.format = entry.format ?? (state.ending ? undefined : state.format);
      state.request = [
        ...state.request.slice(0, 4),
        ...state.request.slice(4).slice(-12),
        ...entry.content.map((block, index) => (index === entry.effects?.skill?.block ? entry.text : textOf([block]))),
      ];
      state.rejected = [];
      if (seq > 1 && !state.ending) state.waiting = [...state.waiting, seq];
      state.ending = undefined;
      deliver(state, entry.content, entry.effects);
      break;
    case 'note':
      if (entry.correction) state.run = { ...state.run, corrections: state.run.corrections + 1 };
      deliver(state, entry.content, entry.effects);
      break;
    case 'turn': {
      const content: Block[] = [...state.calls.map(({ result }) => result!), ...state.inbox];
      if (entry.news) content.push(textBlock(entry.news));
      state.messages.push({ role: 'user', content });
      Object.assign(state, {
        calls: [],
        inbox: [],
        waiting: [],
        reply: undefined,
        known: { ...state.known, ...entry.known },
      });
      break;
    }
    case 'assistant': {
      const { content, stop, usage } = entry;
      if (content.length) state.messages.push({ role: 'assistant', content });
      state.calls = content.flatMap((block) =>
        block.type === 'tool_use' ? [{ block, key: `${seq}:${block.id}` }] : [],
      );
      state.text = textOf(content, '');
      state.refused = false;
      state.reply = { stop, text: state.text };
      state.streak = { stop, count: state.streak.stop === stop ? state.streak.count + 1 : 1 };
      state.run = { ...state.run, steps: state.run.steps + 1 };
      if (totalTokens(usage)) state.measured = { tokens: totalTokens(usage), messages: state.messages.length };
      spend(state, usage);
      break;
    }
    case 'usage':
      spend(state, entry.usage);
      break;
    case 'ask':
      state.asks = [...state.asks, { key: entry.key, approval: entry.approval, covers: entry.covers }];
      break;
    case 'decision': {
      const { key, decision, covers } = entry;
      state.asks = state.asks.map((ask) => (ask.key === key ? { ...ask, decision } : ask));
      if (covers && decision.type === 'approve') state.granted = [...state.granted, covers];
      if (covers && decision.type === 'reject') state.rejected = [...state.rejected, covers];
      break;
    }
    case 'start':
      openCall(state, entry.callId).started = entry;
      break;
    case 'result': {
      const { callId, content, isError } = entry;
      openCall(state, callId).result = {
        type: 'tool_result',
        tool_use_id: callId,
        content,
        ...(isError && { is_error: true }),
      };
      affect(state, content, entry.effects);
      // The approvals of a call, and of all that it started, end with it, unless they are a background task's.
      state.asks = state.asks.filter(({ approval }) => {
        const isUnder = (id: string) => approval.callId.startsWith(`${id}/`);
        return approval.callId !== callId && (!isUnder(callId) || state.tasks.some(({ id }) => isUnder(id)));
      });
      break;
    }
    case 'shell':
      state.shell = entry.shell;
      break;
    case 'resume':
      state.ending = undefined;
      break;
    case 'fork':
      Object.assign(state, { granted: [], tasks: [], asks: [] });
      break;
    case 'end': {
      const { status } = entry.ending;
      state.ending = { ...entry.ending, usage: state.run.usage, text: status === 'refused' ? '' : state.text };
      Object.assign(state, {
        run: NEW_RUN,
        waiting: [],
        streak: NO_STREAK,
        allowedTools: [],
        text: status === 'done' ? '' : state.text,
      });
      state.refused ||= status === 'refused';
      // After a failure or a limit, subagents are only paused.
      if (status !== 'failed' && status !== 'limit') Object.assign(state, { asks: [], tasks: [] });
      break;
    }
  }
}

function openCall(state: State, id: string): OpenCall {
  return state.calls.find(({ block }) => block.id === id)!;
}

function deliver(state: State, content: Content, effects?: Effects): void {
  state.inbox = [...state.inbox, ...content];
  affect(state, content, effects);
}

function affect(
  state: State,
  content: Content,
  { todos, skill, outside, taskStarted, taskEnded, interpreter }: Effects = {},
): void {
  if (todos) state.todos = todos;
  if (outside) state.outside = true;
  if (interpreter) state.interpreter = interpreter;
  if (skill) {
    const earlier = state.skills.find(({ name, version }) => name === skill.name && version === skill.version);
    // Activating it again only says that it is loaded, which must not replace its instructions.
    state.skills = [
      ...state.skills.filter(({ name }) => name !== skill.name),
      earlier ?? { ...skill, text: textOf(skill.block === undefined ? content : [content[skill.block]!]) },
    ];
    state.allowedTools = [...state.allowedTools, ...skill.allowedTools];
  }
  if (taskStarted) state.tasks = [...state.tasks, taskStarted];
  if (taskEnded) state.tasks = state.tasks.filter(({ id }) => id !== taskEnded);
}

function spend(state: State, usage: Usage): void {
  state.usage = addUsage(state.usage, usage);
  state.run = { ...state.run, usage: addUsage(state.run.usage, usage) };
}

/** What the site is shown of the state. */
export function summarise({ ending, todos, asks, usage, measured, waiting }: State): Summary {
  return {
    status: ending?.status ?? 'unfinished',
    todos,
    approvals: asks.filter(({ decision }) => !decision).map(({ approval }) => approval),
    usage,
    tokens: measured.tokens,
    waiting,
    ...(ending?.status === 'failed' ? { error: ending.error } : ending?.detail && { detail: ending.detail }),
  };
}
