import type { ReactNode } from 'react';
import './table.css';

interface TableProps {
  label: string;
  columns: string[];
  /** On a phone, each row wraps, and a cell's `data-label` stands in for its column's heading. */
  folds?: boolean;
  /** One or more `tbody` elements. */
  children: ReactNode;
}

export function Table({ label, columns, folds = false, children }: TableProps): ReactNode {
  return (
    // It may scroll sideways, so the keyboard must be able to reach it.
    <div className={folds ? 'table folds' : 'table'} role="group" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        {children}
      </table>
    </div>
  );
}
