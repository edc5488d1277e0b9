import type { Environment } from "../provider.ts";
import type { Answer, Arguments, Attributes, Fields, Inputs } from "./fields.ts";

declare const shape: unique symbol;

type Awaitable<T> = T | Promise<T>;

export interface HandlerContext<Client = unknown> {
  /** What `connect` returned. With no `connect`, the provider's settings. */
  readonly client: Client;
  /** Aborted when the run is interrupted. */
  readonly signal: AbortSignal;
  /** The program's folder. */
  readonly directory: string;
  readonly env: Environment;
  /** The command is `destroy`, or plans one. */
  readonly isDestroying?: boolean;
  /** Shows a line while the run goes on, such as what a slow write is waiting for. */
  readonly progress?: (message: string) => void;
}

export interface CreateContext<F, Client = unknown> extends HandlerContext<Client> {
  /** Says that the object exists. If `create` throws after this, the object is kept in state, to be replaced. */
  created(attributes: Answer<F>): void;
}

/** What a `plan` hook adds to the plan. */
export interface PlanAdvice<F> {
  /** Values of computed attributes. `undefined` means that it will be known after apply. */
  readonly attributes?: Answer<F>;
  /** The fields whose change replaces the object. */
  readonly replace?: readonly (keyof F)[];
}

export interface TypeDefinition<F> {
  readonly fields: F;
  readonly description?: string;
  /** Throws to refuse the arguments. Those that are not known yet are undefined. */
  validate?(args: Partial<Arguments<F>>): Awaitable<void>;
}

export interface ResourceDefinition<F, Client = unknown> extends TypeDefinition<F> {
  create(args: Arguments<F>, context: CreateContext<F, Client>): Awaitable<Answer<F>>;
  /** Null when the object is gone. Without `read`, drift cannot be seen. */
  read?(current: Attributes<F>, context: HandlerContext<Client>): Awaitable<Answer<F> | null>;
  /** Without `update`, every change replaces the object. */
  update?(args: Arguments<F>, prior: Attributes<F>, context: HandlerContext<Client>): Awaitable<Answer<F>>;
  delete(prior: Attributes<F>, context: HandlerContext<Client>): Awaitable<unknown>;
  /** Enough attributes for `read` to find the object with this id, or null when there is none. */
  import?(id: string, context: HandlerContext<Client>): Awaitable<Answer<F> | null>;
  /** Must not write. Arguments that are not known yet are undefined, and `prior` is null for a create. */
  plan?(
    args: Partial<Arguments<F>>,
    prior: Attributes<F> | null,
    context: HandlerContext<Client>,
  ): Awaitable<PlanAdvice<F>>;
  /** Raise it when stored objects no longer fit `fields`. The default is 0. */
  readonly version?: number;
  /** Turns attributes that were stored under an earlier version into today's. */
  upgrade?(stored: Readonly<Record<string, unknown>>, version: number): Awaitable<Answer<F>>;
}

export interface DataDefinition<F, Client = unknown> extends TypeDefinition<F> {
  read(args: Arguments<F>, context: HandlerContext<Client>): Awaitable<Answer<F>>;
}

export interface EphemeralDefinition<F, Client = unknown> extends TypeDefinition<F> {
  open(args: Arguments<F>, context: HandlerContext<Client>): Awaitable<Answer<F>>;
  close?(opened: Attributes<F>, context: HandlerContext<Client>): Awaitable<unknown>;
}

type FieldsByType = Readonly<Record<string, Fields>>;
type None = Record<never, never>;

export interface Implementation<
  Config = Fields,
  Client = unknown,
  Resources = FieldsByType,
  Data = FieldsByType,
  Ephemeral = FieldsByType,
> {
  /** `NAMESPACE/NAME`. State records it with each resource. */
  readonly source: string;
  readonly config?: Config;
  /** Runs once for each configuration of the provider. */
  connect?(config: Arguments<Config>, context: Omit<HandlerContext, "client">): Awaitable<Client>;
  disconnect?(client: Client): Awaitable<unknown>;
  readonly resources?: { readonly [Type in keyof Resources]: ResourceDefinition<Resources[Type], NoInfer<Client>> };
  readonly data?: { readonly [Type in keyof Data]: DataDefinition<Data[Type], NoInfer<Client>> };
  readonly ephemeral?: { readonly [Type in keyof Ephemeral]: EphemeralDefinition<Ephemeral[Type], NoInfer<Client>> };
}

type Shapes<Types> = {
  readonly [Type in keyof Types]: { readonly args: Inputs<Types[Type]>; readonly attributes: Attributes<Types[Type]> };
};

/** What `defineProvider` returns. `Shape` carries its argument and attribute types. */
export interface ProviderDefinition<Shape = unknown> {
  readonly source: string;
  readonly [shape]?: Shape;
}

/** A provider written in TypeScript, for `s.provider(...)`. Its types are inferred from its fields. */
export function defineProvider<
  const Config extends Fields = None,
  Client = Arguments<Config>,
  const Resources extends FieldsByType = None,
  const Data extends FieldsByType = None,
  const Ephemeral extends FieldsByType = None,
>(
  implementation: Implementation<Config, Client, Resources, Data, Ephemeral>,
): ProviderDefinition<{
  readonly config: Inputs<Config>;
  readonly resources: Shapes<Resources>;
  readonly data: Shapes<Data>;
  readonly ephemeral: Shapes<Ephemeral>;
}> {
  return implementation;
}
