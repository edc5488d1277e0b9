import type { EngineEvent, RunOptions } from "../engine/run/model.ts";
import type { CliContext } from "./context.ts";
import { releaseOptimiserIfLarge } from "./optimiser.ts";
import type { ParallelismFlags } from "./options.ts";
import type { ProgressDisplay } from "./progress-display.ts";

/** Runs the engine with its progress on show, and with Ctrl-C asking it to stop. */
export async function withProgress<T>(
  context: CliContext,
  { parallelism }: ParallelismFlags,
  work: (
    options: Required<Omit<RunOptions, "parallelism">> & ParallelismFlags,
    progress: ProgressDisplay,
  ) => Promise<T>,
): Promise<T> {
  const { ProgressDisplay } = await import("./progress-display.ts");
  const progress = new ProgressDisplay(context);
  const signal = context.interruptSignal();
  const onAbort = () => progress.log("Stopping: nothing new will start. Ctrl-C again leaves without waiting.");
  signal.addEventListener("abort", onAbort);
  progress.start();
  try {
    const onEvent = (event: EngineEvent) => {
      if (event.event === "planning") releaseOptimiserIfLarge(event.total);
      progress.show(event);
    };
    return await work({ parallelism, signal, onEvent }, progress);
  } finally {
    signal.removeEventListener("abort", onAbort);
    progress.stop();
  }
}
