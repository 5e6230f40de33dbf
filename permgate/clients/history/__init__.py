"""The parts that the readers of all history formats share."""
