// A cell of a screen, which has no schema: `src/outcome.rs` writes it.

/** An entry of the 256-colour palette, or red, green and blue. */
export type Color = number | [red: number, green: number, blue: number];

/** A character with its combining marks and its style. What is as by default is left out. */
export interface Cell {
  text: string;
  /** The columns that it covers: 1 or 2. */
  width: number;
  foreground?: Color;
  background?: Color;
  underline?: "single" | "double" | "curly" | "dotted" | "dashed";
  bold?: true;
  dim?: true;
  italic?: true;
  blink?: true;
  inverse?: true;
  hidden?: true;
  strikethrough?: true;
  overline?: true;
}
