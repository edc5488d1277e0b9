import { resolve } from "node:path";
import type { Plugin } from "esbuild";

/** With what they import, these are what every plan and apply runs. */
const COMMON = [
  "src/cli/applying.ts",
  "src/cli/planning.ts",
  "src/engine/commands/open-workspace.ts",
  "src/program/load.ts",
  "src/program/types/recording.ts",
  "src/providers/install/catalog.ts",
  "src/state/writer.ts",
];

/** `--help` and the commands that only read state load these, and need none of the rest. */
const LIGHT = /[\\/]src[\\/](cli[\\/]commands[\\/].*|engine[\\/]commands[\\/]open-workspace\.ts)$/;

const NAMESPACE = "with-common";

/**
 * esbuild makes a chunk for each set of `import()`s that share a file, and Node spends about a millisecond on each
 * chunk. Here every other `import()` takes the common code along, so that all of it falls into a few chunks.
 */
export const commonChunk: Plugin = {
  name: NAMESPACE,
  setup(builder) {
    builder.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) => {
      const file = resolve(resolveDir, path);
      return kind === "dynamic-import" && !LIGHT.test(file) ? { namespace: NAMESPACE, path: file } : undefined;
    });
    builder.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({
      contents: [...COMMON.map((file) => `import "./${file}";`), `export * from ${JSON.stringify(path)};`].join("\n"),
      resolveDir: process.cwd(),
    }));
  },
};
