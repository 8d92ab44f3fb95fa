const TYPES: Record<number, string> = {
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
};

/** A request that the relay answers itself. The clients of both providers can read its body. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
    readonly code?: string,
  ) {
    super(message);
  }

  toResponse(): Response {
    const { status, message, headers, code } = this;
    const type = TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error');
    const error = { type, message, code, details: code && { error_code: code } };
    return Response.json({ type: 'error', error }, { status, headers });
  }
}
