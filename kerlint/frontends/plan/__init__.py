"""What the front ends for built and saved models share: a model that Keras has already made.

Each describes it with the classes of `parts`, and the `Assembler` turns that into facts.
"""
