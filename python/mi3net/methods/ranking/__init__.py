"""Which regulator-target edges to trust most."""
