/** What the user said the files are, by the button that took them. */
export type FileRole = 'avatar' | 'parts' | 'motion' | 'profile';

/** Calls `open` with the files of each pick or drop. */
export function listenForFiles(open: (files: File[], role: FileRole | undefined) => void): void {
  const roleAt = (target: EventTarget | null): FileRole | undefined =>
    (target as Element).closest?.<HTMLElement>('[data-role]')?.dataset.role as FileRole | undefined;
  for (const input of document.querySelectorAll<HTMLInputElement>('input[type=file]')) {
    input.onchange = () => {
      open([...input.files!], roleAt(input));
      // So that the same file can be picked again after it has been edited.
      input.value = '';
    };
  }
  const { classList } = document.body;
  addEventListener('dragover', (event) => {
    event.preventDefault();
    classList.add('dragging');
  });
  addEventListener('dragleave', () => classList.remove('dragging'));
  addEventListener('drop', (event) => {
    event.preventDefault();
    classList.remove('dragging');
    open([...(event.dataTransfer?.files ?? [])], roleAt(event.target));
  });
}
