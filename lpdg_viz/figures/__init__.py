"""Pure functions from frames to what people see: layers, colours, words and figures."""
