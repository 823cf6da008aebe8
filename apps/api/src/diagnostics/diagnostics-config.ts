import { Injectable } from '@nestjs/common';
import { readDiagnosticsSettings, type DiagnosticsSettings } from '#host/diagnostics';
import { Host } from '#host/host';

/** Read once as the server starts, so that a bad setting stops it there. */
@Injectable()
export class DiagnosticsConfig {
  readonly settings: DiagnosticsSettings;

  constructor(host: Host) {
    this.settings = readDiagnosticsSettings(host.settings.env);
  }
}
