import { createParser, type EventSourceMessage } from 'eventsource-parser';

/**
 * Reads a stream of server-sent events to its end, since leaving early would close a connection that the next request can
 * use. It throws if the stream breaks, or if `onEvent` does. `heard` is called as bytes come.
 */
export async function readEvents(
  { body }: Response,
  onEvent: (event: EventSourceMessage) => void,
  heard: () => void,
): Promise<void> {
  const parser = createParser({ onEvent });
  const decoder = new TextDecoder();
  const reader = body?.getReader();
  try {
    for (let bytes; (bytes = (await reader?.read())?.value);) {
      heard();
      parser.feed(decoder.decode(bytes, { stream: true }));
    }
    parser.feed('\n\n');
  } finally {
    reader?.cancel().catch(() => {});
  }
}

/** A signal that aborts with `signal`, or when `heard` has not been called for `ms`. Call `end` when the request is over. */
export function watchSilence(signal: AbortSignal, ms: number) {
  const silence = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const end = () => clearTimeout(timer);
  function heard(): void {
    end();
    timer = setTimeout(() => silence.abort(), ms);
  }
  heard();
  return { signal: AbortSignal.any([signal, silence.signal]), heard, end, isSilent: () => silence.signal.aborted };
}
