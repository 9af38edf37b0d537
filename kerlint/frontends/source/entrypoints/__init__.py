"""Following the code of a file that the file itself does not use."""
