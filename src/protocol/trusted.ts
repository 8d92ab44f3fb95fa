interface UrlPolicy {
  createScriptURL(url: string): string;
  createHTML(html: string): string;
}

/** A page may forbid a second policy of the same name, so every copy of deeptab on it shares one. */
const POLICY = Symbol.for('deeptab.policy');
const scope = globalThis as {
  [POLICY]?: UrlPolicy;
  trustedTypes?: { createPolicy(name: string, rules: UrlPolicy): UrlPolicy };
};

/** The text as the page's Trusted Types accept it, through the policy named `deeptab`. */
export function trusted(text: string, kind: keyof UrlPolicy = 'createScriptURL'): string {
  try {
    scope[POLICY] ??= scope.trustedTypes?.createPolicy('deeptab', { createScriptURL: String, createHTML: String });
  } catch {
    // The page lists other policies. If it also requires one, starting the worker says so.
  }
  return scope[POLICY]?.[kind](text) ?? text;
}
