#pragma once

#include "../corpus/common.hpp"

/// With the argument "mended", each program runs as it would after the change to its source.
inline bool is_mended(int argc, char** argv) {
  return argc > 1 && std::string_view(argv[1]) == "mended";
}
