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
