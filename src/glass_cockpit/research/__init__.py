"""The research record: plan, tasks, hypotheses, premises, decisions and the canvas."""
