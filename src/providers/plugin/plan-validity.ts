import { equal, fingerprint } from "../../values/equality.ts";
import { childAt, type Path } from "../../values/path.ts";
import { isSingle } from "../../values/proposed.ts";
import type { Block, Field, Nested, Type } from "../../values/schema.ts";
import { childrenOf, isKnown, UNKNOWN, unwrap, type Value } from "../../values/value.ts";
import type { PlanFault } from "../provider.ts";

/** One place in an object, as it is, as it is declared and as the provider plans it. */
interface Versions {
  readonly prior: Value;
  readonly config: Value;
  readonly planned: Value;
}

/**
 * Where a provider's plan breaks the protocol's contract. A declared value must be planned as it is, or stay as it was.
 * An undeclared one may be filled in only if it is computed. No fault quotes a value, since any may be a secret.
 */
export function planFaults(block: Block, versions: Versions, path: Path = []): PlanFault[] {
  return Object.entries(block.fields).flatMap(([name, field]) =>
    fieldFaults(field, below(versions, name), [...path, name]),
  );
}

function fieldFaults(field: Field, versions: Versions, path: Path): PlanFault[] {
  const { prior, config, planned } = versions;
  const { type, nested } = field;
  const isBlock = nested?.kind === "block";
  if (!isBlock && field.computed && (config === null || !field.optional)) return [];
  if (isSame(type, planned, config)) return [];
  if (isBlock) return nestedFaults(nested, versions, path);
  if (config === null) return [{ path, fault: "is not declared, but a value is planned" }];
  if (field.writeOnly && planned === null) return [];
  // By keeping the prior value, a provider says that the declared one means the same.
  if (prior !== null && isSame(type, planned, prior)) return [];
  return nested
    ? nestedFaults(nested, versions, path)
    : [{ path, fault: "is planned with another value than declared" }];
}

function nestedFaults(nested: Nested, versions: Versions, path: Path): PlanFault[] {
  if (isSingle(nested)) return objectFaults(nested.block, versions, path);
  const { planned } = versions;
  // Blocks that are left out reach the provider as an empty collection.
  const config = versions.config ?? (nested.kind === "block" ? [] : null);
  const fault = presenceFault({ ...versions, config }) ?? membershipFault(nested, config, planned);
  if (fault) return [{ path, fault }];
  // A set's members have nothing by which to pair them, so their content is taken on trust.
  if (nested.nesting === "set") return [];
  return childrenOf(config).flatMap(([step]) => objectFaults(nested.block, below(versions, step), [...path, step]));
}

function objectFaults(block: Block, versions: Versions, path: Path): PlanFault[] {
  const { config, planned } = versions;
  if (config === planned) return [];
  const fault = presenceFault(versions);
  return fault ? [{ path, fault }] : planFaults(block, versions, path);
}

function presenceFault({ config, planned }: Versions): string | undefined {
  if (config === null) return "is not declared, but a value is planned";
  if (planned === null) return "is declared, but is left out of the plan";
  if (config === UNKNOWN) return "is not known yet, but a value is planned";
  return planned === UNKNOWN ? "is declared, but is planned as unknown" : undefined;
}

function membershipFault({ kind, nesting }: Nested, config: Value, planned: Value): string | undefined {
  const [declared, found] = [childrenOf(config), childrenOf(planned)];
  if (nesting === "set" && kind === "block")
    return found.some(([, member]) => member === UNKNOWN) ? "has a block that is planned as unknown" : undefined;
  if (nesting === "map")
    return declared.length === found.length && declared.every(([key]) => childAt(planned, key) !== undefined)
      ? undefined
      : "is planned with other keys than declared";
  // Members of a set that hold unknowns may turn out to be one.
  const mayMerge = nesting === "set" && !isKnown(found.length > declared.length ? planned : config);
  const agrees = declared.length === found.length || (mayMerge && declared.length > 0 && found.length > 0);
  return agrees ? undefined : `is planned with ${found.length} members, and declared with ${declared.length}`;
}

function below({ prior, config, planned }: Versions, step: string | number): Versions {
  const at = (value: Value) => {
    const child = childAt(value, step) ?? null;
    const bare = unwrap(child);
    // A dynamic collection keeps its type, which says whether its order counts.
    return typeof bare === "object" && bare !== null ? child : bare;
  };
  return { prior: at(prior), config: at(config), planned: at(planned) };
}

/** Unlike `equal`, it takes an unknown for the same as another in its place. */
function isSame(type: Type, a: Value, b: Value): boolean {
  return equal(type, a, b) || (!isKnown(a) && fingerprint(type, a) === fingerprint(type, b));
}
