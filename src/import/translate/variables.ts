import { type HclValue, type Reference, type TypeConstraint, toEngine, unquoted } from "../../hcl/index.ts";
import type { ParamType } from "../../program/api.ts";
import { paramVariable } from "../../program/params.ts";
import type { Environment } from "../../providers/provider.ts";
import type { Variable } from "../../terraform/config/model.ts";
import { toPlainJson } from "../../values/json.ts";
import { numberText, scalarText } from "../../values/number.ts";
import { childType, type Type } from "../../values/schema.ts";
import { childrenOf, Decimal, isList, isObject, mapRecord, unwrap, type Value } from "../../values/value.ts";
import type { Parameter } from "../model.ts";
import { hclText } from "./hcl-text.ts";
import { array, atom, flat, helper, type Js, member, method, name, record, type Source, text } from "./js.ts";
import type { Translated } from "./scope.ts";
import { late, type Shape, STRING, shapeOf, typeText, UNTYPED } from "./shapes.ts";

/** `parameter` is there when the user must set it. */
export interface TranslatedVariable extends Translated {
  readonly parameter?: Parameter;
}

/** With `secretParts`, the value stays out of the program, though its parameter is not secret as a whole. */
export type Secrecy = "open" | "secret" | { readonly secretParts: readonly string[] };

/** The default is the value that the estate has, so that the program describes it as it stands. Undefined if there is none. */
export function parameterFor(
  variable: Variable,
  value: HclValue | undefined,
  secrecy: Secrecy,
  env: Environment,
): TranslatedVariable {
  const { constraint } = variable;
  const found = withAbsences(shapeOf(constraint?.type ?? (value ? "dynamic" : "string"), value), constraint);
  const plain = value && toEngine(value).value;
  const isReshaped = constraint !== undefined && reshapes(constraint.type);
  if (secrecy === "secret") {
    const secret = secretFor(variable, found, plain, env);
    return isReshaped ? { ...secret, js: converted("convert", secret.js, variable) } : secret;
  }
  const fallback = secrecy === "open" ? plain : undefined;
  const shape = plain instanceof Decimal ? STRING : found;
  const type = constraint && hasOptional(constraint.type) ? undefined : paramTypeOf(shape);
  const told: Shape = shape.kind === "null" ? { ...UNTYPED, mayBeNull: true } : shape;
  // The default tells the type of a scalar, and of a list or a map of scalars.
  const isTold =
    typeof type === "string"
      ? fallback !== undefined || type === "string"
      : type?.[0] !== "object" && typeof type?.[1] === "string" && childrenOf(fallback ?? null).length > 0;
  const given = plain === undefined ? undefined : type === "string" ? scalarText(plain) : toPlainJson(plain);
  const from = sourceOf(variable.name, given, env);
  const options: Source[] = [
    ...(from === paramVariable(variable.name) ? [] : [member("env", text(from))]),
    ...(isTold ? [] : [member("type", atom(flat(valueJs(type ?? "json").source)))]),
    ...(fallback === undefined ? [] : [member("default", valueJs(fallback))]),
    ...(secrecy === "open" || secrecy.secretParts.length === 0
      ? []
      : [member("secretParts", valueJs(secrecy.secretParts))]),
  ];
  // Nothing else checks or converts a JSON parameter.
  const js =
    isReshaped || (!type && constraint && constraint.type !== "dynamic")
      ? converted(`convert<${typeText(told)}>`, param("param", variable.name, options), variable)
      : param(type ? "param" : `param<${typeText(told)}>`, variable.name, options);
  const parameter = {
    name: variable.name,
    variable: from,
    secret: false,
    usedAt: `var.${variable.name}`,
    text: given,
  };
  return { js, shape: told, parameter: fallback === undefined ? parameter : undefined };
}

function converted(callee: string, js: Js, { typeExpression }: Variable): Js {
  const asWritten = { reference: ({ root }: Reference) => ({ text: root, steps: 0 }), literal: () => undefined };
  return typeExpression ? helper(callee, js, text(hclText(unquoted(typeExpression), asWritten))) : js;
}

