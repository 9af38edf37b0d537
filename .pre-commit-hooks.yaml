- id: kerlint
  name: kerlint
  description: Find faults in Keras models, in scripts and notebooks
  # Files arrive by name. The option is here so that a user's `args` cannot drop it.
  entry: kerlint check --force-exclude
  language: python
  types_or: [python, jupyter]
  require_serial: true
  minimum_pre_commit_version: "2.9.2"
