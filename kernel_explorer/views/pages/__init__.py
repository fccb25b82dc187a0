"""The pages as the window offers them: their sections, tabs and examples."""
