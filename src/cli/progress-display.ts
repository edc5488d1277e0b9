import type { EngineEvent } from "../engine/run/model.ts";
import { Activity, describeEvent } from "../report/activity.ts";
import { truncate } from "../report/columns.ts";
import { renderProblem } from "../report/problems.ts";
import { paint } from "../report/style.ts";
import type { Problem } from "../values/problem.ts";
import { causeOf, groupedByCause } from "./causes.ts";
import type { CliContext } from "./context.ts";

const FRAME_MS = 200;
const HEARTBEAT_MS = 10_000;
const STATUS_LINES = 12;

/** Shows a run on standard error: redrawn in place in a terminal, and as plain lines with a heartbeat elsewhere. */
export class ProgressDisplay {
  private readonly activity = new Activity(performance.now());
  private readonly live: boolean;
  private readonly warned = new Set<string>();
  private readonly causes = new Set<string>();
  /** Lines that go out together at the end of this turn, since a write for each slows a large apply. */
  private readonly waiting: string[] = [];
  private timer?: NodeJS.Timeout;
  private drawn = 0;

  constructor(private readonly context: CliContext) {
    this.live = context.canRedraw(context.stderr);
  }

  start(): void {
    this.timer ??= setInterval(() => this.showStatus(), this.live ? FRAME_MS : HEARTBEAT_MS).unref();
  }

  /** Leaves the screen to others, until the next `start`. */
  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.flush();
    this.erase();
  }

  show(event: EngineEvent): void {
    this.activity.record(event, performance.now());
    if (event.event === "warning") this.warn([event.problem]);
    if (event.event === "planned") this.warn(event.plan.warnings);
    if (event.event === "planning" || (event.event === "started" && this.live)) return;
    const line = describeEvent(this.withoutRepeat(event), this.context.style(this.context.stderr));
    if (line === undefined) return;
    if (event.event !== "started" && event.event !== "finished") this.log(line);
    else if (this.waiting.push(line) === 1) setImmediate(() => this.flush());
  }

  /** Each round plans again, so the same warning comes more than once. */
  warn(problems: readonly Problem[]): void {
    for (const problem of groupedByCause(problems)) {
      const text = renderProblem(problem, "warning", this.context.style(this.context.stderr));
      if (!this.warned.has(text)) this.log(text);
      this.warned.add(text);
    }
  }

  log(line: string): void {
    this.waiting.push(line);
    this.flush();
  }

  private flush(): void {
    if (this.waiting.length === 0) return;
    this.erase();
    this.context.note(this.waiting.splice(0).join("\n"));
  }

  private withoutRepeat(event: EngineEvent): EngineEvent {
    if (event.event !== "failed") return event;
    const cause = event.problems.map(causeOf).join("\n");
    if (this.causes.has(cause)) return { ...event, problems: [{ message: "as above" }] };
    this.causes.add(cause);
    return event;
  }

  private showStatus(): void {
    this.flush();
    const { stderr } = this.context;
    const style = this.context.style(stderr);
    const lines = this.activity.status(performance.now(), Math.min(STATUS_LINES, (stderr.rows || 24) - 2));
    if (!this.live) {
      const totals = lines.pop();
      this.context.note([...lines.map((line) => `still ${line}`), totals].join("\n"));
      return;
    }
    // A line that wrapped would not be erased.
    const frame = lines.map((line) => `${paint(style, "cyan", truncate(line, style.width - 1))}\n`).join("");
    stderr.write(this.eraser() + frame);
    this.drawn = lines.length;
  }

  private erase(): void {
    if (this.drawn > 0) this.context.stderr.write(this.eraser());
    this.drawn = 0;
  }

  private eraser(): string {
    return this.drawn > 0 ? `\r\u001b[${this.drawn}A\u001b[J` : "";
  }
}
