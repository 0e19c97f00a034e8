#include "connectors/framing/json_walker.h"

#include <fmt/ranges.h>

#include "core/error.h"
#include "core/values/ascii.h"
#include "core/values/json/json.h"
#include "core/values/utf8.h"

namespace tideline::connectors {

namespace {

constexpr std::size_t kDeepestWalkedMember = 8;
constexpr std::size_t kLongestWalkedKey = 1000;

/// Empty if it is no valid string.
std::string unescaped_key(const std::string& written) {
    if (utf8::find_invalid(written) != std::string::npos) return {};
    try {
        return std::string(Json(parse_json('"' + written + '"')).string());
    } catch (const Error&) {
        return {};
    }
}

}  // namespace

void JsonWalker::take(char c) {
    if (in_string_) return take_in_string(c);
    if (ascii::is_space(c)) return;
    const bool is_hidden = hidden_depth_ > 0;
    is_before_member_ = c == ':' && !is_hidden && !keys_.empty();
    if (is_before_member_) {
        keys_.back() = unescaped_key(string_);
    } else if (c == '"') {
        in_string_ = true;
        string_.clear();
    } else if (c == '{' && !is_hidden && keys_.size() < kDeepestWalkedMember) {
        keys_.emplace_back();
    } else if (c == '{' || c == '[') {
        ++hidden_depth_;
    } else if ((c == '}' || c == ']') && is_hidden) {
        --hidden_depth_;
    } else if (c == '}' && !keys_.empty()) {
        keys_.pop_back();
    }
}

void JsonWalker::take_in_string(char c) {
    in_string_ = escaped_ || c != '"';
    escaped_ = !escaped_ && c == '\\';
    if (in_string_ && hidden_depth_ == 0 && string_.size() < kLongestWalkedKey) string_ += c;
}

std::string JsonWalker::path() const {
    return fmt::to_string(fmt::join(keys_, "."));
}

}  // namespace tideline::connectors
