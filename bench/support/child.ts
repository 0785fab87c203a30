// Calling the functions of another process.
import { fork } from 'node:child_process';
import { once } from 'node:events';

type Functions = Record<string, (...args: never[]) => unknown>;

interface Answer {
  id: number;
  value?: unknown;
  error?: string;
}

export interface Child<Api extends Functions> {
  /** Rejects if the function throws or the process ends. */
  call<Name extends keyof Api>(
    name: Name,
    ...args: Parameters<Api[Name]>
  ): Promise<Awaited<ReturnType<Api[Name]>>>;
  end(): Promise<void>;
}

/** `file` must call `answerParent`. What it prints goes to stderr. */
export async function startChild<Api extends Functions>(
  title: string,
  file: string,
  execArgv: string[] = [],
  execPath = process.execPath,
): Promise<Child<Api>> {
  const child = fork(file, { execPath, execArgv, stdio: ['ignore', 2, 2, 'ipc'] });
  const waiting = new Map<number, (answer: Answer) => void>();
  let ending: string | undefined;
  let lastId = 0;
  const exit = once(child, 'exit').then(([code, signal]) => {
    ending = `${title} ended (${signal ?? `exit code ${code}`})`;
    for (const [id, settle] of waiting) settle({ id, error: ending });
  });
  const answerTo = (id: number): Promise<never> =>
    new Promise((resolve, reject) => {
      if (ending) return reject(new Error(ending));
      waiting.set(id, ({ value, error }) => {
        waiting.delete(id);
        if (error === undefined) resolve(value as never);
        else reject(new Error(error));
      });
    });
  // Libraries may send messages of their own, which have no id.
  child.on('message', (answer: Answer) => waiting.get(answer.id)?.(answer));
  await answerTo(lastId);
  return {
    call(name, ...args) {
      // A failure to send shows as the process's end.
      child.send({ id: ++lastId, name, args }, () => {});
      return answerTo(lastId);
    },
    async end() {
      if (child.connected) child.disconnect();
      await exit;
    },
  };
}

export function answerParent(api: Functions): void {
  const send = (answer: Answer): void => void process.send!(answer, () => {});
  process.on('message', ({ id, name, args }: { id: number; name: string; args: never[] }) => {
    new Promise((resolve) => resolve(api[name](...args))).then(
      (value) => send({ id, value }),
      (error: Error) => send({ id, error: error.message }),
    );
  });
  process.on('disconnect', () => process.exit());
  send({ id: 0 });
}
