import '@fontsource-variable/geist/index.css';
import '@fontsource-variable/geist-mono/index.css';
import './styles/tokens.css';
import './styles/base.css';
import './styles/controls.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { SessionGate } from './session/session-gate.js';
import { watchToken } from './session/token.js';
import { Shell } from './shell/shell.js';
import { applySavedTheme } from './shell/theme.js';

watchToken();
applySavedTheme();

const root = document.getElementById('root');
if (root) {
  createRoot(root).render(
    <StrictMode>
      <SessionGate>
        <Shell />
      </SessionGate>
    </StrictMode>,
  );
}
