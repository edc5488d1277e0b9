// Terraform's language. What needs only the parser imports syntax/index.ts, and loads none of the rest.
export { applyConstraint, type TypeConstraint, typeConstraintOf } from "./evaluate/constraint.ts";
export { type Context, type ProviderFunction, withNames } from "./evaluate/context.ts";
export { evaluate, evaluateAsync, evaluateConstant } from "./evaluate/evaluate.ts";
export { terraformProviderFunction } from "./evaluate/terraform-provider.ts";
export { diskFiles, type Host } from "./functions/host.ts";
export * from "./syntax/index.ts";
export { convert, convertAt } from "./values/convert.ts";
export { fromEngine, toEngine } from "./values/engine.ts";
export { ValueError } from "./values/error.ts";
export { describeType } from "./values/types.ts";
export * from "./values/value.ts";
