"""Finds wave-width faults in a finished GPU binary. See docs/audit.md."""
