import { wordsOf } from "../../program/identifiers.ts";
import { segmentsOf } from "./layout.ts";

/** The words for a resource, such as `private`, `a`, `subnet`. Names like `this` and `main` say nothing. */
export function describe(key: string): string[] {
  const [type, name] = typeAndName(key);
  const noun = wordsOf(type).at(-1) ?? "";
  const words = wordsOf(name);
  return /^(this|main|default)$/.test(words[0] ?? "") ? [noun, ...words.slice(1)] : [...words, noun];
}

/** Splits `type.name`. */
export function typeAndName(key: string): [type: string, name: string] {
  const dot = key.indexOf(".");
  return [key.slice(0, dot), key.slice(dot + 1)];
}

/** The same for a whole address, with its scopes first. */
export function describeAddress(address: string): string[] {
  const segments = segmentsOf(address);
  return [...segments.slice(0, -1), ...describe(segments.at(-1) ?? "")];
}
