import { useEffect, useId, type ReactNode } from 'react';
import './page.css';

export function usePageTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Candor`;
  }, [title]);
}

export function PageHeader({ title, children }: { title: string; children: ReactNode }): ReactNode {
  usePageTitle(title);
  return (
    <header className="page-header">
      <h1>{title}</h1>
      <p className="muted">{children}</p>
    </header>
  );
}

interface CardProps {
  title: string;
  note?: ReactNode;
  tools?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, note, tools, className = '', children }: CardProps): ReactNode {
  const id = useId();
  return (
    <section className={`card ${className}`} aria-labelledby={id}>
      <header className="card-header">
        <h2 id={id}>{title}</h2>
        <span className="card-note">{note}</span>
        {tools && <div className="inline">{tools}</div>}
      </header>
      {children}
    </section>
  );
}

export function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="fact">
      <dt className="eyebrow">{label}</dt>
      <dd>{children ?? <span className="muted">None</span>}</dd>
    </div>
  );
}
