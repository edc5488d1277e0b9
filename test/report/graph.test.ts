import { describe, expect, it } from "vitest";
import { renderDot } from "../../src/report/graph/dot.ts";
import { type Diagram, diagramOf } from "../../src/report/graph/fold.ts";
import { renderMermaid } from "../../src/report/graph/mermaid.ts";
import { COLORS } from "../../src/report/graph/palette.ts";
import { renderSvg } from "../../src/report/graph/svg.ts";
import { change, forcedBy, planOf } from "./plans.ts";

const cascade = {
  changes: [
    change("t.db", "replace", { replacement: forcedBy("engine") }),
    change("t.host", "update", { follows: ["t.db"] }),
    change("t.app", "update", { follows: ["t.host"] }),
    change("t.tagged", "update"),
  ],
  graph: [
    { address: "t.db", dependencies: [] },
    { address: "t.host", dependencies: ["t.db"] },
    { address: "t.app", dependencies: ["t.host"] },
    { address: "t.tagged", dependencies: ["t.db"] },
  ],
};

function labels({ boxes }: Diagram): string[] {
  return boxes.map(({ title, caption }) => `${title}: ${caption}`);
}

describe("folding", () => {
  const crowd = Array.from({ length: 9000 }, (_, index) => ({
    address: `zone${index % 3}/t.n${index}`,
    dependencies: ["t.db"],
  }));

  it("marks a replacement's consequences, and not its other dependents", () => {
    const diagram = diagramOf(planOf(cascade), 40);
    expect(diagram.boxes.map((box) => box.isConsequence)).toEqual([false, true, true, false]);
    expect(diagram.arrows.map((arrow) => arrow.isConsequence)).toEqual([true, true, false]);
  });

  it("draws a deposed object apart from the one in use", () => {
    const plan = planOf({ changes: [change("t.db", "delete", { deposed: "0a1b" })], graph: cascade.graph.slice(0, 1) });
    expect(labels(diagramOf(plan, 40))).toEqual(["t.db: unchanged", "t.db (deposed 0a1b): - delete"]);
  });

  it("folds what is unchanged by scope, before any change", () => {
    expect(labels(diagramOf(planOf({ ...cascade, graph: [...cascade.graph, ...crowd] }), 10))).toEqual([
      "t.db: ± replace",
      "t.host: ~ update, follows a replacement",
      "t.app: ~ update, follows a replacement",
      "t.tagged: ~ update",
      ...[0, 1, 2].map((zone) => `3000 resources: unchanged, in zone${zone}`),
    ]);
  });

  it("folds changes too, but what is destroyed last", () => {
    const changes = [
      ...crowd.map(({ address }) => change(address, "create")),
      change("t.x", "delete"),
      change("t.y", "delete"),
    ];
    const plan = planOf({ changes, graph: crowd });
    expect(labels(diagramOf(plan, 3))).toEqual(["9000 × t: + create", "t.x: - delete", "t.y: - delete"]);
    expect(labels(diagramOf(plan, 1))).toEqual(["9000 resources: + create", "2 resources: - delete"]);
  });
});

describe.each([
  ["SVG", renderSvg, "&#60;b&#62;&#38;amp;"],
  ["Mermaid", renderMermaid, "#60;b#62;#38;amp#59;"],
  ["DOT", renderDot, String.raw`t.a[\"<b>&amp;amp;\\\"\"]`],
])("as %s", (_name, render, escaped) => {
  it("colours the changes", () => {
    const text = render(diagramOf(planOf(cascade), 40));
    expect(text).toContain(COLORS.replace.fill);
    expect(text).toContain(COLORS.update.fill);
    expect(text).toMatch(/dash/);
  });

  it("keeps a name as text", () => {
    expect(render(diagramOf(planOf({ changes: [change(String.raw`t.a["<b>&amp;\""]`, "create")] }), 40))).toContain(
      escaped,
    );
  });

  it("draws an empty stack", () => {
    expect(render(diagramOf(planOf({}), 40))).toMatch(/^(<svg [^>]*viewBox="0 0 1 1"|flowchart|digraph)/);
  });
});

it("refuses an SVG that would take too long to lay out", () => {
  const changes = Array.from({ length: 501 }, (_, index) => change(`t.n${index}`, "create"));
  expect(() => renderSvg(diagramOf(planOf({ changes }), 1000))).toThrow("at most 500 boxes");
});
