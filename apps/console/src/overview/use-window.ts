import { useState } from 'react';
import type { Api } from '../api/api.js';
import { useLiveRead, type Live } from '../live/use-live.js';
import { useDebounced } from '../ui/use-debounced.js';
import { WINDOW_STEP_ROWS, WindowReader, type Page, type PageSource, type Window } from './window-reader.js';

export interface LiveWindow<P extends Page> extends Live<Window<P>> {
  question: string;
  showFrom: (firstVisibleRow: number) => void;
}

/** Keeps current only the rows around those on screen, however long the list is. */
export function useWindow<P extends Page>(
  variables: object,
  source: (api: Api) => PageSource<P>,
): LiveWindow<P> {
  const question = JSON.stringify(variables);
  const [reader] = useState(() => new WindowReader());
  const [step, setStep] = useState(0);
  const start = Math.max(0, useDebounced(step) - 1) * WINDOW_STEP_ROWS;
  const live = useLiveRead(`${start} ${question}`, (api) => reader.read(question, source(api), start));
  return { ...live, question, showFrom: (row) => setStep(Math.floor(row / WINDOW_STEP_ROWS)) };
}
