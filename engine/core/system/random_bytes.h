#pragma once

#include <string>

namespace tideline {

/// Good enough for a key.
std::string random_bytes(std::size_t count);

}  // namespace tideline
