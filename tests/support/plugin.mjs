// Loads the project's OpenCode plugin and sends it the tool calls on stdin: [[tool, args], ...].
// Prints, for each, the reason for its denial (or null) and the milliseconds that it took.
import { readFileSync } from "node:fs"

const source = readFileSync(".opencode/plugins/steward.js", "base64")
const hooks = await (await import(`data:text/javascript;base64,${source}`)).default.server({ directory: process.cwd() })
const results = []
for (const [tool, args] of JSON.parse(readFileSync(0, "utf8"))) {
  const started = performance.now()
  const call = { sessionID: "s1", callID: `${process.pid}-${results.length}`, tool }
  const denial = await hooks["tool.execute.before"](call, { args }).then(() => null, (error) => error.message)
  results.push({ denial, ms: performance.now() - started })
}
console.log(JSON.stringify(results))
