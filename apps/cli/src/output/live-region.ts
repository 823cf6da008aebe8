const CLEAR_BELOW = '\x1b[J';
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';

/** The last lines of a terminal, redrawn in place. */
export class LiveRegion {
  #height = 0;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  /** Lines are cut to the window, since the cursor could not climb back over what wrapped or scrolled away. */
  draw(lines: string[]): void {
    const room = Math.max(2, (this.stream.rows || Infinity) - 1);
    const shown =
      lines.length > room ? [...lines.slice(0, room - 1), `… ${lines.length - room + 1} more lines`] : lines;
    const climb = this.#height > 0 ? `\x1b[${this.#height}F` : '';
    this.stream.write(climb + CLEAR_BELOW + WRAP_OFF + shown.map((line) => `${line}\n`).join('') + WRAP_ON);
    this.#height = shown.length;
  }

  clear(): void {
    this.draw([]);
  }
}
