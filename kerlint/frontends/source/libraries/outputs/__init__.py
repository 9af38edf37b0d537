"""What a notebook has saved of its cells' output, where that tells more than its code and files."""
