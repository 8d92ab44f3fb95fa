import Papa from 'papaparse';

/** The first `limit` rows of a table, whichever of the usual characters parts its cells. */
export function rowsOf(text: string, limit: number): string[][] {
  return Papa.parse<string[]>(text, { preview: limit, skipEmptyLines: true }).data;
}
