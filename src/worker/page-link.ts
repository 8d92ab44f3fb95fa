import { wrap } from 'comlink';
import { abortable } from '../protocol/async.js';
import type { PageCall } from '../protocol/config.js';
import type { Delta } from '../protocol/content.js';
import type { AgentChange, AgentEvent } from '../protocol/events.js';
import type { Bulletin, EventBatch, Packed, PageApi } from '../protocol/rpc.js';

/** How long events are gathered before they are posted: about a frame. */
const GATHER_MS = 16;

/** Calls to the page. They may overtake the events that `publish` has queued. */
export const page = wrap<PageApi>(self);

const emitters = new Map<number, PageCall['emit']>();
let calls = 0;
let batches: EventBatch[] = [];
const changes = new Set<AgentChange['type']>();
let share: ((batch: EventBatch) => void) | undefined;
let timer: ReturnType<typeof setTimeout> | undefined;

/** Queues events for the page. Deltas that follow one another become one. */
export function publish(batch: EventBatch): void {
  const open = batches.findLast(({ thread }) => thread === batch.thread);
  if (open?.runs !== batch.runs || open.own !== batch.own) batches.push(batch);
  else for (const event of batch.events) append(open.events, event);
  // The last event must reach the page before the run's result does.
  if (batch.events.some(({ type }) => type === 'end' || type === 'error' || type === 'approval')) flush();
  else timer ??= setTimeout(flush, GATHER_MS);
}

/** Queues word of a change for the page. */
export function notify(change: AgentChange['type']): void {
  changes.add(change);
  timer ??= setTimeout(flush, GATHER_MS);
}

/** Sets who else gets this tab's own events, as they go to the page. */
export function shareWith(listener: typeof share): void {
  share = listener;
}

const sourceOf = (event: AgentEvent) => ('callId' in event ? event.callId : event.parentCallId);

function append(events: AgentEvent[], event: AgentEvent): void {
  const last = events.at(-1);
  if (last?.type === event.type && 'delta' in last && 'delta' in event && sourceOf(last) === sourceOf(event)) {
    last.delta += event.delta;
  } else events.push(event);
}

/** Posts the queued events now. */
function flush(): void {
  clearTimeout(timer);
  timer = undefined;
  if (batches.length || changes.size) postMessage({ batches, changes: [...changes] } satisfies Bulletin);
  for (const batch of batches) if (batch.own) share?.(batch);
  batches = [];
  changes.clear();
}

/** Puts a function that calls the page in each slot. The page has heard all earlier events by the time that it is called. */
export function unpack<T>({ data, slots }: Packed<T>): T {
  for (const [path, id] of slots) {
    const holder = path
      .slice(0, -1)
      .reduce((value, key) => value[key] as Record<string, unknown>, data as Record<string, unknown>);
    holder[path.at(-1)!] = (input: unknown, options?: PageCall) => invoke(id, input, options);
  }
  return data;
}

async function invoke(id: number, input: unknown, { signal, emit }: PageCall = {}): Promise<unknown> {
  signal?.throwIfAborted();
  const call = ++calls;
  emitters.set(call, emit);
  flush();
  try {
    const answer = page.invoke(id, call, input);
    return await (signal ? abortable(answer, signal) : answer);
  } finally {
    emitters.delete(call);
    if (signal?.aborted) void page.abort(call);
  }
}

/** Hands a page function's delta to whoever called it. One that comes after the call has ended is dropped. */
export function emit(call: number, delta: Delta): void {
  emitters.get(call)?.(delta);
}
