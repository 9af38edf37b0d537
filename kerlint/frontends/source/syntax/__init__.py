"""From text to trees, and questions about them. Nothing here follows a program."""
