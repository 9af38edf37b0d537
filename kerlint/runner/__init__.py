"""From paths and settings to findings: discovery, selection, suppression, baseline and pool."""
