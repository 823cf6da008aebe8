import type { ReactNode } from 'react';
import './wordmark.css';

export function Wordmark(): ReactNode {
  return (
    <span className="wordmark">
      <svg viewBox="0 0 32 32" width="24" height="24" aria-hidden="true">
        <rect width="32" height="32" rx="8" />
        <path d="M22 10a8.5 8.5 0 1 0 0 12" />
        <circle cx="16" cy="16" r="2.8" />
      </svg>
      Candor
    </span>
  );
}
