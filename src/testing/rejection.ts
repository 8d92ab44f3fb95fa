const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

/** The `error.type` that the service gives with an HTTP status. */
export function errorTypeOf(status: number): string {
  return ERROR_TYPES[status] ?? (status >= 500 ? 'api_error' : 'invalid_request_error');
}

/** A request that is refused, in the service's words. */
export class Rejection extends Error {
  constructor(
    message: string,
    readonly status = 400,
    readonly details?: { error_code: string; paths?: string[] },
  ) {
    super(message);
  }
}

/** Throws a `Rejection`. It can stand where an expression must. */
export function reject(...args: ConstructorParameters<typeof Rejection>): never {
  throw new Rejection(...args);
}
