import { runMain } from '#config/run-main';
import { serveUntilStopped } from '#host/serve';
import { createProjector } from './create-projector.js';

await runMain(() => serveUntilStopped({ projector: createProjector }));
