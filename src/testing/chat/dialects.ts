import type { SimulatorOptions } from '../types.js';

/** How one server's chat completions differ from another's. */
export interface Dialect {
  /** The field that reasoning is streamed in, and taken back in. OpenAI shows none. */
  reasoning?: 'reasoning' | 'reasoning_content';
  /** Reasoning also comes as signed `reasoning_details`. */
  signs?: boolean;
  /** An error's code is its status. */
  numericCodes?: boolean;
  /** The output limit counts against the window before the reply starts. */
  reservesOutput?: boolean;
  /** A `pattern` in a tool's schema must be anchored at both ends. */
  anchoredPatterns?: boolean;
  /** How it refuses a PDF, if it does. */
  noPdf?: string;
  overflow: (input: number, output: number, window: number) => string;
}

const DIALECTS: Record<NonNullable<SimulatorOptions['dialect']>, Dialect> = {
  openai: {
    overflow: (input, _, window) =>
      `Input tokens exceed the configured limit of ${window} tokens. Your messages resulted in ${input} tokens.`,
  },
  openrouter: {
    reasoning: 'reasoning',
    signs: true,
    numericCodes: true,
    reservesOutput: true,
    overflow: (input, output, window) =>
      `This endpoint's maximum context length is ${window} tokens. However, you requested about ${input + output} tokens (${input} of text input${output ? `, ${output} in the output` : ''}).`,
  },
  ollama: {
    reasoning: 'reasoning',
    noPdf: 'invalid message format',
    overflow: () => 'the input length exceeds the context length',
  },
  'llama.cpp': {
    reasoning: 'reasoning_content',
    numericCodes: true,
    anchoredPatterns: true,
    noPdf: 'unsupported content[].type',
    overflow: (input, _, window) =>
      `request (${input} tokens) exceeds the available context size (${window} tokens), try increasing it`,
  },
  vllm: {
    reasoning: 'reasoning',
    numericCodes: true,
    reservesOutput: true,
    noPdf: 'Unknown part type: file',
    overflow: (input, output, window) =>
      output && input < window
        ? `'max_tokens' or 'max_completion_tokens' is too large: ${output}. This model's maximum context length is ${window} tokens and your request has ${input} input tokens.`
        : `This model's maximum context length is ${window} tokens. However, your request has ${input} input tokens.`,
  },
};

/** The habits of the server that the options name, which is OpenAI's by default. */
export function dialectOf({ dialect = 'openai' }: SimulatorOptions): Dialect {
  return DIALECTS[dialect];
}
