import type { ProviderDefinition } from "../providers/typescript/definition.ts";
import type { Address } from "../values/address.ts";
import type { Path } from "../values/path.ts";
import type { ComputeContext, ComputedDeclaration, Provision } from "./computed.ts";
import type { Expression, Reference } from "./expression.ts";
import type { Site } from "./site.ts";

export type Declaration = ObjectDeclaration | ProviderDeclaration | LaterDeclaration | ComputedDeclaration;

export interface Common {
  /** Unique in the program. */
  readonly address: string;
  readonly site: Site;
  /** A provider's settings, an object's arguments, or the input of a `later`. */
  readonly args: Expression;
  /** A string is an address, or a scope's path with a closing slash. */
  readonly dependsOn: readonly (Declaration | string)[];
  /** The `later` whose function declared it. */
  readonly within?: LaterDeclaration;
}

/** A resource, a data source or an ephemeral value. */
export interface ObjectDeclaration extends Common, Address {
  readonly provider: ProviderDeclaration;
  readonly lifecycle: Lifecycle;
  /** For a data source: those of its needs whose changes put its read off until apply. By default, all of them. */
  readsAfter?(): readonly Declaration[];
}

export interface Lifecycle {
  readonly adopt?: Expression;
  readonly createBeforeDestroy?: boolean;
  readonly protect?: boolean;
  readonly retainOnDelete?: boolean;
  readonly allowReplace?: boolean;
  /** Earlier addresses, those that follow from a moved scope included. */
  readonly movedFrom: readonly string[];
  readonly ignoreDrift: readonly Path[];
  readonly ignoreChanges?: readonly Path[] | "all";
  /** Resources, or values of theirs, whose change replaces this one. They are among its dependencies. */
  readonly replaceTriggeredBy?: readonly Reference[] | ((context: ComputeContext) => readonly Reference[]);
  /** Resources that change only in a plan that has this one too. They are among its dependencies. */
  readonly guards?: readonly Reference[];
  readonly afterCreate?: Provision;
  /** For a data source: a failed read is a warning, and its value is unknown. */
  readonly onlyWarns?: boolean;
}

export interface ProviderDeclaration extends Common {
  readonly kind: "provider";
  /** Normalized. */
  readonly source: string;
  /** The public registry that was written before the source, if one was. */
  readonly registry?: string;
  readonly alias?: string;
  /** A constraint. */
  readonly version?: string;
  /** Set for a TypeScript provider. */
  readonly definition?: ProviderDefinition;
}

export interface LaterDeclaration extends Common {
  readonly kind: "later";
  readonly scopes: readonly string[];
  readonly declare: (input: never) => unknown;
  /** What its function has declared so far. */
  readonly children: Declaration[];
  /** What its function returned. Undefined until it has run. */
  result?: Expression;
}

export function providerAddress({ source, alias }: { source: string; alias?: string }): string {
  return alias === undefined ? `provider ${source}` : `provider ${source} (alias ${alias})`;
}

export function isObjectDeclaration(declaration: Declaration): declaration is ObjectDeclaration {
  return declaration.kind !== "provider" && declaration.kind !== "later" && declaration.kind !== "computed";
}

export function hasSettings({ args }: ProviderDeclaration): boolean {
  return args.kind !== "literal" || Object.keys(args.value ?? {}).length > 0;
}

/** Whether a block of a root module, `TYPE.NAME` or `module.NAME`, is declared as a translation would declare it. */
export function declaresBlock(declarations: readonly Declaration[], block: string): boolean {
  const start = block.replace(/^module\./, "");
  const follows = start === block ? /^(\[|$)/ : /^[[/]/;
  return declarations.some(({ address }) => address.startsWith(start) && follows.test(address.slice(start.length)));
}
