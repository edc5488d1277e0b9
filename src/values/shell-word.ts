/** For a command that a message suggests, so that it can be pasted. An address may hold quotes and brackets. */
export function shellWord(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
