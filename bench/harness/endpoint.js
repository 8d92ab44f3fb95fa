// A Messages endpoint that does next to no work: replies are built beforehand, and requests are parsed afterwards.

const frame = (type, data) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
let lastId = 0;

function stream(blocks, stop_reason) {
  const usage = { input_tokens: 10, output_tokens: 1 };
  const message = { id: `msg_${++lastId}`, type: 'message', role: 'assistant', model: 'claude-sonnet-5-6' };
  const content = blocks.map(
    ([content_block, deltas], index) =>
      frame('content_block_start', { index, content_block }) +
      deltas.map((delta) => frame('content_block_delta', { index, delta })).join('') +
      frame('content_block_stop', { index }),
  );
  return Buffer.from(
    frame('message_start', { message: { ...message, content: [], stop_reason: null, stop_sequence: null, usage } }) +
      content.join('') +
      frame('message_delta', { delta: { stop_reason, stop_sequence: null }, usage }) +
      frame('message_stop'),
  );
}

const pieces = (text, size) => text.match(new RegExp(`.{1,${size}}`, 'gs'));

/** A reply of text, in deltas of five characters. */
export function say(text) {
  const deltas = pieces(text, 5).map((text) => ({ type: 'text_delta', text }));
  return stream([[{ type: 'text', text: '' }, deltas]], 'end_turn');
}

/** A reply that calls a tool once for each input, which comes in deltas of 40 characters. */
export function call(name, ...inputs) {
  const block = (input) => [
    { type: 'tool_use', id: `toolu_${++lastId}`, name, input: {} },
    pieces(JSON.stringify(input), 40).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
  ];
  return stream(inputs.map(block), 'tool_use');
}

/**
 * Gives `replies` in order, each in one write. `routes` goes to a site. `arrivals` has the time at which each request
 * was whole. `body(index)` parses a request; only the last one is kept, unless `keep` is set.
 */
export function endpoint(replies, { keep = false } = {}) {
  const [arrivals, bodies] = [[], []];
  function answer(request, response) {
    const chunks = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => {
      const reply = replies[arrivals.push(Date.now()) - 1];
      bodies[keep ? bodies.length : 0] = chunks;
      if (reply) response.writeHead(200, { 'content-type': 'text/event-stream' }).end(reply);
      else response.writeHead(400).end('The script has no more replies.');
    });
  }
  return {
    routes: { '/v1/messages': answer },
    arrivals,
    body: (index = -1) => JSON.parse(Buffer.concat(bodies.at(index))),
  };
}

/** The text of each tool result in a request. */
export const resultsIn = ({ messages }) =>
  messages
    .flatMap(({ content }) => content)
    .filter(({ type }) => type === 'tool_result')
    .map(({ content }) => (typeof content === 'string' ? content : content.map(({ text }) => text).join('')));
