#include "connectors/position.h"

#include <charconv>
#include <utility>

#include "core/error.h"

namespace tideline::connectors {

namespace {

Error damaged_position() {
    return Error(sqlstate::kDataException, "the source's saved position is damaged")
        .with_hint("Drop the source and create it again.");
}

}  // namespace

PositionWriter& PositionWriter::number(std::uint64_t value) {
    fmt::format_to(std::back_inserter(written_), "{} ", value);
    return *this;
}

PositionWriter& PositionWriter::text(std::string_view value) {
    number(value.size()).written_ += value;
    return *this;
}

PositionWriter& PositionWriter::version(std::uint64_t value) {
    written_ += 'v';
    return number(value);
}

std::uint64_t PositionReader::version() {
    if (!rest_.starts_with('v')) return 0;
    rest_.remove_prefix(1);
    return number();
}

std::uint64_t PositionReader::number() {
    std::uint64_t value = 0;
    const auto [end, failure] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    rest_.remove_prefix(end - rest_.data());
    if (failure != std::errc{} || !rest_.starts_with(' ')) throw damaged_position();
    rest_.remove_prefix(1);
    return value;
}

std::string PositionReader::text() {
    const std::uint64_t size = number();
    if (size > rest_.size()) throw damaged_position();
    return std::string(std::exchange(rest_, rest_.substr(size)).substr(0, size));
}

}  // namespace tideline::connectors
