// Follows a JSON document a character at a time, to say which member it is at without holding any value.
#pragma once

#include <string>
#include <vector>

namespace tideline::connectors {

/// Only brackets and quotes are followed: the document need not be valid.
class JsonWalker {
public:
    void take(char c);

    /// Whether a document has been opened and not yet closed.
    bool is_inside() const { return !keys_.empty() || hidden_depth_ > 0; }
    /// Whether the next character that is no space starts the value of a member outside any array.
    bool is_before_member() const { return is_before_member_; }
    /// That member's keys from the outside in, with a point between them.
    std::string path() const;
    const std::string& key() const { return keys_.back(); }
    std::size_t depth() const { return keys_.size(); }

private:
    void take_in_string(char c);

    std::vector<std::string> keys_;  ///< The latest in each open object.
    std::size_t hidden_depth_ = 0;   ///< Of brackets whose contents are passed over.
    std::string string_;             ///< The start of the latest, as written, in case it is a key.
    bool in_string_ = false;
    bool escaped_ = false;
    bool is_before_member_ = false;
};

}  // namespace tideline::connectors
