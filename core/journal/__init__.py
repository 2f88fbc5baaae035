"""The append-only, hash-chained history that every view derives from."""
