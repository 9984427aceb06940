add_mlir_dialect(TallyOps tally)
