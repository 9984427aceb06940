#include <iostream>
#include <stdexcept>

#include "compiler.h"
#include "llvm/Support/MemoryBuffer.h"

namespace {

std::string read(const std::string& path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (buffer.getError() == std::errc::no_such_file_or_directory)
    throw std::invalid_argument("there is no file " + path);
  if (!buffer) throw std::invalid_argument("cannot read " + path + ": " + buffer.getError().message());
  return (*buffer)->getBuffer().str();
}

int64_t integer(llvm::StringRef text) {
  int64_t value;
  if (text.getAsInteger(10, value)) throw std::invalid_argument(text.str() + " is not an integer");
  return value;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) {
    std::cerr << "usage: minijit FILE FUNCTION [INTEGER...]\n       minijit --lower FILE\n";
    return 2;
  }
  try {
    if (std::string(argv[1]) == "--lower") {
      std::cout << minijit::lower(read(argv[2]));
      return 0;
    }
    std::vector<int64_t> arguments;
    for (int index = 3; index < argc; ++index) arguments.push_back(integer(argv[index]));
    std::cout << minijit::run(read(argv[1]), argv[2], arguments) << "\n";
  } catch (const std::invalid_argument& error) {
    std::cerr << "minijit: " << error.what() << "\n";
    return 1;
  }
}
