import type { Notice } from '../rules/signal.js';
import { cloudEvents } from './cloud-events.js';
import { slack } from './slack.js';

/** By the value of `WebhookFormat` in the schema. */
export const SINKS = { CLOUD_EVENTS: cloudEvents, SLACK: slack };

export type WebhookFormat = keyof typeof SINKS;

export const bodyOf = (notice: Notice, format: WebhookFormat): string =>
  JSON.stringify(SINKS[format].payloadOf(notice));
