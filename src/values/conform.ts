import { fingerprint } from "./equality.ts";
import { parseNumber, scalarText } from "./number.ts";
import { ANY, formatPath, type Path, type Step } from "./path.ts";
import { suggestion } from "./problem.ts";
import { isSingle } from "./proposed.ts";
import {
  absentValue,
  type Block,
  blockType,
  childType,
  type Field,
  inferType,
  isRequired,
  isSettable,
  type Nested,
  type Type,
} from "./schema.ts";
import { isSecret, mergeSecrets, type Secrets, secretsBelow } from "./secrets.ts";
import {
  Decimal,
  Dynamic,
  isKnown,
  isList,
  isObject,
  mapRecord,
  type ObjectValue,
  own,
  UNKNOWN,
  unwrap,
  type Value,
} from "./value.ts";

export interface Conformed {
  readonly config: ObjectValue;
  readonly secrets: Secrets;
  /** One sentence each. They never quote a value, which might be a secret. */
  readonly faults: readonly string[];
}

/** A place in the arguments. `written` is the program's way there, and `pattern` the schema's. */
interface Place {
  readonly written: Path;
  readonly pattern: Path;
  readonly secrets: Secrets;
}

/**
 * Shapes a program's arguments to a schema, converting as Terraform does.
 * `typeOfUnknown` lets a reference be checked before it has a value.
 */
export function conform(
  block: Block,
  args: Value,
  secrets: Secrets,
  typeOfUnknown?: (written: Path) => Type,
): Conformed {
  const conformer = new Conformer(typeOfUnknown);
  const config = conformer.block(block, args, { written: [], pattern: [], secrets });
  return { config: isObject(config) ? config : {}, secrets: mergeSecrets(conformer.secrets), faults: conformer.faults };
}

class Conformer {
  readonly secrets: Path[] = [];
  readonly faults: string[] = [];

  constructor(private readonly typeOfUnknown?: (written: Path) => Type) {}

  block(block: Block, given: Value, place: Place): Value {
    const value = unwrap(given);
    if (value === UNKNOWN)
      return place.pattern.length > 0 ? value : mapRecord<Field, Value>(block.fields, () => UNKNOWN);
    if (!isObject(value)) return this.mismatch("an object", value, place);
    const names = Object.keys(block.fields);
    this.refuseOthers(value, names, place);
    return mapRecord(block.fields, (field, name) => {
      const given = own(value, name) ?? null;
      // Most fields are left out.
      const isLeftOut = given === null && !isRequired(field);
      return isLeftOut ? absentValue(field) : this.field(field, given, this.enter(place, name));
    });
  }

  private field(field: Field, given: Value, place: Place): Value {
    const value = unwrap(given);
    if (value === null) {
      if (isRequired(field)) this.fault(place, "is required.");
      return absentValue(field);
    }
    if (!isSettable(field)) return this.fault(place, "is computed by the provider, and cannot be set.");
    if (!field.nested) return this.typed(field.type, given, place);
    this.noteSecret(place);
    if (value === UNKNOWN) return value;
    const shaped = this.nested(field.nested, value, place);
    return field.type === "dynamic" ? new Dynamic(inferType(shaped), shaped) : shaped;
  }

  private nested(nested: Nested, value: Value, place: Place): Value {
    const { block, nesting, minItems = 0, maxItems = 0 } = nested;
    if (nesting === "map") {
      if (!isObject(value)) return this.mismatch("an object", value, place);
      return mapRecord(value, (element, key) => this.block(block, element, this.enter(place, key)));
    }
    const items = isList(value) ? value : [value];
    const most = isSingle(nested) ? 1 : maxItems;
    if (most > 0 && items.length > most) return this.fault(place, `takes at most ${most}, but has ${items.length}.`);
    if (items.length < minItems) return this.fault(place, `needs at least ${minItems}, but has ${items.length}.`);
    const elements = items.map((item, index): Value => {
      const inner = isList(value) ? this.enter(place, index) : place;
      const step = nesting === "set" ? [ANY] : nesting === "list" ? [index] : [];
      const at = { ...inner, pattern: [...place.pattern, ...step] };
      this.noteSecret(at);
      return this.block(block, item, at);
    });
    if (isSingle(nested)) return elements[0] ?? absentValue({ type: "bool", nested });
    return nesting === "set" ? distinct(blockType(block), elements) : elements;
  }

