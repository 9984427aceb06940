#pragma once

#include <cstdint>
#include <string>
#include <vector>

// Both functions throw std::invalid_argument, with MLIR's diagnostics, for bad input.
namespace minijit {

// Returns `source` lowered to the LLVM dialect.
std::string lower(const std::string& source);

// Compiles `source`, and returns what `function` gives for `arguments`.
int64_t run(const std::string& source, const std::string& function, std::vector<int64_t> arguments);

}  // namespace minijit
