add_mlir_public_c_api_library(TallyCAPI Dialects.cpp
  DEPENDS MLIRTallyOpsIncGen
  LINK_LIBS PUBLIC MLIRTally)
