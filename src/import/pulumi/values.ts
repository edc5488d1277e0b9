import { NOT_KNOWN, SIGNATURE_KEY, SIGNATURES } from "../../knowledge/other-tools/pulumi.ts";
import { parseJson } from "../../values/json.ts";
import type { Path } from "../../values/path.ts";
import { StillpointError } from "../../values/problem.ts";
import type { Secrets } from "../../values/secrets.ts";
import { isObject, mapChildren, type ObjectValue, type Value } from "../../values/value.ts";

const MAX_DEPTH = 200;

/** Properties as plain values, under Pulumi's names. */
export interface Properties {
  readonly values: ObjectValue;
  readonly secrets: Secrets;
  /** Paths that stand for assets which Pulumi built as it ran, so that no such file exists. */
  readonly missingFiles: readonly string[];
  /** It holds a kind of value that is not understood. */
  readonly isOpaque: boolean;
}

export function readProperties(stored: ObjectValue): Properties {
  const secrets: Path[] = [];
  const missingFiles: string[] = [];
  let isOpaque = false;
  const read = (value: Value, path: Path, depth: number): Value => {
    if (depth > MAX_DEPTH) throw new StillpointError(`The export nests values more than ${MAX_DEPTH} deep.`);
    const inner = (child: Value, step: string | number) => read(child, [...path, step], depth + 1);
    if (!isObject(value)) return value === NOT_KNOWN ? null : mapChildren(value, inner);
    switch (value[SIGNATURE_KEY]) {
      case undefined: {
        const { __defaults, ...given } = value;
        return mapChildren(given, inner);
      }
      case SIGNATURES.secret:
        secrets.push(path);
        return read(opened(value), path, depth + 1);
      case SIGNATURES.resource:
        return value.id || (value.urn ?? null);
      case SIGNATURES.asset:
      case SIGNATURES.archive: {
        const file = fileOf(value);
        if (file !== value.path) missingFiles.push(file);
        return file;
      }
      default:
        isOpaque = true;
        return null;
    }
  };
  const values = read(stored, [], 0);
  return { values: isObject(values) ? values : {}, secrets, missingFiles, isOpaque };
}

/** Inside a provider's JSON settings, a secret has its `value` as it is. */
function opened({ plaintext, value }: ObjectValue): Value {
  if (value !== undefined) return value;
  if (typeof plaintext !== "string") {
    throw new StillpointError({
      message: "The export's secrets are sealed.",
      detail: "Export it again with `pulumi stack export --show-secrets --file stack.json`.",
    });
  }
  try {
    return parseJson(plaintext);
  } catch {
    // The parser's own message would quote the secret.
    throw new StillpointError("A secret in the export is damaged: its plaintext is not JSON.");
  }
}

/** Providers take the path of a file. Pulumi makes one, named by its hash, of a text, a URL or a folder. */
function fileOf({ [SIGNATURE_KEY]: kind, path, hash }: ObjectValue): string {
  if (typeof path === "string" && path !== "" && (kind === SIGNATURES.asset || /\.(zip|jar)$/i.test(path))) return path;
  const name = typeof hash === "string" && /^\w+$/.test(hash) ? hash.slice(0, 16) : "asset";
  return `assets/${name}${kind === SIGNATURES.archive ? ".zip" : ""}`;
}
