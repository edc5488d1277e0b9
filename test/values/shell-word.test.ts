import { expect, test } from "vitest";
import { shellWord } from "../../src/values/shell-word.ts";
import { run } from "../support/index.ts";

test.each(['group["a b"]/file.main', "file.main[0]", `file.x["it's $HOME"]`, "file.*", ""])(
  "a shell gives %j back unchanged",
  async (word) => expect((await run("sh", ["-c", `printf '<%s>' ${shellWord(word)}`])).stdout).toBe(`<${word}>`),
);

test("a plain address is not quoted", () => expect(shellWord("net/aws_vpc.main")).toBe("net/aws_vpc.main"));
