// The client's schemas probe for `eval` as they are made, which a strict policy reports. Import this before the client.
import { config } from 'zod/v4';

config({ jitless: true });
