"""Recording a build's links, and repeating them with less of LLVM."""
