#include "core/system/sha256.h"

#include <openssl/evp.h>

#include "core/error.h"

namespace tideline {

std::string sha256(std::string_view bytes) {
    std::string digest(kSha256Bytes, '\0');
    ensure(EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr,
                      EVP_sha256(), nullptr) == 1,
           "OpenSSL has SHA-256");
    return digest;
}

std::string hmac_sha256(std::string_view key, std::string_view text) {
    std::string digest(kSha256Bytes, '\0');
    ensure(EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, key.data(), key.size(),
                     reinterpret_cast<const unsigned char*>(text.data()), text.size(),
                     reinterpret_cast<unsigned char*>(digest.data()), digest.size(), nullptr) != nullptr,
           "OpenSSL has HMAC");
    return digest;
}

}  // namespace tideline
