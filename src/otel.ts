import { context, SpanKind, SpanStatusCode, trace, type Attributes, type Span, type Tracer } from '@opentelemetry/api';
import type { Agent, AgentEvent, Message, Usage } from './index.js';

/** Options of `traceAgent`. */
export interface TraceOptions {
  /** Default: the global provider's tracer named `deeptab`. */
  tracer?: Tracer;
  /** The main agent's name in spans. Default: `deeptab`. */
  name?: string;
  /** Records messages, the inputs and results of tools, and the text of errors. Default: false. */
  content?: boolean;
}

/** The main agent or a subagent, while it works. */
interface Work {
  span: Span;
  request?: Span;
  /** The span of a summary that is being made. */
  compaction?: Span;
  /** Why the latest reply ended. */
  stop?: string;
  heard: Message[];
  said?: Message;
}

interface Fault {
  code: string;
  message?: string;
}

/** The conventions' name for an error whose kind is not known. */
const OTHER: Fault = { code: '_OTHER' };

/**
 * Records each run of an agent as OpenTelemetry GenAI spans: its model requests, tool calls and subagents, nested.
 * Returns a function that stops, and ends the spans that are open.
 */
export function traceAgent(agent: Pick<Agent, 'subscribe'>, options: TraceOptions = {}): () => void {
  const { tracer = trace.getTracer('deeptab'), name = 'deeptab', content = false } = options;
  const runs = new Map<string, RunTrace>();
  const unsubscribe = agent.subscribe((event, threadId) => {
    if (event.type === 'start') {
      runs.get(threadId)?.close();
      runs.set(threadId, new RunTrace({ tracer, name, content }, threadId));
    }
    runs.get(threadId)?.hear(event);
    if (event.type === 'end' || event.type === 'error') runs.delete(threadId);
  });
  return () => {
    unsubscribe();
    for (const run of runs.values()) run.close();
    runs.clear();
  };
}

/** The spans of one run. */
class RunTrace {
  readonly #options: Required<TraceOptions>;
  readonly #threadId: string;
  /** By the id of the call that started each. The main agent's is the empty string. */
  readonly #agents = new Map<string, Work>();
  readonly #calls = new Map<string, Span>();
  /** Calls that are over, since a background subagent outlives its call. */
  readonly #ended = new Map<string, Span>();

  constructor(options: Required<TraceOptions>, threadId: string) {
    this.#options = options;
    this.#threadId = threadId;
    this.#startAgent('', options.name);
  }

