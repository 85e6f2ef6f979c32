"""Real switches, links and MPTCP hosts inside private namespaces. See docs/lab.md."""
