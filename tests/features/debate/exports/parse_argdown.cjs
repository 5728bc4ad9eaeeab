// Reads one JSON string of Argdown a line, and prints what the real parser makes of it.
const argdown = require("@argdown/core");

const app = new argdown.ArgdownApplication();
const stages = ["Parser", "Data", "Model", "Preselection", "StatementSelection", "ArgumentSelection", "Map"];
for (const name of stages) {
  app.addPlugin(new argdown[`${name}Plugin`](), name);
}

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const found = app.run({ input: JSON.parse(line), process: stages, logLevel: "none" });
  const errors = [found.lexerErrors, found.parserErrors, found.exceptions].flatMap((list) => list ?? []);
  console.log(JSON.stringify({
    errors: errors.map((error) => error.message),
    title: found.frontMatter?.title,
    statements: Object.values(found.statements ?? {}).map(({ title, members, data }) => ({
      title,
      data,
      texts: members.filter((member) => !member.isReference).map((member) => member.text.trimEnd()),
      markup: members.flatMap((member) => member.ranges ?? []),
    })),
    relations: (found.relations ?? []).map((r) => [r.from.title, r.relationType, r.to.title]),
    others: [...Object.keys(found.arguments ?? {}), ...Object.keys(found.tags ?? {})],
    sections: (found.sections ?? []).map((section) => section.title),
    drawn: found.map?.nodes.length,
  }));
});
