import type { Grant } from '../access/grant.js';
import type { ProjectorStalled } from '../cluster/facts.js';
import type { Fact } from '../events/envelope.js';
import type { TrimFact } from '../events/trims.js';
import type { Instant } from '../time.js';

export type SettingsChanged = Fact<
  'SettingsChanged',
  {
    /** Every setting that can change a status or take history: `staleAfterMs`, the deadlines and `keepHistoryMs`. */
    values: Record<string, number>;
    /** Empty at the first start. */
    changes: { name: string; from: number | null; to: number }[];
  }
>;

/** What the `system` streams hold. */
export type SystemFact =
  | ProjectorStalled
  | SettingsChanged
  | TrimFact
  | Fact<'BadgeCreated' | 'BadgeRevoked', { id: string; subject: string; scopes: string[] }>
  | Fact<'DriverAdded', { name: string; version: string; digest: string }>
  | Fact<'EnvironmentCreated' | 'EnvironmentRemoved', { id: string; scope: string; name: string }>
  /** `changes` are paths of parameters, or the name of a policy. */
  | Fact<'EnvironmentEdited', { id: string; scope: string; name: string; changes: string[]; why?: string }>
  | Fact<'ScopeErased', { scope: string }>
  /** Stands where an erasure took an event out of a stream that goes on. */
  | Fact<'EventErased', Record<string, never>>
  | Fact<'MuteCreated', { id: string; scope: string; why: string; endsAt: Instant }>
  | Fact<'MuteRemoved', { id: string; scope: string }>
  | Fact<'TokenCreated', Grant & { id: string }>
  | Fact<'TokenRevoked', { id: string; name: string }>
  | Fact<'WebhookCreated', { id: string; name: string; origin: string }>
  | Fact<'WebhookDeleted', { id: string; name: string }>;
