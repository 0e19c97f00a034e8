// json, which unlike jsonb is kept as it was written: spaces, the order of keys and repeated keys.
#pragma once

#include "core/values/json/json.h"

namespace tideline {

/// A borrowed value, known to be well formed. It reads as `Json` does, so that one template serves both.
class JsonText {
public:
    explicit JsonText(std::string_view text);

    /// Without the spaces around it.
    std::string_view bytes() const { return text_; }
    Json::Kind kind() const;
    bool is(Json::Kind other) const { return kind() == other; }
    bool is_container() const { return kind() >= Json::Kind::Array; }

    std::size_t size() const { return parts().size() / (is(Json::Kind::Object) ? 2 : 1); }
    JsonText operator[](std::size_t index) const {
        return JsonText(parts()[is(Json::Kind::Object) ? index * 2 + 1 : index]);
    }
    std::string key(std::size_t index) const { return *JsonText(parts()[index * 2]).to_text(); }
    /// Of members with the same key, the last wins.
    std::optional<JsonText> find(std::string_view wanted) const;

    std::string to_string() const { return std::string(text_); }
    std::optional<std::string> to_text() const;

private:
    /// An array's elements, or an object's keys and values in turn. They are found on first use.
    const std::vector<std::string_view>& parts() const;

    std::string_view text_;
    mutable std::optional<std::vector<std::string_view>> parts_;
};

/// Writes an array or object. Each of PostgreSQL's functions spaces its result in its own way.
class JsonTextBuilder {
public:
    struct Style {
        std::string_view open, comma, close, colon{};
    };

    explicit JsonTextBuilder(Style style) : style_(style), text_(style.open) {}

    void push(std::string_view json);
    void set(std::string_view key, std::string_view json);
    std::string finish() { return std::move(text_.append(style_.close)); }

private:
    Style style_;
    std::string text_;
};

/// Any SQL value as `to_json` converts it. `comma` goes between the members of an array or record.
std::string to_json_text(const Type& type, Datum value, std::string_view comma = ",");

}  // namespace tideline
