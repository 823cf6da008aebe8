import { Injectable } from '@nestjs/common';
import { SETTINGS } from '#config/schema';
import { Settings } from '#config/settings';
import { Database } from '#database/database';
import { MINUTE_MS } from '#domain/time';
import { Engine } from '#engine/engine';
import { Duty } from '#host/duty';
import { packOld } from '#retention/pack-old';
import { pause } from '#timing/pause';

@Injectable()
export class PackHistory extends Duty {
  private readonly afterMs: number;

  constructor(
    private readonly database: Database,
    private readonly engine: Engine,
    { env }: Settings,
  ) {
    super();
    this.afterMs = SETTINGS.retention.packAfterMs.read(env);
  }

  async run(signal: AbortSignal): Promise<void> {
    const { database, engine } = this;
    while (!signal.aborted) {
      await packOld({ database, engine, signal }, engine.clock.now() - this.afterMs);
      await pause(MINUTE_MS, signal);
    }
  }
}
