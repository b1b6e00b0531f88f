"""The contract between a family and the verbs: `Puzzle`, `Family`, `Search`, `Model` and `Result`."""
