// Sends each tool call to permgate. `permgate install` writes this file, and replaces it.
import { spawn } from "node:child_process";

const COMMAND = "/bin/sh -c 'command -v permgate >/dev/null || { echo \"{\\\"decision\\\": \\\"deny\\\", \\\"reason\\\": \\\"permgate is not installed or not on PATH, and this project needs it to check tool calls\\\"}\"; echo \"permgate is not installed or not on PATH, and this project needs it to check tool calls\" >&2; exit 2; }; unset PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONPLATLIBDIR PYTHONPYCACHEPREFIX PYTHONWARNINGS PYTHONIOENCODING PYTHONINSPECT; PERMGATE_RESIDENT=${PERMGATE_RESIDENT-1} permgate hook pi || { echo \"permgate: the hook failed, so the call is stopped. Run: permgate doctor\" >&2; exit 2; }'";
const MATCHER = "bash|read|write|edit|ls|grep|find";
const TIMEOUT_MS = 30_000;

const isWatched = (tool) => MATCHER.split("|").includes(tool);

// Gives the hook's answer, or nothing if the call may go on. Throws if the hook fails.
async function askPermgate(payload) {
  const answer = await new Promise((resolve, reject) => {
    const child = spawn("/bin/sh", ["-c", COMMAND]);
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      reject(new Error("permgate: the hook gave no answer in time"));
    }, TIMEOUT_MS).unref();
    let output = "";
    let errors = "";
    child.stdout.setEncoding("utf8").on("data", (chunk) => (output += chunk));
    child.stderr.setEncoding("utf8").on("data", (chunk) => (errors += chunk));
    child.on("error", reject);
    child.on("close", (status) => {
      clearTimeout(timer);
      if (status === 0) resolve(output.trim());
      else reject(new Error(errors.trim() || `permgate: the hook ended with status ${status}`));
    });
    child.stdin.on("error", () => {}); // a hook that dies early is reported by "close"
    child.stdin.end(JSON.stringify(payload));
  });
  return answer ? JSON.parse(answer) : undefined;
}

export default function permgate(pi) {
  // pi blocks the call if this throws, so no failure lets one through.
  pi.on("tool_call", async (event, ctx) => {
    if (!isWatched(event.toolName)) return undefined;
    const ids = { session_id: ctx.sessionManager?.getSessionId(), tool_use_id: event.toolCallId };
    const answer = await askPermgate({
      ...ids,
      hook_event_name: "tool_call",
      tool_name: event.toolName,
      tool_input: event.input,
      cwd: ctx.cwd,
      has_ui: ctx.hasUI,
    });
    if (!answer) return undefined;
    if (answer.decision !== "ask" || !(await ctx.ui.confirm(`Allow this ${event.toolName} call?`, answer.reason))) {
      return { block: true, reason: answer.reason };
    }
    // An approval that can't be stored only means asking again.
    await askPermgate({ ...ids, hook_event_name: "tool_approved" }).catch(() => {});
    return undefined;
  });
}
