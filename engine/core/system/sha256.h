#pragma once

#include <string>
#include <string_view>

namespace tideline {

inline constexpr std::size_t kSha256Bytes = 32;

std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view text);

}  // namespace tideline
