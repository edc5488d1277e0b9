/** Both public registries serve the same providers, so their host names are dropped. */
export function normalizeSource(source: string): string {
  const name = source.toLowerCase().replace(/^registry\.(terraform\.io|opentofu\.org)\//, "");
  return name.includes("/") ? name : `hashicorp/${name}`;
}

/** The public registry that a source names, which `normalizeSource` drops. Terraform tells the two apart. */
export function registryIn(source: string): string | undefined {
  return /^registry\.(terraform\.io|opentofu\.org)(?=\/)/.exec(source.toLowerCase())?.[0];
}

/** With its host, as Terraform's state and protocol spell it. */
export function qualifiedSource(source: string): string {
  return source.split("/").length > 2 ? source : `registry.terraform.io/${source}`;
}
