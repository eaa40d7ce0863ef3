"""A message from its arrival to its fate. Start reading at `route`."""
