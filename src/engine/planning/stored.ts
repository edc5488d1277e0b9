import { type ProviderDeclaration, providerAddress } from "../../program/declarations.ts";
import { type ObjectId, objectKey, type ProviderRef } from "../../state/model.ts";
import { StillpointError } from "../../values/problem.ts";
import type { ResourceType } from "../resource/records.ts";
import { MustWait } from "../resource/steps.ts";
import { Interrupted } from "../run/run.ts";
import type { Planner } from "./planner.ts";
import { unresolvedLaters } from "./selection.ts";

interface Stored extends ObjectId {
  readonly type: string;
  readonly provider: ProviderRef;
}

/** Reaches the objects in state through their own providers, whether or not the program still declares them. */
export class StoredObjects {
  readonly #revived = new Map<string, ProviderDeclaration>();

  constructor(private readonly planner: Planner) {}

  async use<T>(
    stored: Stored,
    job: (resourceType: ResourceType, provider: ProviderDeclaration) => Promise<T>,
  ): Promise<T> {
    const { planner } = this;
    const provider = this.#declarationOf(stored.provider);
    const outcome = await planner.demand(provider);
    if (outcome.status === "waiting") throw new MustWait(outcome.reason);
    if (outcome.status === "excluded") throw new MustWait(`${provider.address} needs something that is excluded`);
    // The provider's own failure has been reported.
    if (outcome.status === "failed") throw new Interrupted();
    return planner.run.limit(async () =>
      job(
        await planner.resourceTypeOf({ address: objectKey(stored), provider, kind: "resource", type: stored.type }),
        provider,
      ),
    );
  }

  #declarationOf(ref: ProviderRef): ProviderDeclaration {
    const address = providerAddress(ref);
    const declared = this.planner.run.program.find(address) ?? this.#revived.get(address);
    if (declared?.kind === "provider") return declared;
    for (const later of unresolvedLaters(this.planner)) this.planner.run.program.params.requireSecretsOf(later);
    if (unresolvedLaters(this.planner).length > 0) throw new MustWait(`${address} may yet be declared by an s.later`);
    if (!ref.bare) {
      throw new StillpointError(
        `It is in state, but its ${address} is no longer declared. Keep that declaration until its resources are deleted.`,
      );
    }
    const { source, alias } = ref;
    const args = { kind: "literal", value: {} } as const;
    const revived = {
      kind: "provider",
      address,
      source,
      alias,
      version: ref.version || undefined,
      args,
      dependsOn: [],
      site: {},
    } as const;
    this.#revived.set(address, revived);
    return revived;
  }
}
