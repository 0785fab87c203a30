import { serverUrl, type PageUrl } from './page-url.ts';

/** Whom the server admits: anyone, those with a token that its secret signed, or whomever the app's own check does. */
export type Admits = 'anyone' | 'token' | 'app';

/** Undefined if the server does not say. */
export async function askWhomServerAdmits(): Promise<Admits | undefined> {
  try {
    return ((await (await fetch(`${serverUrl()}/matchmake/access`)).json()) as { admits?: Admits }).admits;
  } catch {
    return undefined;
  }
}

/** Whether a link with no token can work, to this room or to a new one. */
export function takesPlainLinks(admits: Admits | undefined, { token }: PageUrl): boolean {
  return admits === 'anyone' || (admits !== 'token' && token === undefined);
}
