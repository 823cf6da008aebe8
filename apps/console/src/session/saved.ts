/** Local storage, which a browser may refuse. The console then forgets when the page closes. */
export function readSaved(name: string): string | null {
  try {
    return localStorage.getItem(`candor.${name}`);
  } catch {
    return null;
  }
}

export function save(name: string, value: string | null): void {
  try {
    if (value === null) localStorage.removeItem(`candor.${name}`);
    else localStorage.setItem(`candor.${name}`, value);
  } catch {
    // The value still holds for this page.
  }
}
