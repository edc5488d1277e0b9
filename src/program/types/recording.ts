import { newestFirst } from "../../providers/install/constraint.ts";
import type { PluginCatalog, ProviderPackage } from "../../providers/provider.ts";
import { normalizeSource } from "../../providers/source-names.ts";
import { messageOf } from "../../values/problem.ts";
import { type TypedProvider, usesTypes, writeTypes } from "./folder.ts";

/** A catalog that remembers what it was asked for. */
export class RecordingCatalog {
  private readonly packages = new Set<ProviderPackage>();
  private readonly spellings = new Set<string>();

  constructor(private readonly catalog: PluginCatalog) {}

  readonly find: PluginCatalog["find"] = async (source, constraint) => {
    const provider = await this.catalog.find(source, constraint);
    this.packages.add(provider);
    this.addSpelling(source);
    return provider;
  };

  /** In order of source. */
  get found(): ProviderPackage[] {
    return [...this.packages].sort((a, b) => (a.source < b.source ? -1 : 1));
  }

  addSpelling(source: string): void {
    this.spellings.add(source);
  }

  /** A source has one set of types. Where a program uses two versions, the newer gives them. */
  typed(): TypedProvider[] {
    const { found } = this;
    return found
      .filter(({ source, version }) => {
        const versions = found.filter((other) => other.source === source).map((other) => other.version);
        return version === newestFirst(versions)[0];
      })
      .map((provider) => ({
        provider,
        spellings: [...this.spellings].filter((spelling) => normalizeSource(spelling) === provider.source),
      }));
  }
}

/** In a project that uses types, closing this catalog renews any that are missing or are of another version. */
export function renewingTypes(
  catalog: PluginCatalog,
  directory: string,
  onProgress: (message: string) => void,
): PluginCatalog {
  if (!usesTypes(directory)) return catalog;
  const recording = new RecordingCatalog(catalog);
  return {
    find: recording.find,
    async close() {
      // Types are for the editor, so they never fail a run.
      await writeTypes(directory, recording.typed()).catch((error: unknown) => {
        onProgress(`The generated types were not renewed: ${messageOf(error)}`);
      });
      await catalog.close();
    },
  };
}
