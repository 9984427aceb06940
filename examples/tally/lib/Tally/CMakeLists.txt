add_mlir_dialect_library(MLIRTally TallyOps.cpp
  DEPENDS MLIRTallyOpsIncGen
  LINK_LIBS PUBLIC MLIRIR)
