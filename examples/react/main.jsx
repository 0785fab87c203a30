import { createXRStore } from '@react-three/xr';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './app.jsx';

const url = new URLSearchParams(location.search).get('server') ?? 'http://127.0.0.1:2567';
const xr = createXRStore({
  bodyTracking: true,
  // The avatar has hands, so these need no models, and their profiles need not come from a CDN.
  controller: { model: false },
  hand: { model: false },
  baseAssetPath: new URL('profiles/', location.href).href,
  emulate: false,
  offerSession: false,
});

createRoot(document.getElementById('app')).render(
  <StrictMode>
    <App url={url} xr={xr} />
  </StrictMode>,
);
