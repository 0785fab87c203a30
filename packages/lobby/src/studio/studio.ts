import { Workbench } from './workbench.ts';

const showFailure = (message: string): void => {
  document.querySelector('#error')!.textContent = message;
};

// Among others, a browser with no WebGL ends up here.
addEventListener('error', ({ message }) => showFailure(message));
new Workbench().start();
