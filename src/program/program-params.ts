import { type Problem, StillpointError } from "../values/problem.ts";
import { UNKNOWN, type Value } from "../values/value.ts";
import type { ParamData } from "./api.ts";
import type { Declaration } from "./declarations.ts";
import { secretParamsIn } from "./expression.ts";
import { secretPatterns } from "./options.ts";
import { checkSecretType } from "./param-types.ts";
import { givenParam, type ParamRequest, readParam, UnsetParam } from "./params.ts";
import type { Program } from "./program.ts";
import type { Site } from "./site.ts";

/** The parameters that one run of a program has asked for. */
export class ProgramParams {
  /** Those that it has read, which a saved plan must cover. */
  readonly values = new Map<string, { readonly value: Value; readonly isSecret: boolean }>();
  /** Those that the command line or the environment gave. */
  readonly given = new Set<string>();
  /** With those that had no value. */
  readonly asked = new Set<string>();
  /** The names of a .tf configuration's own variables, less the sensitive ones. */
  readonly variables = new Set<string>();
  readonly #unsetSecrets = new Map<string, Problem>();

  constructor(private readonly program: Program) {}

  /** The names of those that it has read, less the secret ones. */
  get plain(): string[] {
    return [...this.values].flatMap(([name, { isSecret }]) => (isSecret ? [] : name));
  }

  read(name: string, request: ParamRequest): ParamData {
    const { host } = this.program;
    this.asked.add(name);
    const value = readParam(host, name, request);
    if (givenParam(host, name, request) !== undefined) this.given.add(name);
    this.values.set(name, { value, isSecret: request.secret === true });
    if (request.secretParts) this.program.expose({ value, secrets: secretPatterns(request.secretParts) });
    // The program may change a list that it is given.
    return structuredClone(value);
  }

  /** Nothing can branch on a secret, so without one the program may go on, and have its other mistakes found. */
  readSecret(name: string, request: ParamRequest, site: Site): Value {
    const { program } = this;
    const read = () => {
      checkSecretType(name, request.type);
      try {
        return program.needsSecrets ? this.read(name, request) : undefined;
      } catch (error) {
        if (!(error instanceof UnsetParam && program.host.isDestroying)) throw error;
        this.#unsetSecrets.set(name, program.problemAt({ site }, error.message));
        return undefined;
      }
    };
    return program.attempt({ site }, read) ?? UNKNOWN;
  }

  /** A destroy does without a secret until it comes to a declaration that needs it. */
  requireSecretsOf({ args }: Declaration): void {
    if (this.#unsetSecrets.size === 0) return;
    const unset = [...secretParamsIn([args])].flatMap((name) => this.#unsetSecrets.get(name) ?? []);
    if (unset.length > 0) throw new StillpointError(unset);
  }

  /** Undefined unless it has read this plain parameter, and nothing sets it for this stack. */
  defaultInUse(name: string): Value | undefined {
    const read = this.values.get(name);
    const isSet = this.given.has(name) || Object.hasOwn(this.program.host.stackParams, name);
    return read?.isSecret || isSet ? undefined : read?.value;
  }
}
