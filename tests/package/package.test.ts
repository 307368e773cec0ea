import { readdir, readFile, stat } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { dependencies, version } from "@/package.json";
import { packageRoot } from "@/server/boot/package-root";
import { serve } from "./serve";
import { expectConsole, expectRefundStory } from "./story";
import { MACHINE_POSTGRES, openWorkshop, type User } from "./workshop";

/** `project` is the folder that holds `node_modules`. */
type Install = { project: string; bin: string };

const workshop = await openWorkshop();
afterAll(workshop.close);

const tarball = join(workshop.folder, `watchbill-${version}.tgz`);
beforeAll(async () => {
  const { run } = await workshop.user("root");
  await run("npm", ["pack", "--pack-destination", workshop.folder], packageRoot);
});

async function installInProject(name: string, ...args: string[]): Promise<Install> {
  const project = await workshop.project(name);
  await (await workshop.user("root")).run("npm", ["install", "--prefix", project, ...args], project);
  return { project, bin: join(project, "node_modules/.bin/watchbill") };
}

async function installGlobally({ run, home }: User): Promise<Install> {
  await run("npm", ["install", "--global", "--prefix", join(home, ".local"), tarball]);
  return { project: join(home, ".local/lib"), bin: join(home, ".local/bin/watchbill") };
}

const INSTALLS = [
  {
    name: "the tarball, installed by root with scripts off, read-only",
    readOnly: true,
    make: () => installInProject("from-tarball", "--ignore-scripts", tarball),
  },
  {
    name: "the tarball, installed globally by nobody",
    readOnly: false,
    make: async () => installGlobally(await workshop.user("nobody")),
  },
  {
    name: "the git URL, installed by root",
    readOnly: false,
    make: () => installInProject("from-git", `git+${pathToFileURL(packageRoot)}`),
  },
];

/** Each file's path, with the time of its last change. */
async function filesIn(folder: string) {
  const files = new Map<string, number>();
  for (const path of await readdir(folder, { recursive: true })) {
    const stats = path.startsWith("node_modules") ? null : await stat(join(folder, path));
    if (stats?.isFile()) files.set(path, stats.mtimeMs);
  }
  return files;
}

describe.each(INSTALLS.map((way) => [way.name, way] as const))("%s", (_name, { make, readOnly }) => {
  let install: Install;
  let folder: string;
  let files: Map<string, number>;
  beforeAll(async () => {
    install = await make();
    folder = join(install.project, "node_modules/watchbill");
    files = await filesIn(folder);
  });

  test("holds no cache, source map, test or build path", async () => {
    expect([...files.keys()].filter((path) => /cache\/|\.map$|\.test\.|stamp$|^scripts/.test(path))).toEqual([]);
    for (const path of files.keys()) {
      const content = await readFile(join(folder, path), "latin1");
      expect(content.includes(`${packageRoot}/`) || content.includes(`"${packageRoot}"`), path).toBe(false);
      expect(content.includes("/_cacache/"), path).toBe(false);
    }
  });

  test("declares everything that the server imports", () => {
    const { metafile } = buildSync({
      entryPoints: [join(folder, "dist/main.js")],
      bundle: true,
      packages: "external",
      platform: "node",
      format: "esm",
      metafile: true,
      write: false,
    });
    const imported = Object.values(metafile.outputs)
      .flatMap(({ imports }) => imports.filter(({ path }) => !isBuiltin(path)))
      .map(({ path }) => path.split("/", path.startsWith("@") ? 2 : 1).join("/"));
    expect(Object.keys(dependencies)).toEqual(expect.arrayContaining([...new Set(["next", ...imported])]));
  });

  test("gives the command and watchbill/sdk", async () => {
    const { run } = await workshop.user("nobody");
    expect(await run(install.bin, ["--version"])).toBe(version);
    const script = 'import { guard } from "watchbill/sdk"; console.log(typeof guard);';
    expect(await run("node", ["--input-type=module", "--eval", script], install.project)).toBe("function");
    expect(files.has("sdk/typescript/dist/index.d.ts")).toBe(true);
  });

  test.each([
    ["root", "with"],
    ["root", "without"],
    ["nobody", "with"],
    ["nobody", "without"],
  ] as const)("serves the refund story and the console as %s, %s the machine's Postgres", async (name, postgres) => {
    const user = await workshop.user(name);
    const embedded = postgres === "without";
    const server = await serve(install.bin, user, {
      hidden: embedded ? [packageRoot, MACHINE_POSTGRES] : [packageRoot],
      readOnly: readOnly ? [install.project] : [],
    });
    const dataDir = join(user.home, ".local/share/watchbill");
    await expectRefundStory(server.api, dataDir);
    await expectConsole(server.url);

    const { code, log } = await server.stop();
    expect(code).toBe(0);
    expect(log.filter((line) => !/^\{"level":"(debug|info)"/.test(line))).toEqual([]);
    expect(log.map((line) => JSON.parse(line))).toContainEqual(expect.objectContaining({ embedded }));
    expect((await stat(join(dataDir, "secret"))).uid).toBe(user.account.uid);
    expect(await filesIn(folder)).toEqual(files);
  });

  test("has no Prisma engine, and no cached one", async () => {
    const { run } = await workshop.user("root");
    expect(await run("find", [workshop.folder, "-type", "f", "-name", "*schema-engine*"])).toBe("");
    console.info(`Prisma's download server has refused ${workshop.engineRequests.length} requests.`);
  });
});
