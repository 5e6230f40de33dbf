// Sends each tool call to permgate. `permgate install` writes this file, and replaces it.
import { spawn } from "node:child_process";

const COMMAND = "";
const MATCHER = "";
const TIMEOUT_MS = 30_000;

const isWatched = (tool) => new RegExp(`^(?:${MATCHER})$`).test(tool);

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
