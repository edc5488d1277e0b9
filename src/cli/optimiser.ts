/** Node's own modules load more slowly once a flag has changed, and by now they are loaded. */
const RESTRAIN_AFTER_MS = 150;

/** A command that has run this long, or has this many resources, is large enough to repay the compiler's work. */
const LARGE = { ms: 4000, resources: 3000 };

/** How much bytecode a function runs before V8 considers optimising it. */
const BUDGET = { restrained: 1_500_000, usual: 67_584 };

let restraint: NodeJS.Timeout | undefined;

/** Node 20 optimises so eagerly that its compiler takes half a core from the providers. Later versions lack the flag. */
export function restrainOptimiser(): void {
  if (!process.versions.node.startsWith("20.")) return;
  restraint = setTimeout(setBudget, RESTRAIN_AFTER_MS, BUDGET.restrained).unref();
  setTimeout(release, LARGE.ms).unref();
}

/** A function keeps the budget that it began with, so this is best called before the work on the resources. */
export function releaseOptimiserIfLarge(resources: number): void {
  if (resources >= LARGE.resources) release();
}

function release(): void {
  if (!restraint) return;
  clearTimeout(restraint);
  restraint = undefined;
  void setBudget(BUDGET.usual);
}

async function setBudget(budget: number): Promise<void> {
  (await import("node:v8")).setFlagsFromString(`--interrupt-budget=${budget}`);
}
