/**
 * Raise it when the same events would fold to other statuses, when an event is added, or when the saved state changes.
 * Read models of another version are rebuilt, and the history written under older rules is kept.
 */
export const RULES_VERSION = 4;
