import { runMain } from '#config/run-main';
import { serveUntilStopped } from '#host/serve';
import { startApi } from './start-api.js';

await runMain(() => serveUntilStopped({ api: startApi }));
