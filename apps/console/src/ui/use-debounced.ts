import { useEffect, useState } from 'react';

const PAUSE_MS = 150;

/** The value, once it has stopped changing: typing or dragging then asks the server once. */
export function useDebounced<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
