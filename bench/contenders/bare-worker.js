/** Runs in the worker, as text. */
function loop(origin) {
  const messages = [];
  onmessage = async ({ data }) => {
    messages.push({ role: 'user', content: [data] });
    const response = await fetch(`${origin}/v1/messages`, { method: 'POST', body: JSON.stringify({ messages }) });
    let block;
    let text = '';
    for (const line of (await response.text()).split('\n')) {
      if (!line.startsWith('data: ')) continue;
      const { content_block, delta } = JSON.parse(line.slice(6));
      block ??= content_block;
      text += delta?.text ?? delta?.partial_json ?? '';
    }
    Object.assign(block, block.type === 'text' ? { text } : { input: JSON.parse(text) });
    messages.push({ role: 'assistant', content: [block] });
    postMessage(block);
  };
}

/** The floor for a loop in a worker: it parses each reply whole and has the page run its call. It stores and checks nothing. */
export function open({ run }) {
  const worker = new Worker(
    URL.createObjectURL(new Blob([`(${loop.toString()})(${JSON.stringify(location.origin)})`])),
  );
  return (text) =>
    new Promise((resolve) => {
      worker.onmessage = ({ data }) =>
        data.type === 'text'
          ? resolve(data.text)
          : worker.postMessage({ type: 'tool_result', tool_use_id: data.id, content: run(data.input) });
      worker.postMessage({ type: 'text', text });
    });
}
