import { useMemo } from 'react';
import { navigate, useSearch } from 'wouter/use-browser-location';

export type UrlChanges = Record<string, string | null>;

/** Sets query parameters, and removes those that are null or empty. */
export function changeUrl(changes: UrlChanges, { replace = false } = {}): void {
  const params = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value) params.set(name, value);
    else params.delete(name);
  }
  navigate(`${location.pathname}${params.size > 0 ? `?${params}` : ''}`, { replace });
}

export function useUrlParams(): URLSearchParams {
  const search = useSearch();
  return useMemo(() => new URLSearchParams(search), [search]);
}
