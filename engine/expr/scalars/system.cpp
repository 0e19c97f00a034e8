// Randomness, and what the system says about itself.
#include <random>

#include "core/system/random_bytes.h"
#include "expr/library.h"
#include "expr/lift.h"
#include "expr/version.h"

namespace tideline::expr {
namespace {

double random_fraction() {
    static thread_local std::mt19937_64 generator(std::random_device{}());
    return static_cast<double>(generator() >> 11) * 0x1p-53;
}

std::string random_uuid() {
    std::string bytes = random_bytes(16);
    bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);  // Version 4.
    bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);  // The variant of RFC 4122.
    return bytes;
}

bool raise_error(std::string_view message) {
    throw Error(sqlstate::kDataException, "{}", message);
}

}  // namespace

void add_system(Registry& r) {
    r.total("random() -> float8", lift<random_fraction>().as_random(),
            "A random number from 0 up to, but not including, 1.");
    r.total("gen_random_uuid() -> uuid", lift<random_uuid>().as_random(), "A random UUID, of version 4.");
    r.partial("mz_error(text) -> bool", lift<raise_error>(),
              "Fails with that message. Under CASE, it has a view fail while a condition holds.");
    r.total("pg_typeof(any) -> text", lift([](AnyOrNull x) { return x.type.without_modifiers().name(); }),
            "The name of the value's type.");
    r.total("version() -> text", lift([] { return "PostgreSQL 15.0 (Tideline " TIDELINE_VERSION ")"; }),
            "The PostgreSQL release that Tideline follows, and its own version.");
}

}  // namespace tideline::expr
