#include "catalog/event_time.h"

#include "core/values/utf8.h"

namespace tideline::catalog {

std::string companion_name(std::string_view relation, std::string_view suffix) {
    constexpr std::size_t kLongestName = 63;
    return std::string(utf8::clip(relation, kLongestName - suffix.size())).append(suffix);
}

}  // namespace tideline::catalog
