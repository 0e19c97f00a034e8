#include "core/system/random_bytes.h"

#include <openssl/rand.h>

#include "core/error.h"

namespace tideline {

std::string random_bytes(std::size_t count) {
    std::string bytes(count, '\0');
    ensure(RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)) == 1,
           "the system has random bytes to give");
    return bytes;
}

}  // namespace tideline
