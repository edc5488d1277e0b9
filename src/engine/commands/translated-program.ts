// A program that was translated from .tf files has one workspace's values as its defaults, and reads none of Terraform's
// sources. So each stack must have been imported, and those sources must not have moved on.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { declaresBlock } from "../../program/declarations.ts";
import { paramVariable } from "../../program/params.ts";
import { otherStatesIn, type Translated, takenOverIn } from "../../state/ownership/projects.ts";
import { CONFIGURATION_NAME, holdsConfiguration, holdsObjects, RETIRE } from "../../terraform/root/folder.ts";
import { messageOf, StillpointError } from "../../values/problem.ts";
import { own } from "../../values/value.ts";
import type { Planner } from "../planning/planner.ts";
import { isBlank } from "./beside-terraform.ts";

/** Call it once the program has run. It throws where a plan would be for the wrong objects, or of the wrong values. */
export async function checkTranslation(planner: Planner): Promise<void> {
  const { isConfiguration, programFile } = planner.run.workspace;
  if (isConfiguration || programFile === undefined) return;
  const imports = otherStatesIn(planner.state).filter(({ event }) => event === "import");
  if (imports.length === 0) await requireImported(planner);
  for (const { translated } of imports) {
    if (!translated) continue;
    requireGiven(planner, translated);
    await requireNothingIgnored(planner, translated);
  }
}

async function requireImported(planner: Planner): Promise<void> {
  const { state, run } = planner;
  const { directory, stackName } = run.workspace;
  const ranFromFiles = [...state.resources.values()].some(
    ({ declaredIn, inherited }) => declaredIn === CONFIGURATION_NAME || (inherited && takenOverIn(state)),
  );
  if (!ranFromFiles && !isBlank(state)) return;
  for (const folder of await originsOf(planner)) {
    const flags = `--stack ${stackName}${folder === "." ? "" : ` --config ${folder}`}`;
    const remedy = `Set its parameters in stillpoint.yaml, and run \`stillpoint import terraform ${flags}\` with its --var and --var-file.`;
    if (ranFromFiles)
      throw new StillpointError({
        message: `The stack "${stackName}" was run from the .tf files, and has not been imported into this program, whose defaults may be another stack's.`,
        detail: `${remedy} That needs the .tf files.`,
      });
    const claim = await terraformsClaim(planner, resolve(directory, folder));
    if (claim)
      throw new StillpointError({
        message: `${claim} Until it is imported, everything would be created a second time.`,
        detail: `${remedy}\n${RETIRE}`,
      });
  }
}

/** The folders of the configurations that the program came from. A fresh clone may have no other stack to say so. */
async function originsOf({ run: { workspace, program } }: Planner): Promise<string[]> {
  if (holdsConfiguration(workspace.directory)) {
    const { readModule } = await import("../../terraform/config/read-module.ts");
    try {
      const { resources, calls } = readModule(workspace.directory);
      const blocks = [...resources.keys(), ...[...calls.keys()].map((name) => `module.${name}`)];
      if (blocks.some((block) => declaresBlock(program.declarations, block))) return ["."];
    } catch (error) {
      // They may have nothing to do with the program.
      if (!(error instanceof StillpointError)) throw error;
    }
  }
  const others = (await workspace.otherStacks?.()) ?? [];
  return [...new Set(others.flatMap(({ importedFrom = [] }) => importedFrom))];
}

async function terraformsClaim({ run: { workspace } }: Planner, folder: string): Promise<string | undefined> {
  if (!existsSync(folder)) return undefined;
  const { stateWithoutVariables } = await import("./other-states.ts");
  const perhaps = `Terraform may manage the workspace "${workspace.stackName}"`;
  try {
    const { name, state, unreadable, isUncertain } = await stateWithoutVariables(workspace, folder);
    if (holdsObjects(state)) return `Terraform manages this stack, through ${name}.`;
    if (unreadable) return `${perhaps}, in its "${unreadable}" backend, which Stillpoint cannot read.`;
    return isUncertain ? `${perhaps}: only \`tofu init\` can tell where its backend keeps that.` : undefined;
  } catch (error) {
    if (!(error instanceof StillpointError)) throw error;
    return `${perhaps}. ${messageOf(error)}`;
  }
}

function requireGiven({ run: { workspace, program, isDestroying } }: Planner, { required }: Translated): void {
  // A destroy keeps to what the last apply was given.
  const isKept = (name: string) => isDestroying && program.host.lastGiven?.(name);
  const names = required.filter((name) => program.params.defaultInUse(name) !== undefined && !isKept(name));
  if (names.length === 0) return;
  throw new StillpointError({
    message: `The stack "${workspace.stackName}" was imported with its own values for these parameters, and the program's defaults may be another stack's: ${names.join(", ")}.`,
    detail: "Give them again, or set them for this stack in stillpoint.yaml.",
  });
}

async function requireNothingIgnored(
  { run: { workspace, program }, knowledge }: Planner,
  { folder, variables }: Translated,
): Promise<void> {
  const { directory, env, params } = workspace;
  const names = Object.keys(variables).filter(
    (name) => program.params.values.has(name) && own(params, name) === undefined,
  );
  if (names.length === 0) return;
  const { ambientVariables, saysSame } = await import("../../terraform/root/ambient.ts");
  const problems = [...ambientVariables(resolve(directory, folder), env, names)].flatMap(([name, ambient]) => {
    const { value = null, isSecret } = program.params.values.get(name) ?? {};
    if (own(variables, name) === knowledge.digest(ambient.text) || saysSame(ambient, value)) return [];
    const way = isSecret ? `\`stillpoint secret set ${name}\`` : `--param ${name}=VALUE or stillpoint.yaml`;
    return {
      message: `${ambient.origin} gives "${name}" a new value, which the program does not read.`,
      detail: `Take it out of there, and use ${way}. The parameter reads ${paramVariable(name)}, or the variable that its option \`env\` names.`,
    };
  });
  if (problems.length > 0) throw new StillpointError(problems);
}
