const SLICES = 4;
const LATEST_PIECES = 12;

/** About `chars` characters, in even slices from the very start to the very end. */
export function sampleOf(text: string, chars: number): string {
  if (text.length <= chars) return text;
  const size = Math.floor(chars / SLICES);
  const starts = Array.from({ length: SLICES }, (_, slice) =>
    Math.floor((slice * (text.length - size)) / (SLICES - 1)),
  );
  return starts.map((start) => text.slice(start, start + size)).join("\n");
}

/** The latest pieces within one budget. Short ones go in whole, so a large tool result cannot crowd out a message. */
export function sampleOfAll(pieces: string[], chars: number): string {
  const shortestFirst = pieces.slice(-LATEST_PIECES).sort((a, b) => a.length - b.length);
  let left = chars;
  const samples = shortestFirst.map((piece, at) => {
    const sample = sampleOf(piece, left / (shortestFirst.length - at));
    left -= sample.length;
    return sample;
  });
  return samples.join("\n");
}