function innerTypes(type: Type): readonly Type[] {
  if (typeof type === "string") return [];
  return type[0] === "object" ? Object.values(type[1]) : type[0] === "tuple" ? type[1] : [type[1]];
}

function hasOptional(type: Type): boolean {
  return (type[0] === "object" && type[2] !== undefined) || innerTypes(type).some(hasOptional);
}

/** Whether a value may come out of the type other than it went in. */
function reshapes(type: Type): boolean {
  return type[0] === "set" || hasOptional(type) || innerTypes(type).some(reshapes);
}

/** Another stack may leave out an optional attribute that this one sets. Unless it has a default, it is null then. */
function withAbsences(shape: Shape, constraint: TypeConstraint | undefined): Shape {
  const { type = "dynamic", defaults } = constraint ?? {};
  if (typeof type === "string" || type[0] === "tuple") return shape;
  if (type[0] !== "object")
    return "element" in shape && shape.element
      ? { ...shape, element: withAbsences(shape.element, { type: type[1], defaults: defaults?.each }) }
      : shape;
  if (shape.kind !== "object") return shape;
  const fields = mapRecord(shape.fields, (field, label) => {
    const inner = withAbsences(field, { type: childType(type, label), defaults: defaults?.parts?.get(label) });
    const mayLack = type[2]?.includes(label) && (defaults?.values?.get(label)?.kind ?? "null") === "null";
    return mayLack && inner.kind !== "null" ? { ...inner, mayBeNull: true } : inner;
  });
  return { ...shape, fields };
}

/** Undefined for what only a JSON parameter can hold. */
function paramTypeOf(shape: Shape): ParamType | undefined {
  if (shape.mayBeNull) return undefined;
  if (shape.kind === "string" || shape.kind === "number") return shape.kind;
  if (shape.kind === "bool") return "boolean";
  if (shape.kind === "object") {
    const fields = Object.entries(shape.fields).map(([field, inner]) => [field, paramTypeOf(inner)]);
    const isTyped = !shape.rest && fields.length > 0 && fields.every(([, type]) => type);
    return isTyped ? ["object", Object.fromEntries(fields)] : undefined;
  }
  const element = "element" in shape && shape.element && paramTypeOf(shape.element);
  return element ? [shape.kind === "map" ? "map" : "list", element] : undefined;
}

function secretFor(
  { name: label }: Variable,
  shape: Shape,
  value: Value | undefined,
  env: Environment,
): TranslatedVariable {
  const isText = shape.kind === "string" && value !== null;
  const given = value === undefined ? undefined : typeof value === "string" && isText ? value : toPlainJson(value);
  const variable = sourceOf(label, given, env);
  // An empty value gives nothing away.
  const isEmpty = given !== undefined && (isText ? [""] : ["null", "[]", "{}"]).includes(given);
  const js = secretParameter(label, [
    ...(variable === paramVariable(label) ? [] : [member("env", text(variable))]),
    ...(isEmpty ? [member("default", text(given))] : []),
  ]);
  const parameter = isEmpty ? undefined : { name: label, variable, secret: true, usedAt: `var.${label}`, text: given };
  return isText
    ? { js, shape: late(STRING), parameter }
    : { js: helper("jsondecode", js), shape: late(UNTYPED), parameter };
}

/** Where Terraform got it from the environment, so does the program. */
function sourceOf(label: string, given: string | undefined, env: Environment): string {
  return given !== undefined && env[`TF_VAR_${label}`] === given ? `TF_VAR_${label}` : paramVariable(label);
}

export function secretParameter(label: string, options: readonly Source[] = []): Js {
  return param("param", label, ["secret: true", ...options]);
}

function param(callee: string, label: string, options: readonly Source[]): Js {
  return method(name("s"), callee, text(label), ...(options.length > 0 ? [record(options)] : []));
}

export function valueJs(given: Value): Js {
  const value = unwrap(given);
  if (typeof value === "string") return text(value);
  if (value instanceof Decimal) return text(numberText(value));
  if (isList(value)) return array(value.map((item) => valueJs(item).source));
  if (!isObject(value)) return atom(String(value));
  return record(Object.entries(value).map(([key, item]) => member(key, valueJs(item))));
}
