import { parseInput } from '../../model/json.js';
import type { Settings } from './options.js';
import { Refusal } from './refusal.js';

type Fields = Record<string, unknown>;

/** A body that may go to the provider, with the most tokens that it can use. */
export interface Checked {
  json: Uint8Array<ArrayBuffer>;
  inputBound: number;
  outputBound: number;
}

/** The fields that change neither the price of a token, nor the number of replies, nor what the provider may reach. */
const COMMON = 'model messages max_tokens stream tools tool_choice temperature top_p top_k cache_control';
const FIELDS = {
  anthropic: `${COMMON} system thinking output_config stop_sequences`.split(' '),
  openai: `${COMMON} max_completion_tokens stream_options reasoning_effort response_format parallel_tool_calls stop seed
    frequency_penalty presence_penalty`.split(/\s+/),
};
const PART_FIELDS = ['type', 'text', 'refusal', 'image_url', 'file', 'cache_control'];
const MEDIA_TOKENS = { image: 5000, document: 200_000 };
/** For what a provider adds to a prompt. */
const PREAMBLE_TOKENS = 1000;

const bad = (message: string) => new Refusal(400, message);
const objectsIn = (value: unknown) =>
  [value].flat().filter((item): item is Fields => !!item && typeof item === 'object');

async function readText({ body, headers }: Request, most: number): Promise<string> {
  const tooLarge = () => new Refusal(413, `The request is over this relay's maxBodyBytes (${most}).`);
  if (Number(headers.get('content-length')) > most) throw tooLarge();
  const decoder = new TextDecoder();
  const reader = body?.getReader();
  let text = '';
  let bytes = 0;
  for (let chunk; (chunk = (await reader?.read())?.value);) {
    if ((bytes += chunk.length) > most) throw tooLarge();
    text += decoder.decode(chunk, { stream: true });
  }
  return text;
}

/** The images and PDFs among some blocks. Refuses any that the provider would have to fetch, or find in the site's account. */
function* mediaIn(content: unknown, chat: boolean): Generator<{ kind: 'image' | 'document'; data: string }> {
  const remote = () => bad('This relay takes attachments only as data, not by URL or id.');
  for (const block of objectsIn(content)) {
    if (block.file_id || (chat && Object.keys(block).some((key) => !PART_FIELDS.includes(key)))) throw remote();
    for (const field of ['image_url', 'file'] as const) {
      if (block[field] == null) continue;
      const { url, file_data, file_id } = block[field] as Fields;
      const data = field === 'file' ? file_data : url;
      if (file_id || typeof data !== 'string' || !data.startsWith('data:')) throw remote();
      yield { kind: field === 'file' ? 'document' : 'image', data };
    }
    for (const { type, data, content } of objectsIn(block.source)) {
      if (type === 'base64' && typeof data === 'string')
        yield { kind: block.type === 'image' ? 'image' : 'document', data };
      else if (type === 'content') yield* mediaIn(content, chat);
      else if (type !== 'text') throw remote();
    }
    yield* mediaIn(block.content, chat);
  }
}

/** Reads a request's body and makes it fit the settings, or throws a `Refusal`. */
export async function checkBody(request: Request, settings: Settings): Promise<Checked> {
  const { provider, models, serverTools, fields, maxTokens } = settings;
  const chat = provider === 'openai';
  // Any other type could be posted by a form on another site, with no preflight.
  if (!/^application\/json\b/i.test(request.headers.get('content-type') ?? ''))
    throw new Refusal(415, 'Send the body as application/json.');
  const body = parseInput(await readText(request, settings.maxBodyBytes));
  if (!Array.isArray(body?.messages)) throw bad('The body must be a JSON object with an array of messages.');

  const unknown = Object.keys(body).find((field) => !FIELDS[provider].includes(field) && !fields.includes(field));
  if (unknown !== undefined) throw bad(`This relay does not allow the field ${unknown}. Its fields option can.`);
  if (!models.includes(body.model as string)) throw bad(`This relay allows only these models: ${models.join(', ')}.`);
  for (const { type = chat ? 'none' : 'custom' } of objectsIn(body.tools)) {
    if (type !== (chat ? 'function' : 'custom') && !serverTools.includes(type as string))
      throw bad(`This relay does not allow tools of type ${JSON.stringify(type)}. Its serverTools option can.`);
  }

  const { max_tokens, max_completion_tokens, stream_options: _, ...rest } = body;
  const asked = max_completion_tokens ?? max_tokens ?? maxTokens;
  if (typeof asked !== 'number' || !Number.isInteger(asked) || asked < 1)
    throw bad('The output limit must be a positive whole number.');
  const outputBound = Math.min(asked, maxTokens);
  // It is written anew, so that the provider cannot read the text in some other way than the relay did.
  const text = JSON.stringify({
    ...rest,
    [settings.maxTokensField]: outputBound,
    stream_options: chat && body.stream ? { include_usage: true } : undefined,
  });
  const json = new TextEncoder().encode(text);
  // Text has no more tokens than bytes.
  let inputBound = json.length + PREAMBLE_TOKENS;
  const contents = [body.system, ...objectsIn(body.messages).map(({ content }) => content)];
  for (const { kind, data } of mediaIn(contents.flat(), chat)) inputBound += MEDIA_TOKENS[kind] - data.length;
  return { json, inputBound, outputBound };
}
