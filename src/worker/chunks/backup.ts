import { restore } from '../../agent/restore.js';
import { normalize } from '../../fs/path.js';
import { AgentError } from '../../protocol/errors.js';
import type { Services } from '../../protocol/rpc.js';
import { readBackup } from '../../store/backup-reader.js';
import { exportAll } from '../../store/backup.js';
import type { Database } from '../../store/database.js';
import type { Storage } from '../files.js';

/** What is behind `agent.export` and `agent.import`. */
export function openBackup(db: Database, { blobs, writing, announce }: Storage): Services['backup'] {
  return {
    export: () => writing(() => exportAll(db, blobs)),
    async import(zip) {
      if (!(zip instanceof Blob))
        throw new AgentError('invalid_input', 'import takes the File or Blob that export gave.');
      const backup = await readBackup(zip, (path) => path !== '/' && normalize(path) === path);
      await writing(() => restore(db, blobs, backup));
      for (const volume of new Set(['threads', 'files', ...backup.files.map(({ volume }) => volume)]))
        announce(volume, ['/']);
    },
  };
}

declare module '../load.js' {
  interface Chunks {
    backup: typeof import('./backup.js');
  }
}
