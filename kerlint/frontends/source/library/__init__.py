"""Models of the libraries that Keras programs use. Nothing here imports those libraries."""
