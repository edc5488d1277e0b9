import { hasSettings, type ObjectDeclaration, type ProviderDeclaration } from "../../program/declarations.ts";
import type { SecretTexts } from "../../program/secret-texts.ts";
import { builtin } from "../../providers/builtin/provider.ts";
import type { PluginCatalog, ProviderPackage, ProviderSchemas } from "../../providers/provider.ts";
import type { HandlerContext } from "../../providers/typescript/definition.ts";
import { typescriptPackage } from "../../providers/typescript/package.ts";
import type { ProviderRef } from "../../state/model.ts";
import { TERRAFORM_PROVIDER } from "../../terraform/builtin/source.ts";
import type { Kind } from "../../values/address.ts";
import { StillpointError, suggestion } from "../../values/problem.ts";
import type { Schema } from "../../values/schema.ts";
import type { Workspace } from "./workspace.ts";

export interface OpenPackage {
  readonly package: ProviderPackage;
  readonly schemas: ProviderSchemas;
  /** How state names this configuration. */
  readonly ref: ProviderRef;
}

type Typed = Pick<ObjectDeclaration, "provider" | "kind" | "type">;

const KIND_NAMES: Record<Kind, string> = {
  resource: "resource type",
  data: "data source",
  ephemeral: "ephemeral type",
};

/** The package and schemas behind each provider declaration. */
export class Packages {
  readonly #opened = new Map<ProviderDeclaration, Promise<OpenPackage>>();

  constructor(
    private readonly workspace: Workspace,
    private readonly catalog: PluginCatalog,
    private readonly exposedSecrets: SecretTexts,
    private readonly forHandlers: Pick<HandlerContext, "isDestroying" | "progress"> = {},
  ) {}

  open(declaration: ProviderDeclaration): Promise<OpenPackage> {
    const opened = this.#opened.get(declaration) ?? this.#open(declaration);
    this.#opened.set(declaration, opened);
    return opened;
  }

  async schemaOf(typed: Typed): Promise<Schema> {
    const { schemas } = await this.open(typed.provider);
    const schema = schemas.get(typed.kind, typed.type);
    if (!schema) throw unknownType(schemas, typed);
    return schema;
  }

  async #find(source: string, version: string | undefined): Promise<ProviderPackage> {
    if (source !== TERRAFORM_PROVIDER) return this.catalog.find(source, version);
    const { terraformPackage } = await import("../../terraform/builtin/provider.ts");
    const { directory, env } = this.workspace;
    return terraformPackage({
      directory,
      env,
      noteSecret: ({ value, secrets }) => this.exposedSecrets.add(value, secrets),
    });
  }

  async #open(declaration: ProviderDeclaration): Promise<OpenPackage> {
    const { source, alias, version } = declaration;
    const definition = declaration.definition ?? (source === builtin.source ? builtin : undefined);
    const { directory, env } = this.workspace;
    const found = definition
      ? typescriptPackage(definition, { directory, env, ...this.forHandlers })
      : await this.#find(source, version);
    const bare = !hasSettings(declaration) && (definition ?? builtin) === builtin;
    return {
      package: found,
      schemas: await found.schemas(),
      ref: { source, alias, version: found.version, bare: bare || undefined },
    };
  }
}

export function unknownType(schemas: ProviderSchemas, { provider, kind, type }: Typed): StillpointError {
  const other = (Object.keys(KIND_NAMES) as Kind[]).find((each) => schemas.get(each, type));
  const hint = other ? ` Declare it with .${other}(…).` : suggestion(type, schemas.names(kind));
  return new StillpointError(`${provider.source} has no ${KIND_NAMES[kind]} "${type}".${hint}`);
}
