export * from '../../skills/archives.js';
