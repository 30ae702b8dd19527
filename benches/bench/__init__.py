"""The benchmark that `benches/run` starts."""
