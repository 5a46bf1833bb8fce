"""Running any Model many times: workers, saved results, precision, sweeps and comparisons."""
