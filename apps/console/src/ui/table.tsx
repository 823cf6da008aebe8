import type { ReactNode } from 'react';
import './table.css';

interface TableProps {
  label: string;
  columns: string[];
  /** One or more `tbody` elements. */
  children: ReactNode;
}

export function Table({ label, columns, children }: TableProps): ReactNode {
  return (
    // It scrolls sideways on a narrow screen, so the keyboard must be able to reach it.
    <div className="table" role="group" aria-label={label} tabIndex={0}>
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
