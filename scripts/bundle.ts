// Compiles `src` into `dist`, with the licences of the libraries that go into it.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { BUNDLING } from "./bundling.ts";
import { commonChunk } from "./common-chunk.ts";

// Tests run commands in their own process through `cli/run`.
const ENTRY_POINTS = ["index", "clusters", "terraform", "engine", "testing", "cli/main", "cli/run"];

function noticeOf(folder: string): string {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const text = readFileSync(join(folder, file ?? "README.md"), "utf8");
  // Some packages give theirs at the end of the README.
  const licence = file ? text : /^#+ licen[cs]e[\s\S]*/im.exec(text)?.[0];
  if (!licence) throw new Error(`${folder} is compiled in, but its licence cannot be found.`);
  return `${folder.replace(/.*node_modules\//, "")}\n\n${licence.trim()}\n`;
}

rmSync("dist", { recursive: true, force: true });
const entryPoints = ENTRY_POINTS.map((name) => `src/${name}.ts`);
const { metafile } = await build({ ...BUNDLING, entryPoints, outdir: "dist", metafile: true, plugins: [commonChunk] });
const folders = Object.keys(metafile.inputs).flatMap(
  (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
);
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", [...new Set(folders)].sort().map(noticeOf).join("\n---\n\n"));
