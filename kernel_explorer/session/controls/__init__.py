"""The controls that a session declares: the sidebar, the toolbar and the rail."""
