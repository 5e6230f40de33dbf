// Sends each tool call to permgate. `permgate install` writes this file, and replaces it.
import { spawn } from "node:child_process";

const COMMAND = "/bin/sh -c 'command -v permgate >/dev/null || { echo \"{\\\"decision\\\": \\\"deny\\\", \\\"reason\\\": \\\"permgate is not installed or not on PATH, and this project needs it to check tool calls\\\"}\"; echo \"permgate is not installed or not on PATH, and this project needs it to check tool calls\" >&2; exit 2; }; unset PYTHONPATH PYTHONHOME PYTHONUSERBASE PYTHONPLATLIBDIR PYTHONPYCACHEPREFIX PYTHONWARNINGS PYTHONIOENCODING PYTHONINSPECT; PERMGATE_RESIDENT=${PERMGATE_RESIDENT-1} permgate hook opencode || { echo \"permgate: the hook failed, so the call is stopped. Run: permgate doctor\" >&2; exit 2; }'";
const MATCHER = "bash|read|write|edit|apply_patch|glob|grep|lsp|list|multiedit|patch";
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

export const Permgate = async ({ directory }) => {
  // A subagent has a session of its own, but shares the approvals of the one that the user started.
  const topSessions = new Map();
  const topOf = (session) => topSessions.get(session) ?? session;
  return {
    event: async ({ event }) => {
      const created = event.type === "session.created" ? event.properties.info : undefined;
      if (created?.parentID) topSessions.set(created.id, topOf(created.parentID));
    },
    // opencode blocks the call if this throws, so no failure lets one through.
    "tool.execute.before": async (input, output) => {
      if (!isWatched(input.tool)) return;
      const call = { ...input, sessionID: topOf(input.sessionID) };
      const answer = await askPermgate({ hook: "tool.execute.before", directory, input: call, output });
      if (answer) throw new Error(answer.reason);
    },
  };
};
