#include "connectors/debezium/placeholder.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "core/values/bytea.h"

namespace tideline::connectors {

namespace {

constexpr std::string_view kUnavailable = "__debezium_unavailable_value";
/// Made from that name, for an array of UUIDs.
constexpr std::string_view kUnavailableUuid = "b68a35a7-17ad-35b3-af2a-ae46edb4545a";

bool is_unavailable_text(std::string_view text) {
    static const std::array<std::string, 4> forms{
        std::string(kUnavailable), absl::Base64Escape(std::string(kUnavailable)), format_bytea(kUnavailable),
        fmt::format(R"({{"{0}":"{0}"}})", kUnavailable)};
    return text.size() >= kUnavailable.size() && std::ranges::count(forms, text) > 0;
}

/// An array of integers has the placeholder's bytes.
bool spells_unavailable(Json array) {
    if (array.size() != kUnavailable.size()) return false;
    for (std::size_t i = 0; i < kUnavailable.size(); ++i) {
        if (!array[i].is(Json::Kind::Number) || array[i].number().compare(Numeric(kUnavailable[i])) != 0)
            return false;
    }
    return true;
}

}  // namespace

bool is_unavailable(Json value) {
    switch (value.kind()) {
        case Json::Kind::String: return is_unavailable_text(value.string());
        case Json::Kind::Object: return value.size() == 1 && value.key(0) == kUnavailable;
        case Json::Kind::Array:
            if (value.size() != 1 || !value[0].is(Json::Kind::String)) return spells_unavailable(value);
            return is_unavailable_text(value[0].string()) || value[0].string() == kUnavailableUuid;
        default: return false;
    }
}

}  // namespace tideline::connectors
