import type { ProviderDefinition } from "../providers/typescript/definition.ts";
import type { Input, Resolves } from "../values/input.ts";

declare const declared: unique symbol;
declare const shape: unique symbol;
declare const checked: unique symbol;
declare const unchecked: unique symbol;

/** A value that may not be known until apply. Its attributes and elements are references too. */
export type Ref<T> = Resolves<T> & RefMembers<NonNullable<T>>;

type RefMembers<T> = unknown extends T
  ? UntypedMembers
  : [T] extends [readonly (infer Element)[]]
    ? { readonly [index: number]: Ref<Element>; readonly length: Ref<number> }
    : [T] extends [object]
      ? { readonly [Key in keyof T]-?: unknown extends T[Key] ? UntypedRef : Ref<T[Key]> }
      : unknown;

interface UntypedMembers {
  readonly [key: string]: UntypedRef;
}

/** A reference into a provider whose types have not been generated. It fits anywhere. */
export type UntypedRef = Resolves<never> & UntypedMembers;

/** What is left of `T` when each reference in it has its value. */
export type Resolved<T> =
  T extends Resolves<infer Value> ? Value : T extends object ? { [Key in keyof T]: Resolved<T[Key]> } : T;

/** Anything that the program has declared: a resource, a data source or a scope. */
export interface Declared {
  readonly [declared]: true;
}

type Handle<Attributes> = Declared & (unknown extends Attributes ? UntypedRef : Ref<Attributes>);

export type Resource<Attributes = unknown> = Handle<Attributes>;

/** Use it as references, or `await` it for plain values. */
export type DataSource<Attributes = unknown> = Handle<Attributes> &
  PromiseLike<unknown extends Attributes ? Readonly<Record<string, unknown>> : Attributes>;

/** Something to wait for: a resource, a data source, a whole scope, or the full address of one. */
export type Dependency = Declared | string;

export interface DataOptions {
  readonly dependsOn?: readonly Dependency[];
}

export interface ResourceOptions extends DataOptions {
  /** The id of an existing object to manage, instead of creating one. */
  readonly adopt?: Input<string>;
  /** On replacement, create the new object before deleting the old one. */
  readonly createBeforeDestroy?: boolean;
  /** Refuse to delete or replace it. It is kept in state, and lifted only by applying `protect: false`. */
  readonly protect?: boolean;
  /** Where it would be deleted, only forget it. It is kept in state, and lifted only by applying `false`. */
  readonly retainOnDelete?: boolean;
  /** Replacing it needs no `--allow-replace`. */
  readonly allowReplace?: boolean;
  /** The full address that it had before. */
  readonly movedFrom?: string | readonly string[];
  /** Paths that another system owns, such as `desired_count` or `tags.*`. Edits there still apply. */
  readonly ignoreDrift?: readonly string[];
  /** Paths that are set at creation and then left alone, even if you edit them. It is Terraform's `ignore_changes`. */
  readonly ignoreChanges?: readonly string[] | "all";
  /** Replace it when one of these resources is updated or replaced, or one of these attributes changes. */
  readonly replaceTriggeredBy?: readonly Resolves<unknown>[];
  /** Resources whose changes this one's plan checks. Once they exist, a plan that leaves it out may not change them. */
  readonly guards?: readonly Resolves<unknown>[];
}

export interface ScopeOptions extends DataOptions {
  /** The full path that the scope had before, such as `network/private`. `""` is the top level. */
  readonly movedFrom?: string;
  /** The default for the resources in it. */
  readonly protect?: boolean;
  /** The default for the resources in it. */
  readonly retainOnDelete?: boolean;
}

/** Each of its three tables maps a type's name to its `args` and `attributes`. */
export interface ProviderShape {
  readonly config: unknown;
  readonly resources: object;
  readonly data: object;
  readonly ephemeral: object;
}

type Arguments = Readonly<Record<string, unknown>>;
type UntypedShapes = Readonly<Record<string, { readonly args: Arguments; readonly attributes: unknown }>>;

// These two only name their tables, so that every provider can be passed where one of them is asked for.
export interface UntypedProvider extends ProviderShape {
  readonly [unchecked]?: true;
}

/** What a plain `Provider` takes: the types of all the project's providers. */
export interface AnyProvider extends ProviderShape {
  readonly [checked]?: true;
}

/** Generated declarations add a ProviderShape here for each provider, under its source. */
// biome-ignore lint/suspicious/noEmptyInterface: it is filled by declaration merging
export interface Providers {}

export type ShapeOf<Source extends string> = Providers extends { readonly [Key in Source]: infer Shape }
  ? Shape extends ProviderShape
    ? Shape
    : UntypedProvider
  : UntypedProvider;

