import { expect, test } from "vitest";
import { createProject, initTofu, programOf, temporaryFolder, writeFiles } from "../support/index.ts";

test("OpenTofu applies a report's configuration with the same provider and the same values", async () => {
  const texts = ["$", "%", "$$", "$%", "%%$"].map((signs) => `${signs}{aws:username} for 5${signs}`);
  const keepers = Object.fromEntries(texts.map((text) => [text, text]));
  const program = programOf(
    `s.provider("hashicorp/random").resource("random_id", "it", { byte_length: 2, keepers: ${JSON.stringify(keepers)} });`,
  );
  const project = await createProject({ program });
  await project.apply();
  const { stdout } = await project.succeed("report", "random_id.it");
  const [configuration = ""] = /(?<=## To reproduce\n\n.*\n\n)( {4}.*\n)+/.exec(stdout) ?? [];
  expect(JSON.parse(configuration).terraform).toEqual({
    required_providers: { random: { source: "hashicorp/random", version: "3.9.0" } },
  });

  const directory = temporaryFolder();
  writeFiles(directory, { "main.tf.json": configuration });
  const tofu = await initTofu({ directory, env: project.env });
  await tofu.apply();
  const state = JSON.parse((await tofu.succeed("show", "-json")).stdout);
  expect(state.values.root_module.resources[0].values.keepers).toEqual(keepers);
});
