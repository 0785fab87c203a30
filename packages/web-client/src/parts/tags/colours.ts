/** The colours of name tags, as CSS. */
export interface TagColours {
  /** Behind the text. */
  panel: string;
  /** The name. */
  text: string;
  /** The name of someone who is away, and the note `no mic`. */
  quiet: string;
  /** The note `away`. */
  accent: string;
  /** The rim and bars of someone who speaks. */
  speaking: string;
  /** The note `muted`. */
  danger: string;
}

export const TAG_COLOURS: TagColours = {
  panel: '#241c1a',
  text: '#fbf3e8',
  quiet: '#d3c2b2',
  accent: '#f5b85c',
  speaking: '#8fe0b0',
  danger: '#ffab9a',
};
