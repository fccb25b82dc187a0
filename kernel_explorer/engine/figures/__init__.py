"""What each view shows, computed off the window's thread: a module per view."""
