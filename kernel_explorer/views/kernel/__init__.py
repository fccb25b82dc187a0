"""What the kernel measures, and the trick itself: a module for each page."""
