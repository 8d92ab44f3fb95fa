import { createParser } from 'eventsource-parser';
import { parseInput } from '../../model/json.js';
import type { Checked } from './body.js';

const INPUT = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens'];

/** Reads the provider's own count of tokens from a reply as it passes. */
export class Meter {
  readonly #counts = new Map<string, number>();
  #final = false;

  readonly #parser = createParser({
    onEvent: ({ event, data }) => {
      this.#final ||= event === 'message_stop' || data === '[DONE]';
      if (data.includes('"usage"')) this.#note(data);
    },
  });

  /** Takes the text of a stream of events, in pieces. */
  feed(text: string): void {
    this.#parser.feed(text);
  }

  /** Takes a reply that was not streamed. */
  read(json: string): void {
    this.#note(json);
    this.#final = true;
  }

  #note(json: string): void {
    const { usage, message } = (parseInput(json) ?? {}) as { usage?: object; message?: { usage?: object } };
    for (const [name, count] of Object.entries(usage ?? message?.usage ?? {}))
      if (typeof count === 'number' && count >= 0) this.#counts.set(name, count);
  }

  /** The tokens to charge. What the provider has not reported counts as the most that it can have been. */
  total({ inputBound, outputBound }: Checked): number {
    const count = (name: string) => this.#counts.get(name) ?? 0;
    // A gateway may give the counts of both protocols, and those of chat completions include the cached tokens.
    const input = count('prompt_tokens') || INPUT.reduce((sum, name) => sum + count(name), 0);
    if (!input || !this.#final) return Math.ceil((input || inputBound) + outputBound);
    // Some providers count reasoning only in the total.
    return Math.ceil(Math.max(input + (count('completion_tokens') || count('output_tokens')), count('total_tokens')));
  }
}
