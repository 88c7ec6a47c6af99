"""The simulated data of `tact demo`."""
