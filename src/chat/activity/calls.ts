import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { repeat } from 'lit/directives/repeat.js';
import { wordsOf } from '../extras/words.js';
import { CHEVRON, icon } from '../icons.js';
import { Log, touch, type Call, type Row } from '../log.js';
import type { ToolRenderer } from '../renderers.js';
import { message } from '../transcript.js';
import type { View } from '../view.js';
import { entry, field, inputOf, mark, subjectOf, toolLabel } from './describe.js';
import { fileCard } from './file-card.js';
import { madeBy, madeUnder, messagesUnder, pathOf } from './made.js';

const RESULT_CHARS = 20_000;
const TAIL_LINES = 6;
const MOST_CARDS = 8;

/** A call: the site's rendering of it, or one line that opens, with the files that it made. */
export function toolCall(call: Call, row: Row, running: boolean, view: View): unknown {
  const renderer = entry(view.renderers, call.tool);
  const own = renderer && rendered(call, renderer);
  if (own !== undefined) return html`<div part="tool">${own}</div>`;
  const hasEnded = !(running && isWorking(call));
  // An open line shows its subagent's files where they were made.
  const made = call.tool !== 'task' ? madeBy(call) : hasEnded && !call.open ? delegated(call, row, view) : [];
  return html`${line(call, row, running, view)}${made.slice(0, MOST_CARDS).map((path) => fileCard(path, view))}${
    made.length > MOST_CARDS ? html`<small>+${made.length - MOST_CARDS}</small>` : nothing
  }`;
}

const delegations = new WeakMap<Call, { subagent: Call['subagent']; paths: string[] }>();

/** The files that a call's subagent made. They are read once each time that it ends. */
function delegated(call: Call, row: Row, view: View): string[] {
  const { subagent } = call;
  const known = delegations.get(call);
  if (known && known.subagent === subagent) return known.paths;
  const reading = { subagent, paths: known?.paths ?? [] };
  delegations.set(call, reading);
  void madeUnder(call.callId, view.visit.conversation?.thread).then((paths) => {
    reading.paths = paths;
    redraw(call, row, view);
  });
  return reading.paths;
}

function redraw(call: Call, row: Row, { visit }: View): void {
  touch(row);
  // The rows of a subagent lie within one of the thread's.
  visit.conversation?.log.find(call.callId);
  visit.redraw();
}

const renderings = new WeakMap<Call, { renderer: ToolRenderer; result: Call['result']; drawn: unknown }>();

/** A renderer is called once before the result and once with it. One that throws leaves the usual line. */
function rendered(call: Call, renderer: ToolRenderer): unknown {
  const { callId, tool, input, result } = call;
  const last = renderings.get(call);
  if (last?.renderer === renderer && last.result === result) return last.drawn;
  let drawn;
  try {
    drawn = renderer({ callId, tool, input, result: result && { output: result.output, isError: result.isError } });
  } catch (error) {
    console.error(error);
  }
  renderings.set(call, { renderer, result, drawn });
  return drawn;
}

/** A background subagent works on after its call has been answered. */
const isWorking = ({ result, subagent }: Call) => !result || subagent?.status === 'running';

function summary(call: Call, running: boolean, view: View) {
  const strings = wordsOf(view);
  const { result, input } = call;
  const state =
    running && isWorking(call) && !call.waits
      ? 'in_progress'
      : !result
        ? 'pending'
        : result.isError
          ? 'failed'
          : 'completed';
  const isMemory = /^(write|edit)_file$/.test(call.tool) && pathOf(call.input.file_path).startsWith('/memories/');
  const label = isMemory ? strings.updateMemory : toolLabel(call.tool, strings);
  const who = call.tool === 'task' && typeof input.subagent_type === 'string' ? `${input.subagent_type}: ` : '';
  const subject = isMemory ? '' : who + subjectOf(call);
  return html`${mark(state, strings)}<span class="label cut">${label}</span>
    <bdi class="subject cut" ?hidden=${!subject}>${subject}</bdi>`;
}

function line(call: Call, row: Row, running: boolean, view: View) {
  async function toggled(event: Event) {
    call.open = (event.target as HTMLDetailsElement).open;
    redraw(call, row, view);
    if (!call.open || call.tool !== 'task') return;
    const messages = await messagesUnder(call.callId, view.visit.conversation?.thread);
    (call.log ??= new Log(call.callId)).fill(messages);
    redraw(call, row, view);
  }
  return html`<details class="step" part="tool" @toggle=${toggled}>
      <summary>${summary(call, running, view)}${icon(CHEVRON, 'chevron')}</summary>
      ${call.open ? inside(call, running, view) : nothing}
    </details>
    ${running && !call.open ? glimpse(call, view) : nothing}`;
}

/** What a closed call is doing now: the end of its output, or its subagent's latest call. */
function glimpse(call: Call, view: View) {
  const { output, log } = call;
  if (!isWorking(call)) return nothing;
  const tail = output?.trimEnd().split('\n').slice(-TAIL_LINES).join('\n');
  if (tail) return html`<pre class="tail" part="output" dir="ltr">${tail}</pre>`;
  const latest = log?.latestCalls().at(-1);
  return latest ? html`<div class="nested step glimpse">${summary(latest, true, view)}</div>` : nothing;
}

function inside(call: Call, running: boolean, view: View) {
  const strings = wordsOf(view);
  const { result, output, log } = call;
  const text = result?.output ?? output;
  const working = running && isWorking(call);
  const replies = log?.rows.filter(({ role }) => role === 'assistant') ?? [];
  const reply = (row: Row) => guard([row.version, working, view], () => message(row, view, working));
  return html`${replies.length ? html`<div class="nested">${repeat(replies, (row) => row, reply)}</div>` : nothing}
    <div class="inside" tabindex="0">
      ${guard([call, view], () => inputOf(call, view))}${text && field(strings.result, text.slice(0, RESULT_CHARS))}
      ${text && text.length > RESULT_CHARS ? html`<small>${strings.cutShort}</small>` : nothing}
    </div>`;
}
