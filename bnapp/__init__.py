"""What the pages share: the workspace, the canvas, charts, jobs and the launcher."""
