import { reject } from './rejection.js';
import type { MessagesRequest, Reply, Responder, ScriptedReply } from './types.js';

/** The replies that a test has lined up. */
export class Script {
  readonly queue: Reply[] = [];
  responder?: Responder;

  /** Takes the reply to `request`. A script that has none, or that throws, rejects the request and says so. */
  async next(request: MessagesRequest): Promise<ScriptedReply> {
    let reply: Reply | undefined = this.queue.shift() ?? this.responder;
    try {
      while (typeof reply === 'function') reply = await reply(request);
    } catch (error) {
      reject(`The simulator's reply function threw: ${String(error)}`);
    }
    if (reply == null)
      reject('The simulator has no reply for this request. Queue one with reply(), or return one from respond().');
    return typeof reply === 'string' ? { text: reply } : reply;
  }

  clear(): void {
    this.queue.length = 0;
    this.responder = undefined;
  }
}
