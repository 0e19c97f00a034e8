// PostgreSQL hashes a key with Bob Jenkins's lookup3, from a fixed seed.
#include <array>
#include <bit>

#include "catalog/partition.h"
#include "core/values/padding.h"
#include "core/values/times/datetime.h"

namespace tideline::catalog {
namespace {

class Lookup3 {
public:
    explicit Lookup3(std::size_t length) {
        constexpr std::uint64_t kSeed = 0x7A5B22367996DCFD;
        state_.fill(0x9e3779b9 + static_cast<std::uint32_t>(length) + 3923095);
        state_[0] += kSeed >> 32;
        state_[1] += static_cast<std::uint32_t>(kSeed);
        mix();
    }

    std::uint64_t of(std::string_view bytes) {
        constexpr std::size_t kRound = 12;
        for (; bytes.size() >= kRound; bytes.remove_prefix(kRound)) {
            for (std::size_t i = 0; i < kRound; ++i) add(i, bytes[i]);
            mix();
        }
        // In the last round, the third word leaves its lowest byte free.
        for (std::size_t i = 0; i < bytes.size(); ++i) add(i < 8 ? i : i + 1, bytes[i]);
        std::size_t changed = 2;
        for (const int turn : {14, 11, 25, 16, 4, 14, 24}) {
            const std::uint32_t other = state_[(changed + 2) % 3];
            state_[changed] = (state_[changed] ^ other) - std::rotl(other, turn);
            changed = (changed + 1) % 3;
        }
        return std::uint64_t{state_[1]} << 32 | state_[2];
    }

private:
    void add(std::size_t place, char byte) {
        state_[place / 4] += std::uint32_t{static_cast<unsigned char>(byte)} << (place % 4 * 8);
    }

    void mix() {
        std::size_t changed = 0;
        for (const int turn : {4, 6, 8, 16, 19, 4}) {
            std::uint32_t& other = state_[(changed + 2) % 3];
            state_[changed] = (state_[changed] - other) ^ std::rotl(other, turn);
            changed = (changed + 1) % 3;
            other += state_[changed];
        }
    }

    std::array<std::uint32_t, 3> state_{};
};

std::uint64_t hash_of(Datum value, const Type& type) {
    if (type.physical() == Physical::Bytes) {
        const std::string_view bytes = type.is(TypeId::Char) ? without_padding(value.bytes) : value.bytes;
        return Lookup3(bytes.size()).of(bytes);
    }
    // A number is folded into 32 bits in a way that leaves a smaller one as it is.
    Word number = value.word;
    if (type.has_date() && is_finite_time(number))
        number -= kPostgresEpochDay * (type.is(TypeId::Date) ? 1 : kMicrosPerDay);
    const auto folded = std::bit_cast<std::array<char, 4>>(
        static_cast<std::uint32_t>(number ^ (number < 0 ? ~number : number) >> 32));
    return Lookup3(folded.size()).of({folded.data(), folded.size()});
}

}  // namespace

bool has_partition_hash(const Type& type) {
    return type.is_integer() || type.is_string() || type.has_date() || type.is(TypeId::Uuid) ||
           type.is(TypeId::Bytea);
}

std::uint64_t partition_hash(const Row& key, std::span<const Type> types) {
    std::uint64_t hash = 0;
    for (std::size_t i = 0; i < key.size(); ++i) {
        if (!key[i].is_null())
            hash ^= hash_of(key[i], types[i]) + 0x49a0f4dd15e5a8e3 + (hash << 54) + (hash >> 7);
    }
    return hash;
}

}  // namespace tideline::catalog
