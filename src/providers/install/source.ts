import { StillpointError } from "../../values/problem.ts";
import { normalizeSource } from "../source-names.ts";

const PUBLIC_HOSTS = ["registry.opentofu.org", "registry.terraform.io"] as const;
const SOURCE = /^(?:([a-z\d][a-z\d.-]*(?::\d+)?)\/)?([a-z\d][\w-]*)\/([a-z\d][\w-]*)$/;

/** A provider's address. Each part is safe as a folder's name and in a URL. */
export interface Source {
  /** In the form that `normalizeSource` gives. */
  readonly name: string;
  /** The host names that it may be filed under. The first is its registry. */
  readonly hosts: readonly [string, ...string[]];
  readonly isPublic: boolean;
  readonly namespace: string;
  readonly type: string;
}

export function parseSource(text: string): Source {
  const name = normalizeSource(text);
  const [, host, namespace, type] = SOURCE.exec(name) ?? [];
  if (!namespace || !type) {
    throw new StillpointError({
      message: `${JSON.stringify(text)} is not a provider source.`,
      detail: 'A source is [HOST/]NAMESPACE/TYPE, such as "hashicorp/aws".',
    });
  }
  return { name, hosts: host ? [host] : PUBLIC_HOSTS, isPublic: !host, namespace, type };
}
