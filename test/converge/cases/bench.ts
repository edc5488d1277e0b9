import { apply, openWorkspace, plan } from "../../../src/engine.ts";
import { type Provider, type Resource, stack } from "../../../src/index.ts";
import { formatPath } from "../../../src/values/path.ts";
import { type Environment, sealedEnvironment, temporaryFolder, writeFiles } from "../../support/index.ts";
import type { Case, Resources } from "./catalog.ts";
import { type CaseServer, settingsFor } from "./servers.ts";
import type { Planned, Runner } from "./trial.ts";

/** One stack that holds the cases of one provider version, each in a scope of its name. */
export class CaseStack implements Runner {
  private readonly directory = temporaryFolder();

  private constructor(
    private readonly server: CaseServer,
    private readonly env: Environment,
    private readonly parallelism?: number,
  ) {}

  static async on(server: CaseServer, parallelism?: number): Promise<CaseStack> {
    return new CaseStack(server, await sealedEnvironment(server), parallelism);
  }

  async apply(cases: readonly Case[]): Promise<(each: Case) => string[]> {
    for (const { files } of cases) writeFiles(this.directory, files);
    const { problems } = await apply(await this.workspace(cases), {
      allowReplace: true,
      parallelism: this.parallelism,
    });
    const errors = problems.map(({ address = "", message, detail = "" }) => ({
      address,
      text: `${message} ${detail}`,
    }));
    const stray = errors.find((error) => !cases.some((each) => belongsTo(each)(error)));
    if (stray) throw new Error(stray.text);
    return (each) => errors.filter(belongsTo(each)).map(({ text }) => text);
  }

  /** Plans the cases as given, which may be edited ones. */
  async plan(cases: readonly Case[]): Promise<(each: Case) => Planned & { readonly changed: string[] }> {
    const { changes, differences } = await plan(await this.workspace(cases));
    return (each) => {
      const own = changes.filter(belongsTo(each));
      return {
        actions: own.map(({ action }) => action),
        changed: own.flatMap(({ values }) => values.map(({ path }) => formatPath(path))),
        differences: differences.filter(belongsTo(each)),
      };
    };
  }

  async idOf(address: string): Promise<string> {
    const { state } = await (await this.workspace([])).state.read();
    return String(state.resources.get(address)?.attributes.id);
  }

  private workspace(cases: readonly Case[]) {
    const program = stack((s) => {
      const [first] = cases;
      if (!first) return;
      const options = { version: first.version, config: settingsFor(first, this.server) };
      const provider: Provider = s.provider(`hashicorp/${first.provider}`, options);
      for (const { name, resources } of cases) declare(s.scope(name).use(provider), resources);
    });
    return openWorkspace({ program, directory: this.directory, env: this.env });
  }
}

function belongsTo({ name }: Case): (item: { readonly address: string }) => boolean {
  return ({ address }) => address.startsWith(`${name}/`);
}

function declare(provider: Provider, resources: Resources): void {
  const declared = new Map<string, Resource>();
  const resourceAt = (address: string): Resource => {
    const [type = "", name = ""] = address.split(".");
    const { depends_on: after = [], ...args } = resources[type]?.[name] ?? {};
    const resource =
      declared.get(address) ??
      provider.resource(type, name, resolve(args) as typeof args, { dependsOn: (after as string[]).map(resourceAt) });
    declared.set(address, resource);
    return resource;
  };
  const reference = (text: string) => {
    const [type, name, attribute = ""] = text.split(".");
    return resourceAt(`${type}.${name}`)[attribute];
  };
  const resolve = (value: unknown): unknown => {
    if (typeof value === "string") {
      const whole = /^\$\{([\w.]+)\}$/.exec(value)?.[1];
      return whole ? reference(whole) : value.replace(/\$\{([\w.]+)\}/g, (_, text) => `${reference(text)}`);
    }
    if (Array.isArray(value)) return value.map(resolve);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(item)]));
  };
  for (const [type, byName] of Object.entries(resources)) {
    for (const name of Object.keys(byName)) resourceAt(`${type}.${name}`);
  }
}
