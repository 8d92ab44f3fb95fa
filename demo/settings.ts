const STORAGE_KEY = 'deeptab-demo-connection';

/** The visitor's own way to a model. */
export interface Connection {
  apiKey?: string;
  baseURL?: string;
}

export function keptConnection(): Connection | undefined {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY) ?? 'null') ?? undefined;
  } catch {
    // Where storage is blocked, the chat says so.
    return undefined;
  }
}

/** Wires the form. `connect` gets nothing when the visitor has cleared it. */
export function askForConnection(connect: (connection?: Connection) => unknown): void {
  const dialog = document.querySelector<HTMLDialogElement>('#settings')!;
  const form = dialog.querySelector('form')!;
  const field = (name: string) => form.elements.namedItem(name) as HTMLInputElement;
  const kept = keptConnection();
  field('apiKey').value = kept?.apiKey ?? '';
  field('baseURL').value = kept?.baseURL ?? '';
  field('keep').checked = !!kept;

  document.querySelector('#connect')!.addEventListener('click', () => dialog.showModal());
  document.querySelector('#cancel')!.addEventListener('click', () => dialog.close());
  field('baseURL').addEventListener('input', () => {
    const value = field('baseURL').value.trim();
    const valid = !value || (/^(https?:\/)?\//i.test(value) && URL.canParse(value, location.href));
    field('baseURL').setCustomValidity(valid ? '' : 'Give an address that starts with https://, http:// or /.');
  });
  form.addEventListener('submit', () => {
    const apiKey = field('apiKey').value.trim() || undefined;
    const baseURL = field('baseURL').value.trim() || undefined;
    const connection = apiKey || baseURL ? { apiKey, baseURL } : undefined;
    if (connection && field('keep').checked) localStorage.setItem(STORAGE_KEY, JSON.stringify(connection));
    else localStorage.removeItem(STORAGE_KEY);
    connect(connection);
  });
}
