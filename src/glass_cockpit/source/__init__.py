"""Python source: parsing, fingerprints and reach."""
