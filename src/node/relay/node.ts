/** What is used of Node's `IncomingMessage`. It is spelled out so that other runtimes need no types of Node's. */
interface NodeRequest extends AsyncIterable<Uint8Array> {
  method?: string;
  url?: string;
  headers: Record<string, string | string[] | undefined>;
}

/** What is used of Node's `ServerResponse`. */
interface NodeResponse {
  writeHead(status: number, headers: Record<string, string>): unknown;
  write(chunk: Uint8Array): unknown;
  end(): unknown;
  destroy(): unknown;
  once(event: 'close', listener: () => void): unknown;
}

/** Fits a relay to `node:http`, Express or Connect. Mount it before anything that parses bodies. */
export function toNodeListener(
  relay: (request: Request) => Promise<Response>,
): (request: NodeRequest, response: NodeResponse) => void {
  async function serve(incoming: NodeRequest, outgoing: NodeResponse): Promise<void> {
    const { method = 'GET', url = '/', headers } = incoming;
    const left = new AbortController();
    outgoing.once('close', () => left.abort());
    const chunks = incoming[Symbol.asyncIterator]();
    const body = new ReadableStream<Uint8Array>({
      async pull(controller) {
        const { done, value } = await chunks.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
    });
    const init = {
      method,
      headers: Object.entries(headers).flatMap(([name, value]): [string, string][] =>
        name.startsWith(':') ? [] : [[name, String(value)]],
      ),
      body: method === 'GET' || method === 'HEAD' ? undefined : body,
      signal: left.signal,
      duplex: 'half',
    };
    const request = new Request(`http://${String(headers.host ?? headers[':authority'])}${url}`, init);
    const response = await relay(request);

    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    // The output limit bounds what a slow reader can leave waiting here.
    await response.body?.pipeTo(new WritableStream({ write: (chunk) => void outgoing.write(chunk) }), left);
    outgoing.end();
    // A browser reads no response, not even a refusal, until it has sent all of its request.
    while (!(await chunks.next()).done);
  }
  return (request, response) => void serve(request, response).catch(() => response.destroy());
}
