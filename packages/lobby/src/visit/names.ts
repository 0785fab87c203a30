export const nameOf = ({ name }: { name: string }): string => name.trim() || 'Guest';
/** Keeps right-to-left text from rearranging the sentence around it. */
export const isolated = (text: string): string => `\u2068${text}\u2069`;
