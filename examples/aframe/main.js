import 'aframe';
import 'kinroom/aframe';

const url = new URLSearchParams(location.search).get('server');
const scene = document.querySelector('a-scene');
if (url) scene.addEventListener('loaded', () => scene.setAttribute('kinroom', 'url', url));
