const NEWLINE = 0x0a;
/** How much of each end of an overlong line is kept: its id stands near one of them. */
const END_BYTES = 256;

/** A message as one line, for stdio and SSE. In valid JSON a raw line break can only be white space. */
export function oneLine(message: string): string {
  return message.includes("\n") || message.includes("\r") ? message.replace(/[\r\n]/g, " ") : message;
}

interface LineHandlers {
  readonly maxBytes: number;
  readonly onLine: (line: string) => void;
  /** A line was past `maxBytes`. It was dropped as it came, but for its two ends. */
  readonly onOverlong: (head: string, tail: string) => void;
}

/** Returns a function that takes the chunks of a stream and reports its lines, in time linear to their length. */
export function splitLines({ maxBytes, onLine, onOverlong }: LineHandlers): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  let size = 0;
  let head: string | undefined;

  function keep(part: Buffer): void {
    parts.push(part);
    size += part.length;
    if (size <= maxBytes) return;
    head ??= Buffer.concat(parts, Math.min(size, END_BYTES)).toString();
    parts = [Buffer.concat(parts.slice(-2)).subarray(-END_BYTES)];
  }

  return (chunk) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      let line: string;
      if (size === 0 && end - start <= maxBytes) line = chunk.toString("utf8", start, end);
      else {
        keep(chunk.subarray(start, end));
        line = Buffer.concat(parts).toString();
      }
      const overlong = head;
      [parts, size, head, start] = [[], 0, undefined, end + 1];
      if (overlong !== undefined) onOverlong(overlong, line);
      else if (line.trim() !== "") onLine(line);
    }
    if (start < chunk.length) keep(chunk.subarray(start));
  };
}
