"""The app without its window: it takes events, and gives pictures, declared controls and messages."""
