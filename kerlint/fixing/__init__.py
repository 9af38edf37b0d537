"""From what rules want changed to edits of text, and from edits to changed files.

`changes.fix_for` and `saved_files.Project` make edits from text alone, saved or not.
Only `drafts` touches a file.
"""
