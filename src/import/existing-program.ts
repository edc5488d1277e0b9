import type { StackView } from "../engine/commands/inspect.ts";
import { declaresBlock, type ProviderDeclaration, providerAddress } from "../program/declarations.ts";
import { operandsOf } from "../program/expression.ts";
import { reachable } from "../values/graph.ts";
import { StillpointError } from "../values/problem.ts";
import { isKnown, type Value } from "../values/value.ts";
import { Connection } from "./connection.ts";
import type { ProviderName } from "./model.ts";

/** What the user's program declares already. */
export class ExistingProgram {
  /** The provider of each resource, by address. */
  readonly resources: ReadonlyMap<string, ProviderName>;
  readonly providers: readonly ProviderDeclaration[];

  constructor(private readonly stack: StackView) {
    const { declarations } = stack.program;
    this.resources = new Map(
      declarations.flatMap((one) => (one.kind === "resource" ? [[one.address, one.provider]] : [])),
    );
    this.providers = declarations.filter((one) => one.kind === "provider");
  }

  declaresBlock(block: string): boolean {
    return declaresBlock(this.stack.program.declarations, block);
  }

  defaultInUse(name: string): Value | undefined {
    return this.stack.program.params.defaultInUse(name);
  }

  /** Whether the command line or the environment gives this parameter. */
  isGiven(name: string): boolean {
    return this.stack.program.params.given.has(name);
  }

  hasOutput(name: string): boolean {
    return Object.hasOwn(this.stack.program.outputs, name);
  }

  /** The names of its secret parameters. */
  get parameters(): string[] {
    const { declarations, outputs } = this.stack.program;
    const parts = reachable([...declarations.map(({ args }) => args), ...Object.values(outputs)], operandsOf);
    return [...parts].flatMap((part) => (part.kind === "secret" && part.param ? [part.param] : []));
  }

  async versionOf(source: string): Promise<string | undefined> {
    const declaration = this.providers.find((one) => one.source === source);
    return declaration && (await this.stack.packages.open(declaration)).package.version;
  }

  /** Undefined when the program does not declare this configuration. */
  async connect({ source, alias }: ProviderName): Promise<Connection | undefined> {
    const declaration = this.stack.program.find(providerAddress({ source, alias }));
    if (declaration?.kind !== "provider") return undefined;
    const config = await this.stack.settingsOf(declaration);
    const opened = await this.stack.packages.open(declaration);
    if (isKnown(config)) return new Connection({ source, alias }, opened.package, opened.schemas, config);
    throw new StillpointError(
      this.stack.program.problemAt(declaration, "Its settings need resources that are not applied yet."),
    );
  }

  redact(text: string): string {
    return this.stack.redact(text);
  }
}
