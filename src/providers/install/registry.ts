import { z } from "zod";
import type { Environment } from "../provider.ts";
import { normalizeSource } from "../source-names.ts";
import { type Http, NotFound, tokenFor } from "./http.ts";
import type { Origin, Release } from "./origin.ts";
import { currentPlatform } from "./platform.ts";
import { BadSignature, vouch } from "./signature.ts";
import type { Source } from "./source.ts";

const UNVERIFIED = "STILLPOINT_UNVERIFIED_PROVIDERS";

const Discovery = z.object({ "providers.v1": z.string() });

const Versions = z.object({
  versions: z.array(z.object({ version: z.string(), protocols: z.array(z.string()).nullish() })).nullish(),
  warnings: z.array(z.string()).nullish(),
});

const Download = z.object({
  filename: z.string(),
  download_url: z.string(),
  shasum: z.string(),
  shasums_url: z.string(),
  shasums_signature_url: z.string(),
  signing_keys: z.object({ gpg_public_keys: z.array(z.object({ ascii_armor: z.string() })).nullish() }).nullish(),
});

/** A client of the provider registry protocol. */
export class Registry implements Origin {
  readonly name: string;
  private readonly token: string | undefined;
  private base: Promise<URL> | undefined;

  constructor(
    private readonly root: URL,
    private readonly source: Source,
    private readonly http: Http,
    private readonly env: Environment,
    private readonly onProgress: (message: string) => void,
  ) {
    this.name = `the registry at ${root.host}`;
    this.token = tokenFor(env, root);
  }

  async versions(): Promise<string[]> {
    const { value } = await this.ask("versions", Versions, `${this.name} has no such provider`);
    for (const warning of value.warnings ?? []) this.onProgress(`${this.source.name}: ${warning}`);
    return (value.versions ?? [])
      .filter(({ protocols }) => !protocols?.length || protocols.some((protocol) => /^[56](\.|$)/.test(protocol)))
      .map(({ version }) => version);
  }

  async release(version: string): Promise<Release> {
    const platform = currentPlatform();
    const missing = `${this.name} has no build of ${version} for ${platform}`;
    const { value, url } = await this.ask(`${version}/download/${platform.replace("_", "/")}`, Download, missing);
    const keys = (value.signing_keys?.gpg_public_keys ?? []).map((key) => key.ascii_armor);
    const isVouchedFor = keys.length > 0 && !this.isExempt();
    const { bytes: document } = await this.http.bytes(new URL(value.shasums_url, url), { isVouchedFor });
    const trust = isVouchedFor
      ? await this.authenticate(document, new URL(value.shasums_signature_url, url), keys)
      : this.whyUnsignedWillDo();

    const sums = parseSums(document);
    const own = sums.get(value.filename);
    if (own !== `zh:${value.shasum.toLowerCase()}`) {
      throw new Error(`the checksum that ${this.name} gives for ${value.filename} is not in the release's SHA256SUMS`);
    }
    const others = [...sums].flatMap(([name, hash]) => {
      const target = /_([a-z\d]+_[a-z\d]+)\.zip$/.exec(name)?.[1];
      return target ? [[target, [hash]]] : [];
    });
    return {
      url: new URL(value.download_url, url),
      hashes: { ...Object.fromEntries(others), [platform]: [own] },
      trust,
      isVouchedFor,
    };
  }

  private async authenticate(document: Buffer, signatureUrl: URL, keys: readonly string[]): Promise<string> {
    const { bytes: signature } = await this.http.bytes(signatureUrl, { isVouchedFor: true });
    return vouch(document, signature, keys, Boolean(this.env.STILLPOINT_REQUIRE_SIGNATURES)).catch((error: unknown) => {
      if (!(error instanceof BadSignature)) throw error;
      throw new Error(`${error.message}. If you trust it all the same, set ${UNVERIFIED}=${this.source.name}`);
    });
  }

  private isExempt(): boolean {
    const named = this.env[UNVERIFIED]?.split(/[\s,]+/) ?? [];
    return named.some((source) => normalizeSource(source) === this.source.name);
  }

  private whyUnsignedWillDo(): string {
    if (this.isExempt()) return `signature not checked: ${UNVERIFIED} names it`;
    // OpenTofu's registry lacks the keys of many publishers, and OpenTofu makes the same exception.
    if (this.source.isPublic && !this.env.STILLPOINT_REQUIRE_SIGNATURES) return "not signed: the registry has no key";
    throw new Error(`${this.name} has no signing key for it`);
  }

  private async ask<T>(path: string, shape: z.ZodType<T>, missing: string) {
    this.base ??= this.discover();
    const url = new URL(`${this.source.namespace}/${this.source.type}/${path}`, await this.base);
    return this.http.json(url, shape, this.token).catch((error: unknown) => {
      throw error instanceof NotFound ? new Error(missing) : error;
    });
  }

  private async discover(): Promise<URL> {
    const { value, url } = await this.http.json(
      new URL("/.well-known/terraform.json", this.root),
      Discovery,
      this.token,
    );
    return new URL(value["providers.v1"].replace(/\/?$/, "/"), url);
  }
}

/** From file name to hash. `sha256sum` puts a star before the name of a file that it read as binary. */
function parseSums(document: Buffer): Map<string, string> {
  const lines = new TextDecoder().decode(document).matchAll(/^([\da-f]{64})[ \t]+\*?(\S+)/gim);
  return new Map([...lines].map(([, sum = "", name = ""]) => [name, `zh:${sum.toLowerCase()}`]));
}
