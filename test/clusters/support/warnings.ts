import { onTestFinished, vi } from "vitest";
import { type Scope, stack } from "../../../src/index.ts";
import { simulate } from "../../../src/testing.ts";

/** A simulation keeps no warnings. This gives those that programs have raised since it was called. */
export async function watchWarnings(): Promise<() => string> {
  const raised: string[] = [];
  await simulate(
    stack((s) => {
      const everyScope: Scope = Object.getPrototypeOf(s);
      const spy = vi.spyOn(everyScope, "warn").mockImplementation((message) => void raised.push(message));
      onTestFinished(() => spy.mockRestore());
    }),
  );
  return () => raised.join("\n");
}
