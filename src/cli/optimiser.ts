/** Node's own modules load more slowly once a flag has changed, and by now they are loaded. */
const RESTRAIN_AFTER_MS = 150;

/** A command that is still running by now is large enough to repay the compiler's work. */
const RELEASE_AFTER_MS = 4000;

/** How much bytecode a function runs before V8 considers optimising it. */
const BUDGET = { restrained: 1_500_000, usual: 67_584 };

/** Node 20 optimises so eagerly that its compiler takes half a core from the providers. Later versions lack the flag. */
export function restrainOptimiser(): void {
  if (!process.versions.node.startsWith("20.")) return;
  setBudgetAfter(RESTRAIN_AFTER_MS, BUDGET.restrained);
  setBudgetAfter(RELEASE_AFTER_MS, BUDGET.usual);
}

function setBudgetAfter(ms: number, budget: number): void {
  setTimeout(async () => (await import("node:v8")).setFlagsFromString(`--interrupt-budget=${budget}`), ms).unref();
}