  private typed(type: Type, given: Value, place: Place): Value {
    this.noteSecret(place);
    const value = unwrap(given);
    if (value === null) return null;
    if (value === UNKNOWN) return this.unknown(type, place);
    if (type === "dynamic") {
      for (const below of place.secrets) this.secrets.push([...place.pattern, ...below]);
      return given instanceof Dynamic ? given : new Dynamic(this.typeOf(value, place.written), value);
    }
    if (typeof type === "string") return primitive(type, value) ?? this.mismatch(describeType(type), value, place);
    if (type[0] === "map") {
      if (!isObject(value)) return this.mismatch("an object", value, place);
      return mapRecord(value, (item, key) => this.typed(childType(type, key), item, this.enter(place, key)));
    }
    if (type[0] === "object") {
      if (!isObject(value)) return this.mismatch("an object", value, place);
      this.refuseOthers(value, Object.keys(type[1]), place);
      return mapRecord(type[1], (inner, key) => this.typed(inner, own(value, key) ?? null, this.enter(place, key)));
    }
    // Some providers declare a repeatable block as a list of objects, and one block may stand alone.
    const alone = isObject(value) && childType(type, 0)[0] === "object";
    if (!isList(value) && !alone) return this.mismatch("a list", value, place);
    const members = isList(value) ? value : [value];
    if (type[0] === "tuple" && members.length !== type[1].length)
      return this.fault(place, `takes ${type[1].length} items.`);
    const items = members.map((item, index): Value => {
      const pattern = [...place.pattern, type[0] === "set" ? ANY : index];
      return this.typed(childType(type, index), item, { ...(alone ? place : this.enter(place, index)), pattern });
    });
    return type[0] === "set" ? distinct(type[1], items) : items;
  }

  /** Like `inferType`, but an unknown keeps its type: kubernetes_manifest refuses one that has none inside a list. */
  private typeOf(value: Value, written: Path): Type {
    if (value === UNKNOWN) return this.typeOfUnknown?.(written) ?? "dynamic";
    if (isList(value)) return ["tuple", value.map((item, index) => this.typeOf(item, [...written, index]))];
    if (!isObject(value)) return inferType(value);
    return ["object", mapRecord(value, (item, key) => this.typeOf(item, [...written, key]))];
  }

  private unknown(type: Type, place: Place): Value {
    const actual = this.typeOfUnknown?.(place.written) ?? "dynamic";
    const clash =
      type !== "dynamic" && actual !== "dynamic" && (typeof type === "string") !== (typeof actual === "string");
    return clash ? this.fault(place, `must be ${describeType(type)}, but refers to ${describeType(actual)}.`) : UNKNOWN;
  }

  private refuseOthers(value: ObjectValue, names: readonly string[], place: Place): void {
    for (const name of Object.keys(value)) {
      if (!names.includes(name))
        this.fault(this.enter(place, name), `is not an argument here.${suggestion(name, names)}`);
    }
  }

  private enter({ written, pattern, secrets }: Place, step: Step): Place {
    return { written: [...written, step], pattern: [...pattern, step], secrets: secretsBelow(secrets, [step]) };
  }

  private noteSecret(place: Place): void {
    if (isSecret(place.secrets, [])) this.secrets.push(place.pattern);
  }

  private mismatch(expected: string, value: Value, place: Place): Value {
    return this.fault(
      place,
      `must be ${expected}, but is ${value === null ? "null" : describeType(inferType(value))}.`,
    );
  }

  private fault({ written }: Place, complaint: string): null {
    this.faults.push(`${written.length > 0 ? formatPath(written) : "The arguments' value"} ${complaint}`);
    return null;
  }
}

function primitive(type: "string" | "number" | "bool", value: Value): Value | undefined {
  const isNumber = typeof value === "number" || value instanceof Decimal;
  if (type === "number") return isNumber ? value : typeof value === "string" ? parseNumber(value) : undefined;
  if (type === "bool") {
    if (value === true || value === "true" || value === "1") return true;
    return value === false || value === "false" || value === "0" ? false : undefined;
  }
  return scalarText(value);
}

function distinct(element: Type, items: readonly Value[]): Value[] {
  // Two unknowns may yet turn out to differ.
  return [
    ...new Map<unknown, Value>(
      items.map((item, index) => [isKnown(item) ? fingerprint(element, item) : index, item]),
    ).values(),
  ];
}

function describeType(type: Type): string {
  if (typeof type === "string") return type === "bool" ? "a boolean" : `a ${type}`;
  return type[0] === "map" || type[0] === "object" ? "an object" : "a list";
}
