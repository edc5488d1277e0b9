import { StillpointError } from "../values/problem.ts";

/** Characters in one file or template. */
export const MAX_SOURCE_LENGTH = 64 * 1024 * 1024;

/** Levels of blocks, brackets, templates and chained operators, and levels inside one value. */
export const MAX_NESTING = 500;

/** Characters in one string that an expression makes. */
export const MAX_STRING_LENGTH = 128 * 1024 * 1024;

/** Elements in one value, at any depth, and turns of all the loops in one expression. */
const MAX_EXPANSION = 2_000_000;

/** Digits in a number, and the power of ten past which it is refused, either way. */
export const MAX_DECIMAL_EXPONENT = 10_000;

/** Templates that render templates. */
export const MAX_TEMPLATE_DEPTH = 100;

/** No `try` or `can` catches this: Terraform would have gone on, so a fallback would be a different answer. */
export class LimitError extends StillpointError {}

export function checkStringLength(length: number): void {
  if (length > MAX_STRING_LENGTH) {
    throw new LimitError(`This makes a string longer than the limit of ${MAX_STRING_LENGTH} characters.`);
  }
}

export function checkExpansion(elements: number): void {
  if (elements > MAX_EXPANSION) throw new LimitError(`This expands past the limit of ${MAX_EXPANSION} elements.`);
}

export function checkDigits(digits: number): void {
  if (digits > MAX_DECIMAL_EXPONENT) {
    throw new LimitError(`A number goes past the limit of ${MAX_DECIMAL_EXPONENT} digits.`);
  }
}
