"""Which two regulators act together on each gene: MI3, dMI3, BN and MI2."""
