import { Store } from '../live/store.js';
import { readSaved, save } from '../session/saved.js';

export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

export const theme = new Store<Theme>(THEMES.find((each) => each === readSaved('theme')) ?? 'system');

export function applySavedTheme(): void {
  document.documentElement.dataset.theme = theme.get();
}

export function chooseTheme(choice: Theme): void {
  save('theme', choice);
  theme.set(choice);
  applySavedTheme();
}
