/** Where a provider's requests go. `baseURL` may stop at the host, at the version or at the route itself. */
export function routeOf(provider: 'anthropic' | 'openai', baseURL = `https://api.${provider}.com`): URL {
  const url = new URL(baseURL);
  const path = url.pathname.replace(/\/+$/, '');
  url.pathname =
    provider === 'openai'
      ? `${path.replace(/\/chat\/completions$/, '') || '/v1'}/chat/completions`
      : path.replace(/(\/v1(\/messages)?)?$/, '/v1/messages');
  return url;
}

/** The field for the output limit of chat completions. OpenAI's reasoning models refuse one, and Ollama ignores the other. */
export function limitFieldOf({ host }: URL): 'max_tokens' | 'max_completion_tokens' {
  return /(^|\.)(api\.openai|openai\.azure)\.com$/.test(host) ? 'max_completion_tokens' : 'max_tokens';
}