// Not distributive: that would have tsc expand every resource type of a provider to check one call.
type ArgsOf<Shape> = [Shape] extends [{ readonly args: infer Args }] ? Args : never;
type AttributesOf<Shape> = [Shape] extends [{ readonly attributes: infer Attributes }] ? Attributes : never;

type Intersection<Union> = (Union extends unknown ? (each: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;
type LocalName<Source> = Source extends `${string}/${infer Rest}` ? LocalName<Rest> : Source & string;

/** A type that a generated provider has is checked, and so is one that is only named like its types. Any other is not. */
type AnyShapes<Table extends keyof ProviderShape> = UntypedShapes & {
  readonly [Type in `${LocalName<keyof Providers>}_${string}`]: {
    readonly args: Arguments & { readonly "there is no such type": never };
    readonly attributes: unknown;
  };
} & Intersection<{ [Source in keyof Providers]: ShapeOf<Source>[Table] }[keyof Providers]>;

// `Required` also makes tsc compare two providers member by member, and not by their shapes' variance.
type TableOf<Shape extends ProviderShape, Table extends keyof ProviderShape> =
  Required<Shape> extends { readonly [checked]: unknown }
    ? AnyShapes<Table>
    : Required<Shape> extends { readonly [unchecked]: unknown }
      ? UntypedShapes
      : Shape[Table];

/**
 * A provider configuration, bound to the scope in which it declares things.
 * `Provider<ShapeOf<"hashicorp/aws">>` takes only that provider's types, and `Provider<UntypedProvider>` checks nothing.
 */
export interface Provider<Shape extends ProviderShape = AnyProvider> {
  /** Only for the type checker, to tell one provider from another. */
  readonly [shape]?: Shape;

  resource<Type extends keyof TableOf<Shape, "resources"> & string>(
    type: Type,
    name: string,
    args?: ArgsOf<TableOf<Shape, "resources">[Type]>,
    options?: ResourceOptions,
  ): Resource<AttributesOf<TableOf<Shape, "resources">[Type]>>;

  data<Type extends keyof TableOf<Shape, "data"> & string>(
    type: Type,
    name: string,
    args?: ArgsOf<TableOf<Shape, "data">[Type]>,
    options?: DataOptions,
  ): DataSource<AttributesOf<TableOf<Shape, "data">[Type]>>;

  /** A short-lived value that is never stored. It may go into provider settings and write-only arguments. */
  ephemeral<Type extends keyof TableOf<Shape, "ephemeral"> & string>(
    type: Type,
    name: string,
    args?: ArgsOf<TableOf<Shape, "ephemeral">[Type]>,
    options?: DataOptions,
  ): Resource<AttributesOf<TableOf<Shape, "ephemeral">[Type]>>;

  /** Calls one of the provider's functions, once the arguments are known. The result is secret if any of them is. */
  call(name: string, ...args: readonly unknown[]): UntypedRef;
}

export interface ProviderOptions<Config = Arguments> extends DataOptions {
  /** A version, or a constraint as Terraform writes them. */
  readonly version?: string;
  readonly config?: Config;
  /** Tells apart two configurations of one provider. Aliases are shared by the whole stack. */
  readonly alias?: string;
}

export interface ModuleShape {
  readonly inputs: object;
  readonly outputs: object;
}

/** Generated declarations add a ModuleShape here for each module, under its source. */
// biome-ignore lint/suspicious/noEmptyInterface: it is filled by declaration merging
export interface Modules {}

type ModulePart<Source extends string, Part extends keyof ModuleShape, Untyped> = Modules extends {
  readonly [Key in Source]: infer Shape extends ModuleShape;
}
  ? Shape[Part]
  : Untyped;

/** A called module. Its members are references to its outputs. */
export type Module<Source extends string = string> = Handle<ModulePart<Source, "outputs", unknown>>;

export interface ModuleOptions<Source extends string = string> extends ScopeOptions {
  /** As Terraform writes it: a path from the program's folder, a registry's address, `git::URL`, or an archive's URL. */
  readonly source: Source;
  /** For a module from a registry: a version, or a constraint. */
  readonly version?: string;
  readonly inputs?: ModulePart<Source, "inputs", Arguments>;
  /** By the module's names for them, such as `aws` or `"aws.replica"`. The defaults are the stack's own. */
  readonly providers?: Readonly<Record<string, Pick<Provider, "call">>>;
}

export type ParamValue = string | number | boolean;

/** What the project file may give a parameter. */
export type ParamData = ParamValue | readonly ParamData[] | { readonly [key: string]: ParamData };

export type ParamType =
  | "string"
  | "number"
  | "boolean"
  | readonly ["list" | "map", ParamType]
  | readonly ["object", { readonly [member: string]: ParamType }];

type Scalars = { string: string; number: number; boolean: boolean };
type Widened<Scalar> = Scalar extends string ? string : Scalar extends number ? number : boolean;

export type ParamOf<Type> = Type extends keyof Scalars
  ? Scalars[Type]
  : Type extends readonly ["list", infer Element]
    ? ParamOf<Element>[]
    : Type extends readonly ["map", infer Element]
      ? Record<string, ParamOf<Element>>
      : Type extends readonly ["object", infer Members]
        ? { [Member in keyof Members]: ParamOf<Members[Member]> }
        : never;

export interface ParamOptions {
  /** The environment variable to read. The default is `STILLPOINT_PARAM_` and the name in capitals. */
  readonly env?: string;
  /** Paths in a list, a map or an object, such as `[*].password`. Any text that holds what is there is secret. */
  readonly secretParts?: readonly string[];
}

export interface Scope extends Declared {
  /** Such as `network/private`. Empty at the top level. */
  readonly path: string;
  /** The name that `--stack` gives. */
  readonly stackName: string;
  /** The program's folder. */
  readonly directory: string;

  /** Declares a provider configuration. Given at most an alias, it returns the one that is declared already. */
  provider<Source extends string>(
    source: Source,
    options?: ProviderOptions<ShapeOf<Source>["config"]>,
  ): Provider<ShapeOf<Source>>;
  provider<Shape extends ProviderShape>(
    definition: ProviderDefinition<Shape>,
    options?: Omit<ProviderOptions<Shape["config"]>, "version">,
  ): Provider<Shape>;

  /** The same provider configuration, declaring in this scope. */
  use<Shape extends ProviderShape>(provider: Provider<Shape>): Provider<Shape>;

  scope(name: string, options?: ScopeOptions): Scope;

  /** Calls a Terraform module. Its resources are declared in a scope of this name. */
  module<Source extends string>(name: string, options: ModuleOptions<Source>): Module<Source>;

  /** Runs `declare` once the input is known, in a later round if need be. It may declare anything. */
  later<Value, Out>(input: UntypedRef | undefined, declare: (value: Value) => Out): Ref<Resolved<Awaited<Out>>>;
  later<const In, Out>(input: In, declare: (value: Resolved<In>) => Out): Ref<Resolved<Awaited<Out>>>;

  /** A secret parameter comes from the environment, or from `stillpoint secret set`. */
  param(name: string, options: ParamOptions & { secret: true; default?: string }): Ref<string>;
  param(name: string, options: ParamOptions & ({ default: number } | { type: "number"; default?: number })): number;
  param(name: string, options: ParamOptions & ({ default: boolean } | { type: "boolean"; default?: boolean })): boolean;
  param<const Type extends Exclude<ParamType, string>>(
    name: string,
    options: ParamOptions & { type: Type; default?: NoInfer<Readonly<ParamOf<Type>>> },
  ): ParamOf<Type>;
  param<Element extends ParamValue>(
    name: string,
    options: ParamOptions & { type?: undefined; default: readonly Element[] },
  ): Widened<Element>[];
  param<Element extends ParamValue>(
    name: string,
    options: ParamOptions & { type?: undefined; default: Readonly<Record<string, Element>> },
  ): Record<string, Widened<Element>>;
  /** Any JSON, which is not checked: for a value that may be null, or whose members differ in type. */
  param<Value>(name: string, options: ParamOptions & { type: "json"; default?: NoInfer<Value> }): Value;
  param(name: string, options?: ParamOptions & { type?: "string"; default?: string }): string;

  /** Shows a warning with the plan, and goes on. */
  warn(message: string): void;

  /** The outputs of another stack or of a Terraform state, as plain values. Secret ones stay masked and sealed. */
  outputsOf<Outputs = Readonly<Record<string, unknown>>>(source: OutputSource): Promise<Outputs>;
}

interface OutputKey {
  /** The environment variable that holds that stack's passphrase. The default is `STILLPOINT_PASSPHRASE`. */
  readonly passphraseEnv?: string;
}

export type OutputSource =
  /** `project` is that stack's folder, from this program's. Each defaults to this stack's own. */
  | ({ readonly stack?: string; readonly project?: string } & OutputKey)
  /** `store` is as that stack's own project file has it, so its repository is not needed. */
  | ({ readonly stack?: string; readonly store: string; readonly project?: undefined } & OutputKey)
  /** A state file's path, or `s3://bucket/key`. */
  | { readonly terraform: string };

/** What it returns becomes the stack's outputs. */
export type StackFunction = (scope: Scope) => unknown;

export interface Stack {
  readonly declare: StackFunction;
}
