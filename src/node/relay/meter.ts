import { createParser } from 'eventsource-parser';
import { parseInput } from '../../model/json.js';
import type { Checked } from './body.js';

const INPUT = ['input_tokens', 'cache_creation_input_tokens', 'cache_read_input_tokens', 'prompt_tokens'];
const OUTPUT = ['output_tokens', 'completion_tokens'];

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
    const sum = (names: string[]) => names.reduce((total, name) => total + (this.#counts.get(name) ?? 0), 0);
    const input = sum(INPUT);
    return Math.ceil(input && this.#final ? input + sum(OUTPUT) : (input || inputBound) + outputBound);
  }
}
