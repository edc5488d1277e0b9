import { equal } from "../../values/equality.ts";
import { childAt, overlaps, type Path } from "../../values/path.ts";
import { actualType, type Block, blockType, childType, isSetType, type Type } from "../../values/schema.ts";
import { isSecret, mask, type Secrets, secretsBelow } from "../../values/secrets.ts";
import { childrenOf, isEmpty, isList, isObject, type ObjectValue, unwrap, type Value } from "../../values/value.ts";
import type { Origin, ValueChange } from "../run/model.ts";

interface Comparison {
  readonly block: Block;
  readonly before: ObjectValue;
  readonly after: ObjectValue;
  readonly secrets: Secrets;
  readonly forcing?: readonly Path[];
  readonly originOf: (path: Path, type: Type) => Origin;
}

/** The smallest parts that differ, masked. */
export function valueChanges({ block, before, after, secrets, forcing = [], originOf }: Comparison): ValueChange[] {
  function compare(declared: Type, from: Value, to: Value, path: Path): ValueChange[] {
    if (equal(declared, from, to)) return [];
    const type = actualType(actualType(declared, to), from);
    if (!isSecret(secrets, path) && haveSameShape(type, unwrap(from), unwrap(to))) {
      const steps = new Set([...childrenOf(from), ...childrenOf(to)].map(([step]) => step));
      const parts = [...steps].flatMap((step) =>
        compare(childType(type, step), childAt(from, step) ?? null, childAt(to, step) ?? null, [...path, step]),
      );
      if (parts.length > 0 || path.length === 0) return parts;
    }
    const hidden = secretsBelow(secrets, path);
    const forcesReplacement = forcing.some((pattern) => overlaps(path, pattern));
    return [
      {
        path,
        type,
        before: mask(from, hidden),
        after: mask(to, hidden),
        origin: originOf(path, type),
        forcesReplacement,
      },
    ];
  }
  const changes = compare(blockType(block), before, after, []);
  // Providers trade null for empty freely. That is shown only where the program did it, or nothing else differs.
  const telling = changes.filter(
    (change) => change.origin.kind === "edit" || change.forcesReplacement || !isEmpty([change.before, change.after]),
  );
  return telling.length > 0 ? telling : changes;
}

function haveSameShape(type: Type, from: Value, to: Value): boolean {
  if (isList(from) && isList(to)) return from.length === to.length && !isSetType(type);
  return isObject(from) && isObject(to);
}

/** Each top-level value of an object that is created or deleted. */
export function wholeObject(
  block: Block,
  object: ObjectValue,
  secrets: Secrets,
  side: "before" | "after",
  originOf: (path: Path) => Origin,
): ValueChange[] {
  return Object.entries(block.fields).flatMap(([name, { type }]) => {
    const value = object[name] ?? null;
    if (isEmpty(value)) return [];
    const shown = mask(value, secretsBelow(secrets, [name]));
    const [before, after] = side === "before" ? [shown, null] : [null, shown];
    return { path: [name], type, before, after, origin: originOf([name]), forcesReplacement: false };
  });
}
