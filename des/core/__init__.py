"""What every model shares: random streams, the Model protocol, specs, records and errors."""
