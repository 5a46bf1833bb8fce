"""White Elephant: the spec, the rules, the strategies and the three engines."""
