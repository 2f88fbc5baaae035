// steward's plugin for OpenCode V1 and V2. `steward init` writes this file and replaces any change to it.
// It holds no rule: each event goes to the engine if one is running, and otherwise to the launcher.
import { execFile, spawn } from "node:child_process"
import { readFileSync, statSync } from "node:fs"
import { connect } from "node:net"
import { resolve as resolvePath } from "node:path"

const [norc, flags, script, name, host, , missing] = /* arguments */ []
const IN_HOME = /* user */ false
const TIMEOUT_MS = { PreToolUse: 600_000, SessionEnd: 3_000 }
// An engine that holds a call sends heartbeats more often than this.
const SILENCE_MS = 3_000

function gitFolder(directory) {
  return new Promise((resolve) =>
    execFile("git", ["rev-parse", "--git-common-dir"], { cwd: directory }, (error, stdout) =>
      resolve(error ? undefined : resolvePath(directory, stdout.trimEnd())),
    ),
  )
}

// The launcher's own exchange, without the cost of starting a process. Gives nothing if no engine answers.
function askEngine(git, event, payload) {
  return new Promise((resolve) => {
    if (!git || process.env.STEWARD_RESIDENT === "0" || !statSync(`${git}/../.steward/hook`).size) return resolve()
    const [port, knock, proof] = readFileSync(`${git}/steward/engine`, "utf8").trim().split(" ")
    const line = connect({ host: "127.0.0.1", port: Number(port), noDelay: true })
    const done = (answer) => (line.destroy(), resolve(answer))
    let heard = ""
    let proved = false
    line.setEncoding("utf8").setTimeout(SILENCE_MS)
    for (const end of ["timeout", "error", "close"]) line.on(end, () => done())
    line.on("data", (text) => {
      heard += text
      if (!proved) {
        if (heard.length < proof.length) return
        if (!heard.startsWith(proof)) return done()
        proved = true
        heard = heard.slice(proof.length)
        line.write(`${JSON.stringify(payload)}\0`)
      }
      const answer = /^\n*(?:-\n|(\d+)\n([^\0]*)\0([^\0]*)\0)/.exec(heard)
      if (answer) done({ code: Number(answer[1] ?? 0), stdout: answer[2] ?? "", stderr: answer[3] ?? "" })
    })
    line.write(`${knock} ${host} ${event} ${git}/steward\n`)
  }).catch(() => undefined)
}

function launch(directory, event, payload) {
  return new Promise((resolve) => {
    const args = [norc, flags, script, name, host, event, event === "PreToolUse" ? missing : "{}"]
    const child = spawn("bash", args, { cwd: directory, env: { ...process.env, LC_ALL: "C" }, timeout: TIMEOUT_MS[event] ?? 30_000 })
    let stdout = ""
    let stderr = ""
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text))
    child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text))
    child.stdin.on("error", () => {}) // the exit code tells what a closed pipe means
    child.on("error", (error) => resolve({ code: -1, stdout, stderr: error.message }))
    child.on("close", (code) => resolve({ code, stdout, stderr }))
    child.stdin.end(JSON.stringify(payload))
  })
}

function guard(directory) {
  const git = IN_HOME ? undefined : gitFolder(directory)
  const started = new Map()
  const running = new Map()
  const refused = new Set()

  // Only a tool call is stopped by a hook that fails. Anywhere else an exception would end the session.
  async function send(event, session, fields = {}) {
    if (process.env.STEWARD_OFF === "1") return {}
    if (event !== "SessionStart") await start(session)
    try {
      const payload = { hook_event_name: event, session_id: session, cwd: directory, ...fields }
      // Asking twice is safe, because a call that the engine has judged counts only once.
      const { code, stdout, stderr } =
        (await askEngine(await git, event, payload)) ?? (await launch(directory, event, payload))
      if (code !== 0) throw new Error(stderr.trim() || "steward gave no answer. A person can run: steward doctor")
      const answer = stdout.trim() ? JSON.parse(stdout) : {}
      return { ...answer, ...answer.hookSpecificOutput }
    } catch (error) {
      if (event === "PreToolUse") throw error
      return {}
    }
  }

  function start(session) {
    if (!started.has(session)) started.set(session, send("SessionStart", session))
    return started.get(session)
  }

  return {
    start,
    async prompt(session, prompt) {
      return (await send("UserPromptSubmit", session, { prompt })).additionalContext
    },
    async before(session, id, tool, input) {
      const call = { tool_name: tool, tool_input: input, tool_use_id: id }
      const answer = await send("PreToolUse", session, call)
      if (answer.permissionDecision) throw new Error(answer.permissionDecisionReason)
      running.set(`${session} ${id}`, call)
    },
    async after(session, id, metadata, failed = false) {
      const call = running.get(`${session} ${id}`)
      if (!running.delete(`${session} ${id}`)) return
      const result = { tool_response: { exit: metadata?.exit, truncated: metadata?.truncated }, error: failed }
      return (await send("PostToolUse", session, { ...call, ...result })).additionalContext
    },
    async idle(session) {
      const answer = await send("Stop", session, { stop_hook_active: refused.delete(session) })
      if (answer.decision !== "block") return
      refused.add(session)
      return answer.reason
    },
    async end() {
      await Promise.all([...started.keys()].map((session) => send("SessionEnd", session)))
    },
  }
}

async function server({ directory, client }) {
  const steward = guard(directory)
  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const part = parts.find((each) => each.type === "text")
      const context = await steward.prompt(sessionID, part?.text ?? "")
      if (context && part) part.text += `\n\n${context}`
    },
    "tool.execute.before": ({ sessionID, callID, tool }, { args }) => steward.before(sessionID, callID, tool, args),
    "tool.execute.after": async ({ sessionID, callID }, output) => {
      const context = await steward.after(sessionID, callID, output?.metadata)
      if (context && Array.isArray(output?.content)) output.content.push({ type: "text", text: context })
      else if (context && output) output.output += `\n\n${context}`
    },
    event: async ({ event: { type, properties } }) => {
      const { sessionID, part } = properties ?? {}
      if (type === "session.created") await steward.start(properties.info.id)
      if (type === "message.part.updated" && part.state?.status === "error") {
        await steward.after(part.sessionID, part.callID, {}, true)
      }
      const text = type === "session.idle" && (await steward.idle(sessionID))
      if (text) await client.session.promptAsync({ path: { id: sessionID }, body: { parts: [{ type: "text", text }] } })
    },
    dispose: () => steward.end(),
  }
}

async function setup(ctx) {
  const steward = guard(ctx.location.directory)
  await ctx.tool.hook("execute.before", (call) => steward.before(call.sessionID, call.id, call.tool, call.input))
  await ctx.tool.hook("execute.after", async (call) => {
    const text = await steward.after(call.sessionID, call.id, call.result?.metadata, call.status === "error")
    if (!text) return
    if (call.status === "error") return void (await ctx.session.synthetic({ sessionID: call.sessionID, text }))
    const content = call.result.content ?? JSON.stringify(call.result.output ?? "")
    const told = typeof content === "string" ? `${content}\n\n${text}` : [...content, { type: "text", text }]
    call.result = { ...call.result, content: told }
  })
  await ctx.session.hook("prompt", async ({ sessionID, prompt }) => {
    const context = await steward.prompt(sessionID, prompt.text)
    if (context) prompt.text += `\n\n${context}`
  })
  await ctx.session.hook("experimental.idle", async ({ sessionID }) => {
    const text = await steward.idle(sessionID)
    if (text) await ctx.session.synthetic({ sessionID, text })
  })
  return () => steward.end()
}

export default { id: "steward", server, setup }
