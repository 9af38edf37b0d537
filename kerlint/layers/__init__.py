"""What each layer and op does to shapes, weights and memory, and the builder of graphs."""
