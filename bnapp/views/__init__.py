"""The parts of the pages, each a function from the workspace to widgets and pictures."""
