/** Node's own modules load more slowly once a flag has changed, and by now they are loaded. */
const DELAY_MS = 150;

/** Node 20 optimises so eagerly that its compiler takes half a core from the providers. Later versions lack the flag. */
export function restrainOptimiser(): void {
  if (!process.versions.node.startsWith("20.")) return;
  setTimeout(async () => (await import("node:v8")).setFlagsFromString("--interrupt-budget=1500000"), DELAY_MS).unref();
}