  hear(event: AgentEvent): void {
    const work = this.#agents.get(event.parentCallId ?? '');
    if (!work) return;
    switch (event.type) {
      case 'request':
        this.#failRequest(work, OTHER); // One that is still open was refused, and its history mended.
        work.span.setAttribute('gen_ai.provider.name', event.provider);
        work.request = this.#start('chat', event.model, work.compaction ?? work.span, {
          'gen_ai.provider.name': event.provider,
          'gen_ai.request.model': event.model,
        });
        break;
      case 'response':
        work.request?.setAttribute('gen_ai.response.finish_reasons', [event.stop]);
        work.stop = event.stop;
        break;
      case 'message':
        if (event.message.role === 'user') work.heard.push(event.message);
        else work.request?.setAttributes(this.#output((work.said = event.message), work.stop));
        break;
      case 'usage':
        work.request?.setAttributes(toAttributes(event.usage)).end();
        work.request = undefined;
        break;
      case 'retry':
        this.#failRequest(work, event.error);
        break;
      case 'compaction':
        if (event.phase === 'start') {
          this.#failRequest(work, { code: 'context_overflow' });
          work.compaction = this.#start(undefined, 'compact', work.span);
          break;
        }
        if (event.phase === 'failed') {
          this.#failRequest(work, OTHER);
          this.#fail(work.compaction, OTHER);
        }
        work.compaction?.end();
        work.compaction = undefined;
        break;
      case 'tool_call':
        this.#startCall(event, work);
        break;
      case 'tool_result':
        this.#endCall(event);
        break;
      case 'approval':
        this.#calls.get(event.callId)?.addEvent('deeptab.approval');
        break;
      case 'decision':
        this.#calls.get(event.callId)?.addEvent('deeptab.decision', { 'deeptab.decision': event.decision.type });
        break;
      case 'skill':
        work.span.addEvent('deeptab.skill', { 'deeptab.skill.name': event.name });
        break;
      case 'subagent':
        if (event.status !== 'running') this.#endAgent(event.callId, event.status);
        else
          this.#startAgent(
            event.callId,
            event.name,
            this.#calls.get(event.callId) ?? this.#ended.get(event.callId) ?? work.span,
          );
        break;
      case 'end':
        work.span.setAttributes(toAttributes(event.result.usage));
        this.close(event.result.status);
        break;
      case 'error':
        this.close('failed', event.error);
        break;
    }
  }

  /** Ends every span that is open, innermost first. */
  close(status = 'unfinished', error?: Fault): void {
    for (const id of [...this.#agents.keys()].reverse()) if (id) this.#endAgent(id, 'unfinished');
    for (const span of [...this.#calls.values()].reverse()) span.end();
    this.#endAgent('', status, error);
  }

  #start(operation: string | undefined, subject: string, parent?: Span, attributes?: Attributes): Span {
    return this.#options.tracer.startSpan(
      operation ? `${operation} ${subject}` : subject,
      {
        kind: operation === 'chat' ? SpanKind.CLIENT : SpanKind.INTERNAL,
        attributes: { 'gen_ai.operation.name': operation, 'gen_ai.conversation.id': this.#threadId, ...attributes },
      },
      parent && trace.setSpan(context.active(), parent),
    );
  }

  #startAgent(id: string, name: string, parent?: Span): void {
    this.#agents.set(id, { span: this.#start('invoke_agent', name, parent, { 'gen_ai.agent.name': name }), heard: [] });
  }

  #endAgent(id: string, status: string, error = OTHER): void {
    const work = this.#agents.get(id);
    if (!work) return;
    this.#agents.delete(id);
    if (status === 'failed') {
      this.#failRequest(work, error);
      this.#fail(work.span, error);
    }
    if (this.#options.content && work.heard.length)
      work.span.setAttribute('gen_ai.input.messages', JSON.stringify(work.heard.map(toChatMessage)));
    work.request?.end();
    work.compaction?.end();
    work.span.setAttributes({ 'deeptab.status': status, ...this.#output(work.said, work.stop) }).end();
  }

  #startCall({ callId, tool, input }: AgentEvent & { type: 'tool_call' }, work: Work): void {
    // A call that running code makes has an id under that of the code's own call.
    const caller = this.#calls.get(callId.replace(/\/[^/]*$/, ''));
    const isNested = caller && !this.#agents.has(callId.replace(/\/[^/]*$/, ''));
    const span = this.#start('execute_tool', tool, isNested ? caller : work.span, {
      'gen_ai.tool.name': tool,
      'gen_ai.tool.type': 'function',
      'gen_ai.tool.call.id': callId,
      ...(this.#options.content && { 'gen_ai.tool.call.arguments': JSON.stringify(input) }),
    });
    this.#calls.set(callId, span);
  }

  #endCall({ callId, output, isError }: AgentEvent & { type: 'tool_result' }): void {
    const span = this.#calls.get(callId);
    if (!span) return;
    if (isError) this.#fail(span, { code: 'tool_error', message: output });
    else if (this.#options.content) span.setAttribute('gen_ai.tool.call.result', output);
    span.end();
    this.#calls.delete(callId);
    this.#ended.set(callId, span);
  }

  #failRequest(work: Work, error: Fault): void {
    this.#fail(work.request, error);
    work.request?.end();
    work.request = undefined;
  }

  /** An error's text can quote the conversation, so it counts as content. */
  #fail(span: Span | undefined, { code, message }: Fault): void {
    span
      ?.setAttribute('error.type', code)
      .setStatus({ code: SpanStatusCode.ERROR, message: this.#options.content ? message : undefined });
  }

  #output(message?: Message, finish_reason = 'stopped'): Attributes {
    if (!message || !this.#options.content) return {};
    return { 'gen_ai.output.messages': JSON.stringify([{ ...toChatMessage(message), finish_reason }]) };
  }
}

function toAttributes({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }: Usage): Attributes {
  return {
    'gen_ai.usage.input_tokens': inputTokens + cacheReadTokens + cacheWriteTokens,
    'gen_ai.usage.output_tokens': outputTokens,
    'gen_ai.usage.cache_read.input_tokens': cacheReadTokens,
    'gen_ai.usage.cache_creation.input_tokens': cacheWriteTokens,
  };
}

function toChatMessage({ role, parts }: Message): object {
  return {
    role,
    parts: parts.map((part) => {
      if (part.type === 'tool') return { type: 'tool_call', id: part.callId, name: part.tool, arguments: part.input };
      if (part.type === 'file') return { type: 'attachment', path: part.path };
      return { type: part.type === 'text' ? 'text' : 'reasoning', content: part.text };
    }),
  };
}
