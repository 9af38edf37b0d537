"""Python on abstract values. It knows no library: those plug in through `runtime`."""
