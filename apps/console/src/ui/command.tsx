import { Check, Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import './command.css';

export function Command({ children }: { children: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  const copy = (): void => {
    navigator.clipboard.writeText(children).then(
      () => setCopied(true),
      () => setCopied(false),
    );
  };
  return (
    <div className="command">
      <code>{children}</code>
      {/* Browsers offer the clipboard only over HTTPS and on localhost. */}
      {window.isSecureContext && (
        <button
          className="button quiet icon"
          aria-label={copied ? 'Copied' : `Copy ${children}`}
          onClick={copy}
          onBlur={() => setCopied(false)}
        >
          {copied ? <Check /> : <Copy />}
        </button>
      )}
    </div>
  );
}
