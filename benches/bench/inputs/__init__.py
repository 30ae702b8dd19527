"""Seeded inputs, each generated once and kept."""
