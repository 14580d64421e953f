// Git's own server, in a network of its own. It serves `shop.git` on 203.0.113.10.

import { execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { test as base } from "./studio.ts";

interface Forge {
  /** Runs a line in a colleague's clone. */
  colleague(line: string): string;
  /** And then commits and pushes what that has changed. */
  pushes(line: string): string;
}

export const test = base.extend<{ forge: Forge }>({
  forge: async ({ studio: _ }, use, info) => {
    const folder = info.outputPath("forge");
    mkdirSync(folder, { recursive: true });
    const run = (line: string) => execSync(`set -e; ${line}`, { cwd: folder, stdio: "pipe" });
    run("git init -q --bare -b trunk shop.git; git clone -q shop.git clone");
    const script = fileURLToPath(new URL("../../git-server.py", import.meta.url));
    const server = spawn("unshare", [
      "--net",
      "python3",
      script,
      folder,
      "0.0.0.0",
      "80",
      "s3cret",
    ]);
    await once(server.stdout, "data");
    run(`ip link add forge type veth peer name forge netns ${server.pid}
      ip address add 203.0.113.1/24 dev forge; ip link set forge up
      nsenter -n -t ${server.pid} sh -c 'ip address add 203.0.113.10/24 dev forge; ip link set forge up'`);

    const colleague = (line: string) => run(`cd clone; ${line}`).toString();
    const pushes = (line: string) =>
      colleague(`${line}; git add -A; git -c user.name=a -c user.email=a@b commit -qm theirs
        git push -q origin HEAD:trunk`);
    await use({ colleague, pushes });
    run("ip link delete forge");
    server.kill();
  },
});
