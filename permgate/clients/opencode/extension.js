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
