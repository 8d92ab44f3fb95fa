// The whole public API, for the rows that have no peer.
export * from 'deeptab';
